"""Hilbert series of monomial ideals."""

import math

import numpy as np
from flint import fmpz_poly

from algstat.groebner.jit import kernel
from algstat.groebner.monomials import colon, index_of, minimal
from algstat.jobs import checkpoint

_T = fmpz_poly([0, 1])
_VISITS = 300  # for each generator; past that, splitting the ideal pays
_LARGEST = 2**30  # keeps the kernel's sums within a word


def numerator(monomials: np.ndarray, weights: np.ndarray) -> fmpz_poly:
    """N, where R / (monomials) has the Hilbert series N(t) / prod (1 - t^weight)."""
    known: dict[bytes, fmpz_poly] = {}
    weights = np.ascontiguousarray(weights, np.int64)

    def of_ideal(members: np.ndarray) -> fmpz_poly:
        parts = _coprime_parts(members[minimal(members)])
        return math.prod(map(of_connected, parts), start=fmpz_poly([1]))

    def of_connected(members: np.ndarray) -> fmpz_poly:
        if len(members) == 1:
            return 1 - _T ** int(members[0] @ weights)
        if (key := members.tobytes()) not in known:
            checkpoint("Hilbert series")
            table = np.zeros((members.shape[1] + 1, members.max(axis=0) @ weights + 1), np.int64)
            if _by_colons(members, weights, _VISITS * len(members), table):
                known[key] = fmpz_poly()
                for row in table[::-1]:
                    known[key] = known[key] * (1 - _T) + fmpz_poly(row.tolist())
            else:
                pivot = _pivot(members)
                quotient = of_ideal(np.maximum(members - pivot, 0))
                total = of_ideal(np.vstack((members, pivot)))
                known[key] = total + _T ** int(pivot @ weights) * quotient
        return known[key]

    return of_ideal(np.ascontiguousarray(monomials, np.int16))


def codimension_and_degree(series: fmpz_poly) -> tuple[int, int]:
    """The order to which a non-zero numerator vanishes at 1, and the value there of the rest."""
    codimension = 0
    while series(1) == 0:
        series, codimension = series // (1 - _T), codimension + 1
    return codimension, int(series(1))


def _coprime_parts(members: np.ndarray) -> list[np.ndarray]:
    occurs, parts = members > 0, []
    while len(members):
        inside = np.arange(len(members)) == 0
        while (
            grown := inside | occurs[:, occurs[inside].any(axis=0)].any(axis=1)
        ).sum() > inside.sum():
            inside = grown
        parts.append(members[inside])
        members, occurs = members[~inside], occurs[~inside]
    return parts


def _pivot(members: np.ndarray) -> np.ndarray:
    """A power of the most frequent variable that is not in the ideal (Bigatti)."""
    v = np.count_nonzero(members, axis=0).argmax()
    powers = np.sort(members[members[:, v] > 0, v])
    pivot = np.zeros(members.shape[1], np.int16)
    pivot[v] = powers[(len(powers) - 1) // 2]
    return pivot


@kernel
def _by_colons(members: np.ndarray, weights: np.ndarray, visits: int, table: np.ndarray) -> bool:
    """N(m_1, ..., m_r) = 1 - sum t^deg(m_g) N((m_1, ..., m_(g-1)) : m_g), by Bayer and Stillman.

    Adds up N as the sum of `table[k, d] (1 - t)^k t^d`, or gives up after `visits` generators.
    """
    n = members.shape[1]
    work, uses = np.zeros((3, len(members) + 2), np.int64), np.zeros(n, np.int64)
    unit = np.zeros(1, np.int64)
    unit[0] = 1
    stack = [(members, unit, np.int64(0), np.int64(0))]
    while len(stack):
        members, factor, shift, power = stack.pop()
        negative = np.zeros(len(factor), np.int64)
        for d in range(len(factor)):
            table[power, shift + d] += factor[d]
            negative[d] = -factor[d]
        visits -= len(members)
        if visits < 0:
            return False
        index = index_of(members)
        for g in range(len(members)):
            partners = colon(members, index, g, work)
            rest, size = np.zeros((len(partners), n), np.int16), 0
            scale, linear, degree = negative, power, 0
            for v in range(n):
                degree, uses[v] = degree + members[g, v] * weights[v], 0
            for i in partners:
                for v in range(n):
                    uses[v] += members[i, v] > members[g, v]
            for i in partners:
                shared, weight = False, 0
                for v in range(n):
                    rest[size, v] = max(members[i, v] - members[g, v], 0)
                    shared |= (rest[size, v] > 0) & (uses[v] > 1)
                    weight += rest[size, v] * weights[v]
                if shared:
                    size += 1
                elif weight == 1:
                    linear += 1
                else:
                    old, scale = scale, np.zeros(len(scale) + weight, np.int64)
                    for d in range(len(old)):
                        if abs(old[d]) > _LARGEST:
                            return False
                        scale[d] += old[d]
                        scale[d + weight] -= old[d]
            if size:
                stack.append((rest[:size], scale, shift + degree, linear))
            else:
                for d in range(len(scale)):
                    table[linear, shift + degree + d] += scale[d]
    return True
