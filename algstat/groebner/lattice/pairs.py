"""The critical pairs of a new move that need to be reduced.

There is one for each minimal generator of the quotient of the earlier heads by the new head. It is
dropped if any move that gives this generator has a head coprime to the new one, or a tail that
shares a bounded variable with the new one.

Gebauer and Möller (1988), On an installation of Buchberger's algorithm.
"""

import numpy as np

from algstat.groebner.jit import subroutine
from algstat.groebner.lattice.divisors import (
    EXACT,
    bit,
    find_divisor,
    int64,
    lowest,
    row_above,
    strike,
    uint64,
)
from algstat.groebner.lattice.heaps import push

ABSENT, DROPPED = -1, -2


@subroutine
def excess(move: np.ndarray, other: np.ndarray, rows: np.ndarray) -> int:
    """List the rows of the index for the exponents of `move` that pass those of `other`."""
    n, used = rows.shape[1], uint64(0)
    for j in range(uint64(n)):
        rows[0, used] = j
        used += uint64(move[j] > other[j])
    for k in range(used):
        rows[0, k] = row_above(move[rows[0, k]], rows[0, k], n)
    return int64(used)


@subroutine
def _find_linear(
    head: np.ndarray,
    index: np.ndarray,
    rows: np.ndarray,
    sets: np.ndarray,
    words: int,
    found: np.ndarray,
) -> None:
    """For each variable, the partner that gives it as a generator, or `DROPPED`, or `ABSENT`.

    Such a move passes `head` in that variable alone, and by one. Two words are taken at a time.
    """
    n, partners, rivals = uint64(rows.shape[1]), sets[-3], sets[-2]
    for j in range(n):
        rows[0, j], found[j] = head[j] * int64(n) + int64(j), ABSENT
    for w in range(uint64(0), uint64(words), uint64(2)):
        once, twice, next_once, next_twice = uint64(0), uint64(0), uint64(0), uint64(0)
        for j in range(n):
            above, next_above = (
                index[uint64(rows[0, j]), w],
                index[uint64(rows[0, j]), w + uint64(1)],
            )
            twice |= once & above
            once |= above
            next_twice |= next_once & next_above
            next_once |= next_above
        singles = once & ~twice
        for word in range(w, w + uint64(2)):
            singles &= rivals[word]
            for j in range(n if singles else uint64(0)):
                row = uint64(rows[0, j])
                if singles & index[row, word]:
                    givers = singles & index[row, word] & ~index[row + n, word]
                    if givers & ~partners[word]:
                        found[j] = DROPPED
                    elif givers and found[j] == ABSENT:
                        found[j] = lowest(int64(word), givers)
            singles = next_once & ~next_twice


@subroutine
def queue_pairs(
    new: int,
    bounded: np.ndarray,
    degrees: np.ndarray,
    limit: float,
    moves: np.ndarray,
    index: np.ndarray,
    rows: np.ndarray,
    sets: np.ndarray,
    ranks: np.ndarray,
    pairs: np.ndarray,
    queued: int,
    scratch: np.ndarray,
) -> int:
    """Add the pairs of move `new` to the heap of `queued` pairs; return its size.

    Partners are the moves whose pair is not dropped. Rivals are those not yet known to give a
    multiple of another's generator.
    """
    n, words = len(bounded), uint64((new + 63) >> 6)
    partners, rivals, alive, head, multiple = sets[-3], sets[-2], sets[-1], scratch[0], scratch[1]
    own, least_degree, highest = 0.0, np.inf, 0
    for j in range(n):
        head[j] = max(moves[new, j], 0)
        own, highest = own + degrees[j] * head[j], max(highest, head[j])
        least_degree = min(least_degree, degrees[j])
    if own + least_degree > limit:
        return queued
    for w in range(words):
        partners[w], rivals[w] = 0, alive[w]
    for j in range(n):
        for w in range(words if head[j] else uint64(0)):
            partners[w] |= index[j, w]
    for j in range(n):
        for w in range(words if moves[new, j] & bounded[j] < 0 else uint64(0)):
            partners[w] &= ~sets[j, w]
    # Most generators are variables, and those are found all at once.
    if highest < EXACT - 1:
        _find_linear(head, index, rows, sets, words, multiple)
        for j in range(n):
            old, above = multiple[j], index[rows[0, j]]
            for w in range(words if old != ABSENT else uint64(0)):
                rivals[w] &= ~above[w]
            if old >= 0 and own + degrees[j] <= limit:
                push(ranks, pairs, queued, own + degrees[j], new << 32 | old)
                queued += 1
    for word in range(int64(words)):
        while partners[word] & rivals[word]:
            old = lowest(word, partners[word] & rivals[word])
            partners[word] ^= bit(old)
            rivals[word] ^= bit(old)
            for j in range(uint64(n)):
                multiple[j] = max(moves[old, j], head[j])
            least = find_divisor(index, rows, rivals, new, multiple, moves)
            used = excess(moves[old if least < 0 else least], head, rows)
            if least < 0:
                least, rank = old, 0.0
                for j in range(uint64(n)):
                    rank += degrees[j] * multiple[j]
                if rank <= limit:
                    push(ranks, pairs, queued, rank, new << 32 | old)
                    queued += 1
            strike(index, rows, used, rivals, int64(0), new)
            rivals[least >> 6] |= bit(least)
    return queued
