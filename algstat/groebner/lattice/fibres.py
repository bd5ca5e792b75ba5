"""Moves from the multigrading: the monomials of one multidegree are one fibre."""

import numpy as np

from algstat.groebner.lattice.integers import MAX_ENTRY, kernel_basis, overflow, product, words
from algstat.jobs import checkpoint


def in_symmetric_fibres(moves: np.ndarray, basis: np.ndarray, symmetries: np.ndarray) -> np.ndarray:
    """Those of a Markov basis whose fibre has a move in each of its images. The rest are spare."""
    if not len(symmetries):
        return moves
    matrix = kernel_basis(basis)
    # Equal multidegrees have equal codes; a clash of codes only keeps a spare move.
    mixer = np.random.default_rng(0).integers(2**64, size=len(matrix), dtype=np.uint64)
    codes = mixer @ (matrix.astype(object) % 2**64).astype(np.uint64)
    heads = np.maximum(moves, 0).astype(np.uint64)
    own, images = heads @ codes, heads @ codes[symmetries].T
    while not (kept := np.isin(images, own).all(axis=1)).all():
        moves, own, images = moves[kept], own[kept], images[kept]
    return moves


def moves_up_to(matrix: np.ndarray, degree: int, most: int) -> np.ndarray | None:
    """Moves that connect the fibres up to `degree`; None if that takes over `most` monomials.

    The columns must lie on a hyperplane that misses the origin. Each fibre's standard monomial,
    its first, is a variable times a standard monomial; any other such product gives a move.
    """
    n, codes = matrix.shape[1], _codes(matrix, degree)
    standard, fibres = np.zeros((1, 1), np.int16), np.zeros((1, codes.shape[1]), np.int64)
    found = [np.zeros((0, n), np.int64)]
    for k in range(1, degree + 1):
        checkpoint(f"degree {k}")
        # A monomial lists its variables in ascending order, after a leading 0.
        counts = n - standard[:, -1].astype(int)
        if counts.sum() > most:
            return None
        parents = np.repeat(np.arange(len(standard)), counts)
        variables = np.arange(len(parents)) - np.repeat(counts.cumsum() - n, counts)
        monomials = np.column_stack([standard[parents], variables.astype(np.int16)])
        fibres = fibres[parents] + codes[variables]
        order = np.lexsort(fibres.T)
        first = np.r_[True, np.diff(fibres[order], axis=0).any(axis=1)]
        heads = monomials[order[~first], 1:]
        tails = monomials[order[first][first.cumsum()[~first] - 1], 1:]
        for place in range(k):
            coprime = (heads[:, place, None] != tails).all(axis=1)
            heads, tails = heads[coprime], tails[coprime]
        if len(heads) * n > 4 * most:
            return None
        moves = np.zeros((len(heads), n), np.int64)
        np.add.at(moves, (np.arange(len(heads))[:, None], heads), 1)
        np.add.at(moves, (np.arange(len(heads))[:, None], tails), -1)
        found.append(moves)
        kept = np.sort(order[first])
        standard, fibres = monomials[kept], fibres[kept]
    return np.vstack(found)


def _codes(matrix: np.ndarray, degree: int) -> np.ndarray:
    """A row of words for each column, whose sums tell apart the multidegrees up to `degree`."""
    digits = matrix.astype(object) - matrix.min(axis=1, keepdims=True)
    places, place = [np.zeros(len(digits), object)], 1
    for i, row in enumerate(digits):
        base = degree * row.max() + 1
        if place * base >= MAX_ENTRY:
            places.append(np.zeros(len(digits), object))
            place = 1
        if base >= MAX_ENTRY:
            raise overflow()
        places[-1][i], place = place, place * base
    return words(product(digits.T, np.array(places).T))
