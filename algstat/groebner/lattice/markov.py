"""Markov bases by project-and-lift.

Hemmecke and Malkin (2009), Computing generating sets of lattice ideals and Markov bases of lattices.
"""

import numpy as np

from algstat.groebner.lattice.completion import complete
from algstat.groebner.lattice.cones import Cone
from algstat.groebner.lattice.integers import (
    echelon,
    from_flint,
    to_flint,
    kernel_basis,
    overflow,
    primitive,
    product,
    reduced,
    words,
)

MAX_DEGREE = 2**53  # degrees are compared as floats


def grading(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights orthogonal to the lattice and a vector in its span, both non-negative, with
    exactly one of them positive at each coordinate."""
    width = basis.shape[1]
    if not product(basis, np.ones(width, int)).any():
        return np.ones(width, int), np.zeros(width, int)
    cone = Cone(basis)
    cone.signed[:] = True
    return cone.bounded(np.arange(width))


def markov_moves(basis: np.ndarray) -> np.ndarray:
    """Moves that connect every fibre of the lattice, none of which can be dropped."""
    weights, inner = grading(basis)
    bounded = weights > 0
    if bounded.all():
        return _minimal(_generators(basis), weights)
    # The variables that are not bounded are units, and any basis with a positive member joins them.
    units = product(kernel_basis(basis[:, bounded].T), basis)
    units = _basis_through(units, _lattice_point(units, inner))
    return np.vstack([words(units), _lifted(basis, bounded, units)])


def _coordinates(basis: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, int]:
    """Numerators and a denominator of the combinations of the rows of `basis` that give `vectors`.

    Where the rows are dependent, the last are not used.
    """
    rows, pivots, scale = echelon(np.vstack([basis, vectors]).T)
    numerators = np.zeros((len(vectors), len(basis)), rows.dtype)
    numerators[:, pivots] = rows[:, len(basis) :].T
    return numerators, scale


def _lattice_point(basis: np.ndarray, ray: np.ndarray) -> np.ndarray:
    return product(primitive(_coordinates(basis, ray[None])[0][0]), basis)


def _basis_through(basis: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A basis of the same lattice that starts with its primitive member `vector`."""
    rows = basis.astype(object)
    factors = primitive(_coordinates(basis, vector[None])[0][0]).tolist()
    for k in range(1, len(rows)):
        while factors[k]:  # Euclid's algorithm, which keeps factors @ rows
            times, rest = divmod(factors[0], factors[k])
            factors[0], factors[k] = factors[k], rest
            rows[[0, k]] = rows[k] + times * rows[0], rows[0].copy()
    return np.vstack([vector, _shortened(rows[1:], vector[None])])


def _shortened(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The `vectors` less the members of the lattice that Babai's rounding finds near them."""
    numerators, scale = _coordinates(product(basis, basis.T), product(vectors, basis.T))
    return vectors - product((2 * numerators.astype(object) + scale) // (2 * scale), basis)


def _lifted(basis: np.ndarray, bounded: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Members of the lattice whose `bounded` coordinates are a Markov basis of its projection."""
    rank = len(basis) - len(units)
    if not rank:
        return np.zeros((0, len(bounded)), np.int64)
    hermite = from_flint(to_flint(np.hstack([basis[:, bounded], basis])).hnf())[:rank]
    shadow, section = np.hsplit(hermite, [bounded.sum()])
    numerators, scale = _coordinates(shadow, markov_moves(reduced(shadow)))
    return words(_shortened(product(numerators.astype(object) // scale, section), reduced(units)))


def _generators(basis: np.ndarray) -> np.ndarray:
    """Moves that connect the fibres of a lattice with no non-negative member but zero."""
    cone = Cone(basis)
    inner = cone.bounded(np.flatnonzero(cone.signed))[1]
    moves, rays = words(basis), [inner]
    weights = np.zeros(basis.shape[1], object)
    while not cone.signed.all():
        costs = {}
        for i in np.flatnonzero(~cone.signed):
            rises, witness = cone.rise(np.array([i]))
            if rises:
                rays.append(witness)
                cone.signed |= witness > 0
            elif not cone.signed[i]:
                costs[i] = witness
        if rays:
            moves = np.vstack([moves, *(words(_lattice_point(basis, ray)) for ray in rays)])
            rays = []
        i = min(costs, key=lambda i: CHOICE(moves, i, costs[i]))
        moves = _lift(moves, cone.signed, weights, i, costs[i])
        cone.signed[i] = True
        weights = cone.bounded(np.flatnonzero(cone.signed))[0]
    return moves

CHOICE = lambda moves, i, cost: np.count_nonzero(moves[:, i])
def PRIORITY(weights, cost):
    return weights * 1e6 + cost + 1e-3


def _lift(
    moves: np.ndarray, signed: np.ndarray, weights: np.ndarray, i: int, cost: np.ndarray
) -> np.ndarray:
    """A Gröbner basis, on the `signed` coordinates, whose moves lead up in coordinate `i`."""
    bounded = weights > 0
    variables = np.concatenate([np.flatnonzero(bounded), np.flatnonzero(signed & ~bounded)])
    others = np.setdiff1d(np.flatnonzero(~signed), [i])
    sizes = words(product(moves, signed.astype(int)))
    table = np.column_stack([moves[:, variables], -moves[:, i], sizes, -moves[:, others]])
    degrees = PRIORITY(weights[variables].astype(float) / max(1, weights.max()), cost[variables].astype(float) / max(1, cost[variables].max()))
    table, _ = complete(table, bounded.sum(), degrees, note=f"{len(others)} lifts to go, ")
    moves, n = np.empty((len(table), len(signed)), np.int64), len(variables)
    moves[:, variables], moves[:, i], moves[:, others] = table[:, :n], -table[:, n], -table[:, n + 2 :]
    return moves


def _minimal(moves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    top = product(np.maximum(moves, 0), weights).max()
    if top >= MAX_DEGREE:
        raise overflow()
    _, needed = complete(moves, len(weights), weights.astype(float), float(top))
    return moves[needed]
