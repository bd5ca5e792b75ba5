"""An index of monomials, sliced into bits: one word answers for 64 of them at once.

The monomial of a vector is its positive part on the first `n` columns. Row `level * n + j` of the
index is the set of the monomials whose exponent of variable `j` has a higher level. Further rows,
for each group of variables and each subset of it, hold those that use another of the group.

`rows` is an array of shape `(2, n)`: scratch space, and the highest level of each variable.
"""

from typing import Any

import numpy as np

from algstat.groebner.jit import subroutine, trailing_zeros

# An unsigned index spares a kernel the test for a negative one, so that loops vectorize.
uint64: Any = np.uint64
int64: Any = np.int64

LEVELS = 64
EXACT = 32  # exponents up to this are their own level; larger ones share levels
GROUP = 5  # variables in a group
BLOCK = 256  # monomials that a search looks at in one step


def index_rows(n: int) -> int:
    return LEVELS * n + (-(-n // GROUP) << GROUP)


def bitsets(rows: int, capacity: int) -> np.ndarray:
    # An odd number of blocks keeps the rows out of each other's cache sets.
    return np.zeros((rows, (capacity // BLOCK + 1 | 1) * (BLOCK // 64)), np.uint64)


def widened(sets: np.ndarray, capacity: int) -> np.ndarray:
    """The same sets with more room. Empty rows stay unwritten, and so take no memory."""
    wide, used = bitsets(len(sets), capacity), sets.any(axis=1)
    wide[used, : sets.shape[1]] = sets[used]
    return wide


def enlarged(array: np.ndarray, blank: np.ndarray) -> np.ndarray:
    blank[: len(array)] = array
    return blank


@subroutine
def bit(member: int) -> np.uint64:
    return uint64(1) << uint64(member & 63)


@subroutine
def lowest(word: int, bits: np.uint64) -> int:
    """The first member of a set among the `bits` of its `word`."""
    return word * 64 + int64(trailing_zeros(bits))


@subroutine
def level(exponent: int) -> int:
    if exponent <= EXACT:
        return exponent
    found = EXACT
    while exponent > EXACT and found < LEVELS - 1:
        exponent -= exponent >> 2
        found += 1
    return found


@subroutine
def row_above(exponent: int, j: int, n: int) -> int:
    """A row whose members have at least this `exponent`; all of those, if it is small."""
    return (exponent - 1 if exponent <= EXACT else level(exponent)) * n + j


@subroutine
def enter(index: np.ndarray, rows: np.ndarray, member: int, vector: np.ndarray) -> None:
    n, word = rows.shape[1], uint64(member >> 6)
    for first in range(0, n, GROUP):
        support = 0
        for j in range(first, min(n, first + GROUP)):
            if vector[j] > 0:
                support |= 1 << (j - first)
                rows[1, j] = max(rows[1, j], level(vector[j]))
                for below in range(level(vector[j])):
                    index[below * n + j, word] |= bit(member)
        base = LEVELS * n + (first // GROUP << GROUP)
        for subset in range(1 << GROUP if support else 0):
            index[uint64(base + subset), word] |= bit(member) if support & ~subset else uint64(0)


@subroutine
def find_divisor(
    index: np.ndarray,
    rows: np.ndarray,
    among: np.ndarray,
    end: int,
    vector: np.ndarray,
    members: np.ndarray,
) -> int:
    """The first of the set `among`, all before `end`, that divides `vector`; or -1.

    `members` has the vectors of the index, to settle what their levels leave open.
    """
    n, used, size = uint64(rows.shape[1]), uint64(0), 0
    for first in range(uint64(0), n, uint64(GROUP)):
        support, beyond = uint64(0), 0
        for k in range(uint64(GROUP)):
            if first + k < n:
                exponent = vector[first + k]
                support |= uint64(exponent > 0) << k
                beyond |= (exponent > 0) & (exponent < rows[1, first + k]) | (exponent > EXACT)
        if support + uint64(1) != uint64(1) << min(uint64(GROUP), n - first):
            rows[0, used] = uint64(LEVELS) * n + (first // uint64(GROUP) << uint64(GROUP)) + support
            used += uint64(1)
        while beyond and support:
            j = first + trailing_zeros(support)
            support &= support - uint64(1)
            rows[0, used] = level(vector[j]) * int64(n) + int64(j)
            used += uint64(1)
            size = max(size, vector[j])
    for block in range((end + BLOCK - 1) // BLOCK):
        w0 = uint64(4 * block)
        w1, w2, w3 = w0 + uint64(1), w0 + uint64(2), w0 + uint64(3)
        a, b, c, d = ~among[w0], ~among[w1], ~among[w2], ~among[w3]
        if not ~(a & b & c & d):
            continue
        for k in range(used):
            row = uint64(rows[0, k])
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
                for j in range(n if size > EXACT else uint64(0)):
                    exceeds |= (members[member, j] > vector[j]) & (members[member, j] > 0)
                if not exceeds:
                    return member
                bits &= bits - uint64(1)
    return -1


@subroutine
def strike(
    index: np.ndarray, rows: np.ndarray, used: int, among: np.ndarray, start: int, end: int
) -> None:
    """Take out of `among` what is in each of the first `used` rows listed in `rows[0]`.

    `~row` stands for the complement of a row. Blocks outside `range(start, end)` stay.
    """
    for block in range(start // BLOCK, (end + BLOCK - 1) // BLOCK):
        w0 = uint64(4 * block)
        w1, w2, w3 = w0 + uint64(1), w0 + uint64(2), w0 + uint64(3)
        a, b, c, d = among[w0], among[w1], among[w2], among[w3]
        for k in range(uint64(used)):
            flip = uint64(rows[0, k] >> 63)
            row = uint64(rows[0, k]) ^ flip
            a &= index[row, w0] ^ flip
            b &= index[row, w1] ^ flip
            c &= index[row, w2] ^ flip
            d &= index[row, w3] ^ flip
        among[w0] ^= a
        among[w1] ^= b
        among[w2] ^= c
        among[w3] ^= d
