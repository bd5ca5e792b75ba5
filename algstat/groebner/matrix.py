"""The matrices of F4, one for each multidegree: symbolic preprocessing, then row reduction.

Within a matrix a monomial is known by a random linear hash of 64 bits, drawn anew for each prime,
so that a product costs one addition. Exponents are formed once for each column.
"""

from typing import Any, NamedTuple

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
from algstat.groebner.jit import kernel, subroutine
from algstat.groebner.monomials import Index, first_divisor
from algstat.groebner.polys import MAX_DEGREE, Polys
from algstat.jobs import checkpoint, stop_flag

# What to return of the rows' remainders: each one; or the reduced echelon form of their span, found
# row by row, which tells the independent rows; or that form from random combinations of the rows.
REMAINDERS, ROW_BY_ROW, SPAN = range(3)

# Why the kernel came back early. The first four index the sizes of the workspace.
_COLUMNS, _ENTRIES, _ECHELON, _OUTPUT, _EXPONENT, _STOPPED, _DONE = range(7)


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


class _Columns(NamedTuple):
    table: np.ndarray  # open addressing: the column of a hash, plus one
    hashes: np.ndarray
    exponents: np.ndarray
    reducer: np.ndarray  # the store's polynomial that eliminates the column
    entry: np.ndarray  # where that row starts among the entries
    pivots: np.ndarray  # each after all the pivots in its row
    free: np.ndarray
    stack: np.ndarray


class _Workspace:
    """Arrays that the kernel fills. They are reused, since fresh pages cost more than the work."""

    def __init__(self) -> None:
        self.sizes = [2**14, 2**19, 2**18, 2**18]
        self._last: tuple = (None, ())
        self.buffers: dict[str, np.ndarray] = {}

    def array(self, name: str, dtype: type, *shape: int) -> np.ndarray:
        size = shape[0] * (shape[1] if len(shape) > 1 else 1)
        if name not in self.buffers or len(self.buffers[name]) < size:
            self.buffers[name] = np.zeros(size, dtype)
        return self.buffers[name][:size].reshape(shape)

    def sparse_rows(self, name: str, rows: int, entries: int) -> tuple:
        starts = self.array(name, np.int64, rows + LANES + 1)
        columns, values = (self.array(name + part, np.uint32, entries) for part in "cv")
        return starts, columns, values

    def arguments(self, rows: int, n: int) -> tuple:
        key = (rows // 4096 + 1) * 4096, n, *self.sizes
        if key != self._last[0]:
            self._last = key, self._views(*key[:2])
        return self._last[1]

    def _views(self, rows: int, n: int) -> tuple:
        width, entries, echelon, output = self.sizes
        columns = _Columns(
            self.array("table", np.uint32, 4 * width),
            self.array("hashes", np.uint64, width),
            self.array("exponents", np.int16, width, n),
            self.array("reducer", np.int64, width),
            self.array("entry", np.int64, width),
            self.array("pivots", np.uint32, width),
            self.array("free", np.uint32, width),
            self.array("stack", np.int64, width, 5),
        )
        return (
            columns,
            self.array("entries", np.uint32, entries),
            (
                self.array("sparse", np.int64, width, LANES),
                self.array("dense", np.int64, width, LANES),
            ),
            self.sparse_rows("echelon", rows, echelon),
            self.sparse_rows("output", rows, output),
            self.array("monomials", np.int16, output * 8 // max(n, 32), n),
        )


_idle: list[_Workspace] = []
_KEPT_BYTES = 2**27


def reduce_rows(
    reducers: Reducers, rows: Rows, order: np.ndarray, mode: int, p: int
) -> tuple[Polys, np.ndarray]:
    """Reduce `rows`, and mark those that are independent of the earlier ones if ROW_BY_ROW."""
    try:
        workspace = _idle.pop()
    except IndexError:
        workspace = _Workspace()
    independent = np.zeros(len(rows.polys), np.bool_)
    parts, status = [], -1
    while status != _DONE:
        *work, output, monomials = workspace.arguments(len(rows.polys), order.shape[1])
        status, blocks, count, used = _reduce_blocks(
            reducers, rows, order, mode, p, *work, output, monomials, independent, stop_flag()
        )
        checkpoint()
        if status == _EXPONENT:
            raise TooLargeError(f"an exponent passed the limit of {MAX_DEGREE}")
        starts, terms, values = output
        end = starts[count]
        arrays = monomials[:used], starts[: count + 1], terms[:end], values[:end]
        parts.append(Polys(*(array.copy() for array in arrays)))
        rows = rows._replace(blocks=rows.blocks[blocks:])
        if status != _DONE and (status != _OUTPUT or blocks == 0):
            workspace.sizes[status] *= 4
    if sum(buffer.nbytes for buffer in workspace.buffers.values()) < _KEPT_BYTES:
        _idle.append(workspace)
    return Polys.join(parts), independent


@kernel
def _reduce_blocks(
    reducers: Reducers,
    rows: Rows,
    order: np.ndarray,
    mode: int,
    p: int,
    columns: _Columns,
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
    support, label = columns.table, columns.entry  # spare by the time that they are used
    starts, terms, values = output
    count, used, seed, reciprocal = np.int64(0), 0, p, 1.0 / p
    for b in range(len(rows.blocks) - 1):
        first, last = rows.blocks[b], rows.blocks[b + 1]
        status, pivots, width = _preprocess(reducers, rows, b, columns, entries, slots, stop)
        if status != _DONE:
            return status, b, count, used
        free, in_order = columns.free[:width], False
        row, entry, chunk, passes = first, np.int64(0), np.int64(LANES), 0
        rank, done = np.int64(0), count
        if mode == SPAN and last - first > LANES:
            chunk = np.int64(8 * LANES)
        while row < last:
            if stop[0]:
                return _STOPPED, b, count, used
            if mode == REMAINDERS and starts[done] + LANES * width > len(terms):
                return _OUTPUT, b, count, used
            if echelon[0][rank] + LANES * width > len(echelon[1]):
                return _ECHELON, b, count, used
            end = min(row + chunk, last)
            after, seed = _load(
                reducers.store, rows, row, end, entries, entry, lanes, factors, seed, p
            )
            _clear_pivots(reducers.store, columns, pivots, entries, sparse, factors, p)
            found, touched = 0, False
            for k in range(width):
                if is_occupied(sparse, np.int64(free[k])):
                    for lane in range(LANES):
                        x = residue(sparse[free[k], lane], p, reciprocal)
                        sparse[free[k], lane] = x
                        touched |= x != 0
            if touched:
                # Most matrices reduce to zero, and are never sorted.
                if not in_order:
                    _sort(free, columns.exponents, order, support)
                    in_order = True
                for k in range(width):
                    for lane in range(LANES):
                        dense[k, lane] = sparse[free[k], lane]
                        sparse[free[k], lane] = 0
            if mode == REMAINDERS:
                occupied = support_of(dense, width, support)
                for lane in range(end - row):
                    k = starts[done]
                    for column in occupied:
                        if dense[column, lane]:
                            terms[k], values[k] = column, dense[column, lane]
                            k += 1
                    done += 1
                    starts[done] = k
                clear(dense, occupied)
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
                return _OUTPUT, b, count, used
            if stop[0]:
                return _STOPPED, b, count, used
            done += back_substitute(
                dense, width, echelon, rank, r, output, done, (support, factors), p
            )
        if done > count:
            if used + width > len(monomials):
                return _OUTPUT, b, count, used
            for k in range(width):
                label[k] = -1
            for k in range(starts[count], starts[done]):
                column = terms[k]
                if label[column] < 0:
                    label[column] = used
                    for v in range(monomials.shape[1]):
                        monomials[used, v] = columns.exponents[free[column], v]
                    used += 1
                terms[k] = label[column]
            count = done
    return _DONE, len(rows.blocks) - 1, count, used


@subroutine
def _preprocess(
    reducers: Reducers, rows: Rows, b: int, columns: _Columns, entries: Any, slots: Any, stop: Any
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
        return _ENTRIES, 0, 0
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
                return _COLUMNS, 0, 0
            if stop[0]:
                return _STOPPED, 0, 0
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
                return _EXPONENT, 0, 0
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
                return _ENTRIES, 0, 0
            reducer[parent], entry[parent], entries[size] = poly, size, parent
            multiplier = h - known[terms[k - 1]]
            size += end - starts[poly]
    return _DONE, reducible, width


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
    store: Polys, columns: _Columns, count: int, entries: Any, sparse: Any, factors: Any, p: int
) -> None:
    for k in range(count - 1, -1, -1):
        column = columns.pivots[k]
        if is_occupied(sparse, np.int64(column)):
            poly, entry = columns.reducer[column], columns.entry[column]
            a, b = store.starts[poly], store.starts[poly + 1]
            eliminate(sparse, entries[entry : entry + b - a], store.coefficients[a:b], factors, p)


@subroutine
def _sort(chosen: np.ndarray, exponents: np.ndarray, order: np.ndarray, spare: np.ndarray) -> None:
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
