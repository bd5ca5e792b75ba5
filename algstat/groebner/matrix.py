"""The matrices of F4, one for each multidegree, and their row reduction."""

from typing import Any

import numpy as np

from algstat.errors import TooLargeError
from algstat.groebner.echelon import (
    LANES,
    absorb,
    back_substitute,
    clear,
    eliminate,
    is_occupied,
    residue,
    subtract_multiple,
    support_of,
)
from algstat.groebner.jit import kernel, subroutine, word
from algstat.groebner.polys import MAX_DEGREE, Polys
from algstat.groebner.preprocessing import (
    DONE,
    ECHELON,
    EXPONENT,
    OUTPUT,
    STOPPED,
    Columns,
    Reducers,
    Rows,
    preprocess,
    sort_columns,
)
from algstat.groebner.workspace import Workspace
from algstat.jobs import checkpoint, stop_flag

# What to return of the rows' remainders: each one; or the reduced echelon form of their span, found
# row by row, which tells the independent rows; or that form from random combinations of the rows.
REMAINDERS, ROW_BY_ROW, SPAN = range(3)


def reduce_rows(
    reducers: Reducers, rows: Rows, order: np.ndarray, mode: int, p: int
) -> tuple[Polys, np.ndarray]:
    """Reduce `rows`, and mark those that are independent of the earlier ones if ROW_BY_ROW."""
    workspace = Workspace.borrow()
    independent = np.zeros(len(rows.polys), np.bool_)
    parts, status = [], -1
    while status != DONE:
        *work, output, monomials = workspace.arguments(len(rows.polys), order.shape[1])
        status, blocks, count, used = _reduce_blocks(
            reducers, rows, order, mode, p, *work, output, monomials, independent, stop_flag()
        )
        checkpoint()
        if status == EXPONENT:
            raise TooLargeError(f"an exponent passed the limit of {MAX_DEGREE}")
        starts, terms, values = output
        end = starts[count]
        arrays = monomials[:used], starts[: count + 1], terms[:end], values[:end]
        parts.append(Polys(*(array.copy() for array in arrays)))
        rows = rows._replace(blocks=rows.blocks[blocks:])
        if status != DONE and (status != OUTPUT or blocks == 0):
            workspace.sizes[status] *= 4
    workspace.give_back()
    return Polys.join(parts), independent


@kernel
def _reduce_blocks(
    reducers: Reducers,
    rows: Rows,
    order: np.ndarray,
    mode: int,
    p: int,
    columns: Columns,
    entries: np.ndarray,
    lanes: Any,
    echelon: Any,
    output: Any,
    monomials: np.ndarray,
    independent: np.ndarray,
    stop: np.ndarray,
) -> tuple[int, int, int, int]:
    """Returns the status, and the blocks, polynomials and monomials that are finished."""
    sparse, dense = lanes
    factors = np.zeros(LANES, np.int64)
    slots = np.empty(order.shape[1] + 1, np.uint32)
    support = columns.table  # spare once a matrix is built
    starts, terms, _ = output
    count, used, seed = word(0), word(0), p
    for b in range(len(rows.blocks) - 1):
        first, last = rows.blocks[b], rows.blocks[b + 1]
        status, pivots, width = preprocess(reducers, rows, b, columns, entries, slots, stop)
        if status != DONE:
            return status, b, count, used
        free, in_order = columns.free[:width], False
        row, entry, chunk, passes = first, word(0), word(LANES), 0
        rank, done = word(0), count
        if mode == SPAN and last - first > LANES:
            chunk = word(8 * LANES)
        while row < last:
            if stop[0]:
                return STOPPED, b, count, used
            if mode == REMAINDERS and starts[done] + LANES * width > len(terms):
                return OUTPUT, b, count, used
            if echelon[0][rank] + LANES * width > len(echelon[1]):
                return ECHELON, b, count, used
            end = min(row + chunk, last)
            after, seed = _load(
                reducers.store, rows, row, end, entries, entry, lanes, factors, seed, p
            )
            _clear_pivots(reducers.store, columns, pivots, entries, sparse, factors, p)
            found, touched = 0, _normalize(sparse, free, p)
            if touched:
                # Most matrices reduce to zero, and are never sorted.
                if not in_order:
                    sort_columns(free, columns.exponents, order, support)
                    in_order = True
                for k in range(width):
                    for lane in range(LANES):
                        dense[k, lane] = sparse[free[k], lane]
                        sparse[free[k], lane] = 0
            if mode == REMAINDERS:
                _store_lanes(dense, support_of(dense, width, support), end - row, output, done)
                done += end - row
            elif touched:
                new = absorb(dense, width, echelon, rank, support, factors, p)
                for lane in range(LANES):
                    if new >> lane & 1:
                        found += 1
                        independent[min(row + lane, last - 1)] = True
                rank += found
            passes += 1
            # Two random combinations in the span so far: it is all, but for a chance of 1 / p**2.
            if end - row <= LANES or found <= LANES - 2:
                if mode == SPAN and passes == 1 and found <= LANES - 2:
                    chunk *= 4
                row, entry, passes = end, after, 0
        for r in range(0, rank, LANES):
            if starts[done] + LANES * width > len(terms):
                return OUTPUT, b, count, used
            if stop[0]:
                return STOPPED, b, count, used
            done += back_substitute(
                dense, width, echelon, rank, r, output, done, (support, factors), p
            )
        if done > count:
            if used + width > len(monomials):
                return OUTPUT, b, count, used
            used = _name_terms(terms[starts[count] : starts[done]], free, columns, monomials, used)
            count = done
    return DONE, len(rows.blocks) - 1, count, used


@subroutine
def _load(
    store: Polys,
    rows: Rows,
    first: int,
    last: int,
    entries: np.ndarray,
    entry: int,
    lanes: Any,
    factors: np.ndarray,
    seed: int,
    p: int,
) -> tuple[int, int]:
    """Put the rows in the lanes or, if they are too many, random combinations of them."""
    sparse, coefficients = lanes[0], store.coefficients
    for row in range(first, last):
        a, b = store.starts[rows.polys[row]], store.starts[rows.polys[row] + 1]
        if last - first <= LANES:
            for k in range(b - a):
                x = sparse[entries[entry + k], row - first] + coefficients[a + k]
                sparse[entries[entry + k], row - first] = x
        else:
            for lane in range(LANES):
                seed = seed * 6364136223846793005 + 1442695040888963407
                factors[lane] = (seed >> 32 & 0x7FFFFFFF) * p >> 31
            for k in range(b - a):
                column, value = entries[np.uint64(entry + k)], coefficients[np.uint64(a + k)]
                subtract_multiple(sparse, column, factors, value, p * p)
        entry += b - a
    return entry, seed


@subroutine
def _clear_pivots(
    store: Polys, columns: Columns, count: int, entries: Any, sparse: Any, factors: Any, p: int
) -> None:
    for k in range(count - 1, -1, -1):
        column = columns.pivots[k]
        if is_occupied(sparse, word(column)):
            poly, entry = columns.reducer[column], columns.entry[column]
            a, b = store.starts[poly], store.starts[poly + 1]
            eliminate(sparse, entries[entry : entry + b - a], store.coefficients[a:b], factors, p)


@subroutine
def _normalize(sparse: np.ndarray, free: np.ndarray, p: int) -> bool:
    """Reduce what is left in the free columns modulo p, and tell whether anything is."""
    touched, reciprocal = False, 1.0 / p
    for column in free:
        if is_occupied(sparse, word(column)):
            for lane in range(LANES):
                sparse[column, lane] = residue(sparse[column, lane], p, reciprocal)
                touched |= sparse[column, lane] != 0
    return touched


@subroutine
def _store_lanes(dense: Any, occupied: np.ndarray, count: int, output: Any, first: int) -> None:
    """Move the lanes, as they are, to the output's rows from `first` on."""
    starts, terms, values = output
    for lane in range(count):
        k = starts[first + lane]
        for column in occupied:
            if dense[column, lane]:
                terms[k], values[k] = column, dense[column, lane]
                k += 1
        starts[first + lane + 1] = k
    clear(dense, occupied)


@subroutine
def _name_terms(terms: Any, free: np.ndarray, columns: Columns, monomials: Any, used: int) -> int:
    """Turn positions among the free columns into rows of `monomials`, of which `used` are taken."""
    label = columns.entry  # spare once a matrix is reduced
    for k in range(len(free)):
        label[k] = -1
    for k in range(len(terms)):
        column = terms[k]
        if label[column] < 0:
            label[column] = used
            for v in range(monomials.shape[1]):
                monomials[used, v] = columns.exponents[free[column], v]
            used += 1
        terms[k] = label[column]
    return used
