"""Graver bases, one coordinate at a time.

Hemmecke (2002), On the computation of Hilbert bases of cones; Hemmecke (2003), On the positive
sum property and the computation of Graver test sets.
"""

import numpy as np
from numba import uint64

from algstat.groebner.jit import kernel, subroutine
from algstat.groebner.lattice.divisors import (
    LEVELS,
    bit,
    bitsets,
    enlarged,
    enter,
    find_divisor,
    lowest,
    strike_multiples,
)
from algstat.groebner.lattice.heaps import pop, push
from algstat.groebner.lattice.integers import from_flint, largest, overflow, signed, to_flint, words
from algstat.jobs import checkpoint, stop_flag

MAX_NORM = 2**52  # norms are compared as floats
FOUND, QUEUED, ENTERED, PAIRED = range(4)  # the state
DONE, PAUSED, OVERFLOW = range(3)
STATS = []

def graver_moves(basis: np.ndarray) -> np.ndarray:
    """One of each pair ±u of the members that are no sum of two others in their orthant."""
    width = basis.shape[1]
    hermite = words(from_flint(to_flint(basis).hnf()))
    pivots = (hermite != 0).argmax(axis=1)
    moves, lifted = hermite[:0], []
    for pivot, row in zip(pivots, hermite, strict=True):
        moves = _lift(_residues(moves, pivot, row), lifted, pivot)
        moves = np.vstack([moves, row])
        lifted.append(pivot)
    while len(lifted) < width:
        rest = np.setdiff1d(np.arange(width), lifted)
        column = rest[np.count_nonzero(moves[:, rest], axis=0).argmin()]
        moves = _lift(moves, lifted, column)
        lifted.append(column)
    return moves


def _residues(moves: np.ndarray, pivot: int, row: np.ndarray) -> np.ndarray:
    """The `moves`, shifted by multiples of `row` to lie next to zero at `pivot`, on either side."""
    times = moves[:, pivot] // row[pivot]
    if largest(times) * largest(row) > MAX_NORM:
        raise overflow()
    above = moves - np.outer(times, row)
    return np.vstack([above, above[above[:, pivot] != 0] - row])


def _lift(old: np.ndarray, lifted: list[int], column: int) -> np.ndarray:
    """From the Graver basis on the coordinates `lifted`, that on one more.

    The new members are sums of two with opposite signs at `column` and at none of `lifted`.
    """
    if np.count_nonzero(old[:, column]) < 2:
        return old
    width, n = old.shape[1], 2 * len(lifted) + 2
    if largest(old) * width > MAX_NORM:
        raise overflow()
    shown = [column, *lifted]
    columns = np.concatenate([shown, np.setdiff1d(np.arange(width), shown)])
    moves = signed(old[:, columns])
    norms = abs(moves[:, 1 : len(shown)]).sum(axis=1)
    queue = np.argsort(norms, kind="stable")
    keys, top = norms[queue].astype(float), largest(moves[:, 0])
    table, sources, index = np.empty((0, n), np.int64), queue[:0], bitsets(LEVELS * n, 0)
    sets = bitsets(2, 0)
    state, status = np.array([len(moves), len(moves), 0, 0, 0, 0, 0]), PAUSED
    while status == PAUSED:
        capacity = 1 << (3 * len(moves) // 2).bit_length()
        moves = enlarged(moves, np.empty((capacity, width), np.int64))
        keys, queue = enlarged(keys, np.empty(capacity)), enlarged(queue, np.empty(capacity, int))
        table = enlarged(table[: state[ENTERED]], np.empty((2 * capacity, n), np.int64))
        sources = enlarged(sources, np.empty(2 * capacity, np.int64))
        index = enlarged(index, bitsets(len(index), 2 * capacity))
        sets = enlarged(sets, bitsets(2, 2 * capacity))
        status = _complete(
            moves, np.full(2 * capacity, -1), keys, queue, table, sources, top, index, sets, state,
            np.zeros((2, n), np.int64), np.zeros(n, np.uint64), stop_flag(),
        )  # fmt: skip
        checkpoint(f"{width - len(shown)} lifts to go, {state[FOUND]:,} moves")
    if status == OVERFLOW:
        raise overflow()
    STATS.append((n // 2, len(old), state.tolist()))
    return moves[: state[FOUND], np.argsort(columns)]


@subroutine
def _is_new(moves: np.ndarray, slots: np.ndarray, move: int, keep: bool) -> bool:
    """Whether the hash table `slots` lacks the row `move`; if so and `keep`, it goes in."""
    code = uint64(0)
    for j in range(uint64(moves.shape[1])):
        code = code * uint64(1021) + uint64(moves[move, j])
    slot = np.int64(code * uint64(0x9E3779B97F4A7C15) >> uint64(32)) & (len(slots) - 1)
    while slots[slot] >= 0:
        differs = False
        for j in range(uint64(moves.shape[1])):
            differs |= moves[slots[slot], j] != moves[move, j]
        if not differs:
            return False
        slot = (slot + 1) & (len(slots) - 1)
    if keep:
        slots[slot] = move
    return True


@subroutine
def _unfold(move: np.ndarray, sign: int, top: int, monomial: np.ndarray) -> None:
    """The monomial that `sign * move` has in the index: a variable for each sign of each lifted
    coordinate. The new one is never negative; its distance from `top` takes that place."""
    half = uint64(len(monomial) // 2)
    for j in range(half):
        monomial[j], monomial[half + j] = sign * move[j], -sign * move[j]
    monomial[half] += top


@kernel
def _complete(
    moves: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    queue: np.ndarray,
    table: np.ndarray,
    sources: np.ndarray,
    top: int,
    index: np.ndarray,
    sets: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
    rows: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Pair each move with those before it, by rising norm, until done or `moves` is full.

    A reducible sum has a divisor of at most half its norm, and that is in `table` by then.
    """
    n, half, width = len(rows), len(rows) // 2, uint64(moves.shape[1])
    everything, partners, monomial, quotient = sets[0], sets[1], scratch[0], scratch[1]
    for move in range(state[FOUND]):
        _is_new(moves, slots, move, np.bool_(True))
    while not stop[0]:
        if state[PAIRED] == state[ENTERED]:
            if not state[QUEUED]:
                return DONE
            norm = keys[0]
            while state[QUEUED] and keys[0] == norm:
                state[QUEUED] -= 1
                move = pop(keys, queue, state[QUEUED])
                for sign in range(1, -2 if moves[move, 0] == 0 else 0, -2):
                    entered = state[ENTERED]
                    sources[entered] = move
                    _unfold(moves[move], sign, top, table[entered])
                    enter(index, entered, table[entered], n)
                    everything[entered >> 6] |= bit(entered)
                    state[ENTERED] += 1
        g = state[PAIRED]
        words = (g >> 6) + 1 if table[g, 0] else 0
        for w in range(uint64(words)):
            partners[w] = index[0, w]
        partners[g >> 6] &= bit(g) - uint64(1)
        for j in range(1, n):
            if table[g, j] > 0 and j != half:
                for w in range(uint64(words)):
                    partners[w] &= ~index[j, w]
        for word in range(words):
            while partners[word]:
                f, new = lowest(word, partners[word]), state[FOUND]
                partners[word] ^= bit(f)
                if new == len(moves):
                    return PAUSED
                sign, j = 0, 0
                while sign == 0:
                    sign, j = np.sign(table[f, j] - table[g, j]), j + 1
                first, second, size = sources[f], sources[g], 0
                for j in range(width):
                    moves[new, j] = sign * (moves[first, j] - moves[second, j])
                    size += abs(moves[new, j])
                state[4] += 1
                if not _is_new(moves, slots, new, np.bool_(False)):
                    continue
                state[5] += 1
                _unfold(moves[new], np.int64(1), top, monomial)
                monomial[half] = top
                h = find_divisor(index, table, everything, np.int64(0), state[ENTERED], monomial, rows)
                if h < 0:
                    if size > MAX_NORM:
                        return OVERFLOW
                    _is_new(moves, slots, new, np.bool_(True))
                    norm = 0.0
                    for j in range(1, half):
                        norm += abs(moves[new, j])
                    push(keys, queue, state[QUEUED], norm, new)
                    state[FOUND] += 1
                    state[QUEUED] += 1
                    continue
                # The same divisor serves each partner that gives what `g` lacks of it.
                for j in range(uint64(half)):
                    entry, own = sign * table[h, j], table[g, j]
                    quotient[j], quotient[half + j] = entry + min(own, 0), -entry - max(own, 0)
                entry = sign * table[h, 0]
                quotient[0] = table[g, 0] + entry if entry > 0 else 0
                quotient[half] = top - table[g, 0] - entry if entry < 0 else 0
                strike_multiples(index, partners, f, g, quotient, rows)
        state[PAIRED] += 1
    return PAUSED
