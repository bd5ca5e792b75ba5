"""Symbolic preprocessing: the columns of one matrix of F4, and the rows that eliminate them.

Within a matrix a monomial is known by a random linear hash of 64 bits, drawn anew for each prime,
so that a product costs one addition. Exponents are formed once for each column.
"""

from typing import Any, NamedTuple

import numpy as np

from algstat.groebner.jit import subroutine
from algstat.groebner.monomials import Index, first_divisor
from algstat.groebner.polys import Polys

# Why a kernel came back. The first four index the sizes of the workspace.
COLUMNS, ENTRIES, ECHELON, OUTPUT, EXPONENT, STOPPED, DONE = range(7)


class Reducers(NamedTuple):
    """The polynomials of `store` at `members` reduce; `index` holds their leading monomials."""

    store: Polys
    hashes: np.ndarray  # of the store's monomials
    members: np.ndarray
    divisors: Index


class Rows(NamedTuple):
    """Row i is `multipliers[i]` times the store's `polys[i]`; `blocks` bound the multidegrees."""

    polys: np.ndarray
    multipliers: np.ndarray
    hashes: np.ndarray  # of the multipliers
    blocks: np.ndarray


class Columns(NamedTuple):
    table: np.ndarray  # open addressing: the column of a hash, plus one
    hashes: np.ndarray
    exponents: np.ndarray
    reducer: np.ndarray  # the store's polynomial that eliminates the column
    entry: np.ndarray  # where that row starts among the entries
    pivots: np.ndarray  # each after all the pivots in its row
    free: np.ndarray
    stack: np.ndarray


@subroutine
def preprocess(
    reducers: Reducers, rows: Rows, b: int, columns: Columns, entries: Any, slots: Any, stop: Any
) -> tuple[int, int, int]:
    """Find the columns of block b, and a reducer for each that has one, depth first.

    Returns the status and the numbers of pivot and free columns. The block's own rows stand first
    among the entries. Depth first, the pivots come out in an order fit for elimination, unsorted.
    """
    store, known, members, index = reducers
    monomials, starts, terms, _ = store
    table, hashes, exponents, reducer, entry, pivots, free, stack = columns
    n, size, count, reducible, width = monomials.shape[1], 0, 0, 0, 0
    for row in range(rows.blocks[b], rows.blocks[b + 1]):
        size += starts[rows.polys[row] + 1] - starts[rows.polys[row]]
    if size > len(entries):
        return ENTRIES, 0, 0
    shift = 56
    for slot in range(1 << (64 - shift)):
        table[slot] = 0
    at = 0
    for row in range(rows.blocks[b], rows.blocks[b + 1]):
        k, end = starts[rows.polys[row]], starts[rows.polys[row] + 1]
        multiplier, depth, parent = rows.hashes[row], 0, -1
        while True:
            mask, new = np.uint64((1 << (64 - shift)) - 1), False
            while k < end:
                h = multiplier + known[terms[np.uint64(k)]]
                place = h >> np.uint64(shift)
                column = table[place]
                while column and hashes[np.uint32(column - 1)] != h:
                    place = (place + np.uint64(1)) & mask
                    column = table[place]
                if column == 0:
                    new = True
                    break
                entries[np.uint64(at)] = column - 1
                k, at = k + 1, at + 1
            if not new:
                if depth == 0:
                    break
                pivots[reducible] = parent
                reducible, depth = reducible + 1, depth - 1
                k, end, at = stack[depth, 0], stack[depth, 1], stack[depth, 2]
                multiplier, parent = np.uint64(stack[depth, 3]), stack[depth, 4]
                continue
            if count == len(hashes):
                return COLUMNS, 0, 0
            if stop[0]:
                return STOPPED, 0, 0
            table[place], hashes[count], entries[at] = count + 1, h, count
            product, term, signs = exponents[count], monomials[terms[k]], 0
            if parent < 0:
                for v in range(n):
                    product[v] = term[v] + rows.multipliers[row, v]
            else:
                above, lead = exponents[parent], monomials[terms[starts[reducer[parent]]]]
                for v in range(n):
                    product[v] = term[v] + above[v] - lead[v]
            for v in range(n):
                signs |= product[v]
            if signs < 0:
                return EXPONENT, 0, 0
            k, at, count = k + 1, at + 1, count + 1
            if 4 * count > 1 << (64 - shift):
                shift -= 1
                _rehash(table, hashes[:count], shift)
            divisor = first_divisor(index, product, slots)
            if divisor < 0:
                free[width] = count - 1
                width += 1
                continue
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = k, end, at
            stack[depth, 3], stack[depth, 4] = multiplier, parent
            depth, parent, poly = depth + 1, count - 1, members[divisor]
            k, end, at = starts[poly] + 1, starts[poly + 1], size + 1
            if size + end - starts[poly] > len(entries):
                return ENTRIES, 0, 0
            reducer[parent], entry[parent], entries[size] = poly, size, parent
            multiplier = h - known[terms[k - 1]]
            size += end - starts[poly]
    return DONE, reducible, width


@subroutine
def _rehash(table: np.ndarray, hashes: np.ndarray, shift: int) -> None:
    size = 1 << (64 - shift)
    for slot in range(size):
        table[slot] = 0
    for column in range(len(hashes)):
        place = hashes[column] >> np.uint64(shift)
        while table[place]:
            place = (place + np.uint64(1)) & np.uint64(size - 1)
        table[place] = column + 1


@subroutine
def sort_columns(
    chosen: np.ndarray, exponents: np.ndarray, order: np.ndarray, spare: np.ndarray
) -> None:
    """Merge sort, descending by the weights in `order` and then reverse lexicographically."""
    count, n = len(chosen), exponents.shape[1]
    weights = np.zeros((count, len(order) + 1), np.int64)
    for k in range(count):
        for r in range(len(order)):
            total = 0
            for v in range(n):
                total += order[r, v] * exponents[chosen[k], v]
            weights[k, r] = total
        weights[k, len(order)], chosen[k] = chosen[k], k
    run = 1
    while run < count:
        for k in range(count):
            spare[k] = chosen[k]
        for start in range(0, count - run, 2 * run):
            i, j, middle, end = start, start + run, start + run, min(start + 2 * run, count)
            for k in range(start, end):
                lead = 1 if j == end else -1 if i == middle else 0
                r, v = 0, n - 1
                while lead == 0 and r < len(order):
                    lead, r = weights[spare[i], r] - weights[spare[j], r], r + 1
                if lead == 0:
                    a, b = weights[spare[i], r], weights[spare[j], r]
                    while exponents[a, v] == exponents[b, v]:
                        v -= 1
                    lead = exponents[b, v] - exponents[a, v]
                if lead > 0:
                    chosen[k], i = spare[i], i + 1
                else:
                    chosen[k], j = spare[j], j + 1
        run *= 2
    for k in range(count):
        chosen[k] = weights[chosen[k], len(order)]
