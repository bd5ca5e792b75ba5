"""Buchberger's algorithm on lattice vectors.

A move stands for the binomial of its two parts on the first `n` columns, the variables. The
first non-zero entry after them says which part leads; if there is none, reverse lexicographic
order does. The inputs must generate the ideal of their lattice. Then two monomials that share a
variable which is bounded on the fibres are joined by moves of lower degree, and need no work.

Hemmecke and Malkin (2009), Computing generating sets of lattice ideals and Markov bases of lattices.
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
from algstat.groebner.lattice.integers import MAX_ENTRY, overflow
from algstat.jobs import checkpoint, stop_flag

STATS = []
COUNT, QUEUED, TAKEN = range(3)  # the state: moves in the basis, pairs waiting, inputs taken
DONE, PAUSED, OVERFLOW = range(3)
JOINED, IRREDUCIBLE = range(2)  # with OVERFLOW, the outcomes of a reduction


def complete(
    inputs: np.ndarray, bounded: int, degrees: np.ndarray, limit: float = np.inf, note: str = ""
) -> tuple[np.ndarray, np.ndarray]:
    """A minimal Gröbner basis, and the numbers of the inputs that added to it.

    There is one of `degrees` for each variable; the first `bounded` variables are bounded. Work
    goes by rising degree, pairs before inputs, and ends past `limit`.
    """
    n, width = len(degrees), inputs.shape[1]
    sizes = np.maximum(np.maximum(inputs[:, :n], 0) @ degrees, np.maximum(-inputs[:, :n], 0) @ degrees)
    order = np.argsort(sizes, kind="stable")
    inputs, sizes = np.ascontiguousarray(inputs[order]), sizes[order]
    state, needed = np.zeros(8, np.int64), np.zeros(len(inputs), bool)
    moves, keys, pairs = np.empty((0, width), np.int64), np.empty(0), np.empty(0, np.int64)
    index, sets = bitsets(LEVELS * n, 0), bitsets(bounded + 3, 0)
    while True:
        if state[COUNT] == len(moves):
            capacity = max(2 * len(moves), 2 * len(inputs), 255)
            moves = enlarged(moves, np.empty((capacity, width), np.int64))
            index = enlarged(index, bitsets(len(index), capacity))
            sets = enlarged(sets, bitsets(len(sets), capacity))
        if state[QUEUED] + len(moves) > len(pairs):
            room = 2 * len(pairs) + 8 * len(moves)
            keys, pairs = enlarged(keys, np.empty(room)), enlarged(pairs, np.empty(room, np.int64))
        status = _complete(
            inputs, sizes, needed, degrees, limit, moves, index, sets, keys, pairs, state,
            np.zeros((3, width), np.int64), np.zeros(n, np.uint64), stop_flag(),
        )  # fmt: skip
        checkpoint(f"{note}{state[COUNT]:,} moves, {state[QUEUED]:,} pairs left")
        if status == OVERFLOW:
            raise overflow()
        if status == DONE:
            alive = np.flatnonzero(np.unpackbits(sets[-1].view(np.uint8), bitorder="little"))
            STATS.append((n, bounded, len(inputs), len(alive), state.tolist()))
            return moves[alive], order[needed]


@subroutine
def _negate(vector: np.ndarray) -> None:
    for j in range(len(vector)):
        vector[j] = -vector[j]


@subroutine
def _sign(vector: np.ndarray, n: int) -> int:
    """Positive if the positive part leads, negative if the other does."""
    for j in range(n, len(vector)):
        if vector[j]:
            return vector[j]
    for j in range(n - 1, -1, -1):
        if vector[j]:
            return -vector[j]
    return 0


@subroutine
def _subtract(vector: np.ndarray, move: np.ndarray, n: int, bounded: int) -> int:
    """Reduce the positive part of `vector` by `move`, as often as that goes."""
    joined, once = False, False
    for j in range(uint64(bounded)):
        joined |= (vector[j] < 0) & (move[j] < 0)
    if joined:
        return JOINED
    for j in range(uint64(n)):
        once |= (move[j] > 0) & (2 * move[j] > vector[j])
    times, size = 1, 0
    if not once:
        times = MAX_ENTRY
        for j in range(len(move)):
            if move[j]:
                times = min(times, (vector[j] if j < n and move[j] > 0 else MAX_ENTRY) // abs(move[j]))
        for j in range(len(move)):
            vector[j] -= (times - 1) * move[j]
    for j in range(uint64(len(move))):
        vector[j] -= move[j]
        size |= abs(vector[j])
    return OVERFLOW if size >= MAX_ENTRY else IRREDUCIBLE


@subroutine
def _reduce(
    vector: np.ndarray,
    moves: np.ndarray,
    count: int,
    index: np.ndarray,
    alive: np.ndarray,
    bounded: int,
    rows: np.ndarray,
    state,
) -> int:
    """Reduce both parts of `vector`, and leave the leading one positive."""
    n, tail = len(rows), False
    while True:
        sign = _sign(vector, n)
        if sign == 0:
            return JOINED
        if (sign < 0) != tail:
            _negate(vector)
        divisor = find_divisor(index, moves, alive, np.int64(0), count, vector, rows)
        state[4] += 1
        if divisor >= 0:
            outcome = _subtract(vector, moves[divisor], n, bounded)
            if outcome != IRREDUCIBLE:
                return outcome
        elif tail:
            _negate(vector)
            return IRREDUCIBLE
        else:
            tail = True


@subroutine
def _queue_pairs(
    new: int,
    moves: np.ndarray,
    index: np.ndarray,
    sets: np.ndarray,
    degrees: np.ndarray,
    limit: float,
    keys: np.ndarray,
    pairs: np.ndarray,
    queued: int,
    scratch: np.ndarray,
    rows: np.ndarray,
    state,
) -> int:
    """Queue the pairs of move `new` that Gebauer and Möller's criteria leave."""
    n, bounded, words = len(rows), len(sets) - 3, uint64((new + 63) >> 6)
    partners, rivals, alive = sets[-3], sets[-2], sets[-1]
    move, multiple, quotient = moves[new], scratch[1], scratch[2]
    for w in range(words):
        partners[w], rivals[w] = 0, alive[w]
    for j in range(n):
        if move[j] > 0:
            for w in range(words):
                partners[w] |= index[j, w]
    for j in range(bounded):
        if move[j] < 0:
            for w in range(words):
                partners[w] &= ~sets[j, w]
    for word in range(np.int64(words)):
        while partners[word] & rivals[word]:
            old = lowest(word, partners[word] & rivals[word])
            partners[word] ^= bit(old)
            rivals[word] ^= bit(old)
            for j in range(uint64(n)):
                multiple[j] = max(moves[old, j], move[j], 0)
            least = find_divisor(index, moves, rivals, np.int64(0), new, multiple, rows)
            state[5] += 1
            if least < 0:
                least, key = old, 0.0
                for j in range(uint64(n)):
                    key += degrees[j] * multiple[j]
                if key <= limit:
                    push(keys, pairs, queued, key, new << 32 | old)
                    queued += 1
            for j in range(uint64(n)):
                quotient[j] = moves[least, j] if moves[least, j] > move[j] else 0
            strike_multiples(index, rivals, np.int64(0), new, quotient, rows)
            rivals[least >> 6] |= bit(least)
    return queued


@kernel
def _complete(
    inputs: np.ndarray,
    sizes: np.ndarray,
    needed: np.ndarray,
    degrees: np.ndarray,
    limit: float,
    moves: np.ndarray,
    index: np.ndarray,
    sets: np.ndarray,
    keys: np.ndarray,
    pairs: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
    rows: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Work until all is done or an array is full.

    `sets` has, for each bounded variable, the moves whose tail holds it; two rows of scratch;
    and the moves whose head no later one divides.
    """
    n, bounded, alive, vector = len(rows), len(sets) - 3, sets[-1], scratch[0]
    while not stop[0]:
        count, queued, taken = state[COUNT], state[QUEUED], state[TAKEN]
        if count == len(moves) or queued + count > len(pairs):
            break
        waiting = taken < len(inputs) and sizes[taken] <= limit
        is_input = waiting and (queued == 0 or sizes[taken] < keys[0])
        if is_input:
            state[TAKEN] += 1
            for j in range(len(vector)):
                vector[j] = inputs[taken, j]
        elif queued:
            state[QUEUED] -= 1
            state[3] += 1
            pair, size = pop(keys, pairs, queued - 1), 0
            for j in range(uint64(len(vector))):
                vector[j] = moves[pair >> 32, j] - moves[pair & 0xFFFFFFFF, j]
                size |= abs(vector[j])
            if size >= MAX_ENTRY:
                return OVERFLOW
        else:
            return DONE
        outcome = _reduce(vector, moves, count, index, alive, bounded, rows, state)
        if outcome == OVERFLOW:
            return OVERFLOW
        if outcome == IRREDUCIBLE:
            if is_input:
                needed[taken] = True
            for j in range(len(vector)):
                moves[count, j] = vector[j]
            state[QUEUED] = _queue_pairs(
                count, moves, index, sets, degrees, limit, keys, pairs, state[QUEUED], scratch, rows, state
            )
            strike_multiples(index, alive, np.int64(0), count, vector, rows)
            enter(index, count, vector, n)
            for j in range(bounded):
                if vector[j] < 0:
                    sets[j, count >> 6] |= bit(count)
            alive[count >> 6] |= bit(count)
            state[COUNT] += 1
    return PAUSED
