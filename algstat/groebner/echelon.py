"""Row reduction modulo a prime p < 2**31, eight rows at a time.

The rows at work are the lanes of a `block`, an int64[columns, LANES] with entries in [0, p*p).
Finished rows are sparse and monic: row r is `columns` and `values` at `starts[r]:starts[r + 1]`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from algstat.groebner.jit import subroutine, word

LANES = 8


def _subtract_multiple(
    _: Any, block: Any, column: Any, factors: Any, value: Any, square: Any
) -> Any:
    """`block[column] -= value * factors`, modulo `square`, as one vector operation.

    Written as a loop, it would be unrolled and never vectorised.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(64), LANES)
        zero, low = ir.Constant(vector, None), ir.Constant(vector, [2**32 - 1] * LANES)

        def lanes(k: int) -> Any:
            array = context.make_array(signature.args[k])(context, builder, arguments[k])
            return builder.bitcast(array.data, vector.as_pointer())

        def spread(x: Any) -> Any:
            one = builder.insert_element(zero, x, ir.IntType(32)(0))
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
            return builder.shuffle_vector(one, zero, everywhere)

        target = builder.gep(lanes(0), [arguments[1]])
        left = builder.and_(builder.load(lanes(2), align=8), low)
        right = builder.and_(spread(arguments[3]), low)
        x = builder.sub(builder.load(target, align=8), builder.mul(left, right))
        carry = builder.select(builder.icmp_signed("<", x, zero), spread(arguments[4]), zero)
        builder.store(builder.add(x, carry), target, align=8)

    return types.void(block, types.int64, factors, types.int64, types.int64), generate


subtract_multiple: Any = intrinsic(_subtract_multiple)


@subroutine
def residue(x: int, p: int, reciprocal: float) -> int:
    """x mod p for 0 <= x < p*p, with no division."""
    x -= word(x * reciprocal) * p
    x += p & (x >> 63)
    x -= p
    return x + (p & (x >> 63))


@subroutine
def inverse(x: int, p: int) -> int:
    a, b, u, v = x, p, word(1), word(0)
    while b:
        q = word(np.uint32(a) // np.uint32(b))
        a, b, u, v = b, a - q * b, v, u - q * v
    return u + p if u < 0 else u


@subroutine
def is_occupied(block: np.ndarray, column: int) -> bool:
    union = 0
    for lane in range(LANES):
        union |= block[np.uint64(column), lane]
    return union != 0


@subroutine
def eliminate(
    block: np.ndarray, columns: np.ndarray, values: np.ndarray, factors: np.ndarray, p: int
) -> None:
    """Clear the first of `columns` with the monic row that has `values` there."""
    pivot, reciprocal = columns[0], 1.0 / p
    for lane in range(LANES):
        factors[lane] = residue(block[pivot, lane], p, reciprocal)
        block[pivot, lane] = 0
    for k in range(1, len(columns)):
        subtract_multiple(block, columns[np.uint64(k)], factors, values[np.uint64(k)], p * p)


@subroutine
def reduce_by(block: np.ndarray, rows: Any, first: int, last: int, factors: Any, p: int) -> None:
    """Clear the pivots of the finished rows `first` to `last`."""
    starts, columns, values = rows
    for r in range(first, last):
        a, b = starts[r], starts[r + 1]
        if is_occupied(block, columns[a]):
            eliminate(block, columns[a:b], values[a:b], factors, p)


@subroutine
def support_of(block: np.ndarray, width: int, support: np.ndarray) -> np.ndarray:
    count = 0
    for column in range(width):
        if is_occupied(block, column):
            support[count] = column
            count += 1
    return support[:count]


@subroutine
def clear(block: np.ndarray, support: np.ndarray) -> None:
    for column in support:
        for lane in range(LANES):
            block[column, lane] = 0


@subroutine
def store_lane(block: Any, lane: int, support: np.ndarray, rows: Any, r: int, p: int) -> int:
    """Write one lane, made monic, as row r. Returns its length."""
    starts, columns, values = rows
    k, scale, reciprocal = starts[r], 0, 1.0 / p
    for column in support:
        x = residue(block[column, lane], p, reciprocal)
        if x:
            if scale == 0:
                scale = inverse(x, p)
            columns[k], values[k] = column, residue(x * scale, p, reciprocal)
            k += 1
    starts[r + 1] = k
    return k - starts[r]


@subroutine
def absorb(block: Any, width: int, rows: Any, rank: int, support: Any, factors: Any, p: int) -> int:
    """Move the lanes into the echelon form `rows`. Returns a bit for each that raised the rank."""
    reduce_by(block, rows, word(0), rank, factors, p)
    support = support_of(block, width, support)
    independent = 0
    for lane in range(LANES):
        if store_lane(block, lane, support, rows, rank, p):
            reduce_by(block, rows, rank, rank + 1, factors, p)
            independent |= 1 << lane
            rank += 1
    clear(block, support)
    return independent


@subroutine
def back_substitute(
    block: Any, width: int, rows: Any, rank: int, first: int, out: Any, done: int, work: Any, p: int
) -> int:
    """Write the reduced form of up to LANES rows from `first` on to `out`, from its row `done`."""
    starts, columns, values = rows
    support, factors = work
    count = min(LANES, rank - first)
    for lane in range(count):
        for k in range(starts[first + lane] + 1, starts[first + lane + 1]):
            block[columns[k], lane] = values[k]
    reduce_by(block, rows, first, rank, factors, p)
    for lane in range(count):
        block[columns[starts[first + lane]], lane] = 1
    support = support_of(block, width, support)
    for lane in range(count):
        store_lane(block, lane, support, out, done + lane, p)
    clear(block, support)
    return count
