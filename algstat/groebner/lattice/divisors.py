"""An index of monomials, sliced into bits: one word answers for 64 of them at once.

The monomial of a row is its positive part on the first `n` columns. Row `level * n + j` of the
index is the set of the monomials whose exponent of variable `j` has a higher level.
"""

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from algstat.groebner.jit import subroutine

LEVELS = 64
EXACT = 32  # exponents up to this are their own level; larger ones share levels
BLOCK = 256  # monomials that a search looks at in one step


def bitsets(rows: int, capacity: int) -> np.ndarray:
    # An odd number of blocks keeps the rows out of each other's cache sets.
    return np.zeros((rows, (capacity // BLOCK + 1 | 1) * (BLOCK // 64)), np.uint64)


def enlarged(array: np.ndarray, blank: np.ndarray) -> np.ndarray:
    blank[tuple(map(slice, array.shape))] = array
    return blank


@subroutine
def bit(member: int) -> np.uint64:
    return uint64(1) << uint64(member & 63)


@subroutine
def lowest(word: int, bits: np.uint64) -> int:
    """The first member of a set among the `bits` of its `word`."""
    return word * 64 + np.int64(trailing_zeros(bits))


@subroutine
def level(exponent: int) -> int:
    if exponent <= EXACT:
        return exponent if exponent > 0 else 0
    found = EXACT
    while exponent > EXACT and found < LEVELS - 1:
        exponent -= exponent >> 2
        found += 1
    return found


@subroutine
def enter(index: np.ndarray, member: int, vector: np.ndarray, n: int) -> None:
    for j in range(n):
        for below in range(level(vector[j])):
            index[below * n + j, member >> 6] |= bit(member)


@subroutine
def find_divisor(
    index: np.ndarray,
    moves: np.ndarray,
    among: np.ndarray,
    start: int,
    end: int,
    vector: np.ndarray,
    rows: np.ndarray,
) -> int:
    """The first of the set `among` whose monomial divides that of `vector`, or -1.

    It looks at the blocks that meet `range(start, end)`. `rows` is scratch space of length `n`.
    """
    n = uint64(len(rows))
    for j in range(n):
        rows[j] = uint64(level(vector[j])) * n + j
    for block in range(start >> 8, (end + BLOCK - 1) >> 8):
        w0 = uint64(4 * block)
        w1, w2, w3 = w0 + uint64(1), w0 + uint64(2), w0 + uint64(3)
        a, b, c, d = ~among[w0], ~among[w1], ~among[w2], ~among[w3]
        if not ~(a & b & c & d):
            continue
        for j in range(n):
            row = rows[j]
            a |= index[row, w0]
            b |= index[row, w1]
            c |= index[row, w2]
            d |= index[row, w3]
        if not ~(a & b & c & d):
            continue
        for word in range(4 * block, 4 * block + 4):
            bits, a, b, c = ~a, b, c, d
            while bits:
                member, exceeds = lowest(word, bits), False
                for j in range(n):
                    exceeds |= (moves[member, j] > vector[j]) & (moves[member, j] > 0)
                if not exceeds:
                    return member
                bits &= bits - uint64(1)
    return -1


@subroutine
def strike_multiples(
    index: np.ndarray,
    among: np.ndarray,
    start: int,
    end: int,
    vector: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Take multiples of the monomial of `vector` out of the set `among`; all, if it is small."""
    n, used = len(rows), 0
    for j in range(n):
        if vector[j] > 0:
            rows[used] = (vector[j] - 1 if vector[j] <= EXACT else level(vector[j])) * n + j
            used += 1
    for block in range(start >> 8, (end + BLOCK - 1) >> 8):
        w0 = uint64(4 * block)
        w1, w2, w3 = w0 + uint64(1), w0 + uint64(2), w0 + uint64(3)
        a, b, c, d = among[w0], among[w1], among[w2], among[w3]
        for k in range(uint64(used)):
            row = rows[k]
            a &= index[row, w0]
            b &= index[row, w1]
            c &= index[row, w2]
            d &= index[row, w3]
        among[w0] ^= a
        among[w1] ^= b
        among[w2] ^= c
        among[w3] ^= d
