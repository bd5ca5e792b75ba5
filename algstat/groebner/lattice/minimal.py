"""Minimal Markov bases: a move is needed if its monomials are not yet joined in their fibre."""

import numpy as np

from algstat.groebner.jit import kernel, subroutine
from algstat.groebner.lattice.completion import SLACK, complete
from algstat.groebner.lattice.divisors import (
    bit,
    bitsets,
    enter,
    find_divisor,
    index_rows,
    int64,
    uint64,
)
from algstat.groebner.lattice.integers import overflow, product
from algstat.jobs import checkpoint, stop_flag

MAX_SEARCHED = 2000  # monomials of one fibre; past that, Buchberger's algorithm is quicker
# It compares degrees as floats, so they must be exact, or else far apart beside their rounding.
MAX_EXACT_DEGREE = 2**52
MAX_DEGREE_RATIO = 2**38

APART, JOINED, UNKNOWN = range(3)


def minimal_moves(moves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The fewest of `moves` that connect what they do, which is each fibre up to their degree.

    The `weights` are a positive grading.
    """
    degrees = product(np.maximum(moves, 0), weights)
    moves = np.ascontiguousarray(moves[np.argsort(degrees, kind="stable")])
    top, least = int(degrees.max(initial=0)), int(weights.min())
    if top >= max(MAX_EXACT_DEGREE, MAX_DEGREE_RATIO * least):
        raise overflow()
    n, room = len(weights), 2 * len(moves)
    chosen, seen = np.empty((room, n), np.int64), np.empty((MAX_SEARCHED + 1, n), np.int64)
    checkpoint(f"choosing among {len(moves):,} moves")
    count = _choose(
        moves, chosen, bitsets(index_rows(n), room), np.zeros((2, n), np.int64), bitsets(2, room),
        seen, np.empty(len(seen), np.int64), stop_flag(),
    )  # fmt: skip
    checkpoint()
    if count >= 0:
        return chosen[:count:2]
    scale = 1 << least.bit_length()
    sizes = (weights.astype(object) / scale).astype(float)
    return moves[complete(moves, 0, sizes > 0, sizes, top / scale * SLACK, "choosing among ")[1]]


@subroutine
def _search(
    move: np.ndarray,
    chosen: np.ndarray,
    count: int,
    index: np.ndarray,
    rows: np.ndarray,
    sets: np.ndarray,
    seen: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Walk from the head of `move` by the `chosen` moves.

    To meet a variable of its tail is to meet the tail, as all fibres of lower degree are connected.
    """
    n, everything, untried = uint64(len(move)), sets[0], sets[1]
    for j in range(n):
        seen[0, j] = max(move[j], 0)
    at, found, codes[0] = 0, 1, 0
    while at < found:
        for w in range(uint64((count + 63) >> 6)):
            untried[w] = everything[w]
        while True:
            step = find_divisor(index, rows, untried, count, seen[at], chosen)
            if step < 0:
                break
            untried[step >> 6] ^= bit(step)
            code, met = 0, False
            for j in range(n):
                seen[found, j] = seen[at, j] - chosen[step, j]
                met |= (seen[found, j] > 0) & (move[j] < 0)
                code += (seen[found, j] - seen[0, j]) << (j * uint64(7) % uint64(53))
            if met:
                return JOINED
            differs = 1
            for earlier in range(found):
                if differs and codes[earlier] == code:
                    differs = 0
                    for j in range(n):
                        differs |= seen[earlier, j] ^ seen[found, j]
            if differs:
                codes[found] = code
                found += 1
                if found == len(seen):
                    return UNKNOWN
        at += 1
    return APART


@kernel
def _choose(
    moves: np.ndarray,
    chosen: np.ndarray,
    index: np.ndarray,
    rows: np.ndarray,
    sets: np.ndarray,
    seen: np.ndarray,
    codes: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Put each needed move and its negative in `chosen`. Their number, or -1 to give up."""
    count = int64(0)
    for move in moves:
        outcome = _search(move, chosen, count, index, rows, sets, seen, codes)
        if outcome == UNKNOWN or stop[0]:
            return -1
        for sign in range(1, -2 if outcome == APART else 1, -2):
            for j in range(uint64(len(move))):
                chosen[count, j] = sign * move[j]
            enter(index, rows, count, chosen[count])
            sets[0, count >> 6] |= bit(count)
            count += 1
    return count
