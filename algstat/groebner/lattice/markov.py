"""Markov bases by project-and-lift, and Gröbner bases from them.

Hemmecke and Malkin (2009), Computing generating sets of lattice ideals and Markov bases of lattices.
"""

import numpy as np

from algstat.groebner.lattice import integers
from algstat.groebner.lattice.completion import complete
from algstat.groebner.lattice.cones import Cone, grading
from algstat.groebner.lattice.integers import lattice_point, product, reduced, words

MAX_DEGREE = 2**53  # degrees are compared as floats


def markov_moves(basis: np.ndarray, symmetric: "Filter" = None) -> np.ndarray:
    """Moves that connect every fibre of the lattice, none of which can be dropped."""
    weights, inner = grading(basis)
    bounded = weights > 0
    if bounded.all():
        moves, order = _generators(basis)
        if symmetric: moves = symmetric(moves)
        return minimal_moves(moves, weights, order)
    # The other variables are units. Any basis with a member positive on them all joins their fibres.
    units = product(integers.kernel_basis(basis[:, bounded].T), basis)
    units = integers.basis_through(reduced(units), lattice_point(units, inner))
    return np.vstack([words(units), _above_projection(basis, bounded, units)])


def minimal_moves(moves: np.ndarray, weights: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The fewest of `moves` that connect what they do, which is each fibre up to their degree.

    The `weights` are a positive grading. The `order` of the variables only affects the time.
    """
    top = product(np.maximum(moves, 0), weights).max(initial=0)
    if top >= MAX_DEGREE or weights.max() >= MAX_DEGREE:
        raise integers.overflow()
    table = np.column_stack([moves[:, order], -moves[:, order[-1]]])
    degrees = weights[order].astype(float)
    return moves[complete(table, 1, degrees > 0, degrees, float(top), "dropping spare moves, ")[1]]


def groebner_moves(moves: np.ndarray, weights: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The reduced Gröbner basis, from a Markov basis and the `weights` of `grading`.

    Monomials are compared by the rows of `order`, then lexicographically. Leading terms are the
    positive parts, and they ascend.
    """
    n, bounded = len(weights), weights > 0
    table = words(np.hstack([moves, product(moves, order.T)]))
    table, _ = complete(table, len(order), bounded, _priorities(weights))
    heads = np.maximum(table[:, :n], 0)
    table = table[np.lexsort(np.hstack([product(heads, order.T), heads]).T[::-1])]
    # What can reduce a tail has a lower head, so one pass upward without pairs reduces them all.
    return complete(table, len(order), bounded, np.zeros(n), -1.0)[0][:, :n]


def _generators(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Moves that connect the fibres, which must be finite, and the last order of the variables.

    Signs are required of one more coordinate at a time. If it can rise without end, a ray keeps
    the fibres connected; if not, a Gröbner basis whose moves never lower it does.
    """
    cone = Cone(basis)
    inner = cone.bounded()[1]
    moves = np.vstack([words(basis), words(lattice_point(basis, inner))])
    weights = np.zeros(basis.shape[1], int)
    while not cone.signed.all():
        i = (~cone.signed).argmax()
        rises, witness = cone.rise(np.array([i]))
        if rises:
            moves = np.vstack([moves, words(lattice_point(basis, witness[0]))])
            cone.signed |= witness[0] > 0
            continue
        # Ties go to lexicographic order, the dearest variable first: that leaves the fewest pairs.
        variables = np.argsort(-witness, kind="stable")
        variables = variables[cone.signed[variables]]
        moves = _lift(moves, variables, i, weights[variables])
        cone.signed[i] = True
        weights = cone.bounded()[0]
    return moves, np.append(variables, i)


def _lift(moves: np.ndarray, variables: np.ndarray, i: int, weights: np.ndarray) -> np.ndarray:
    """A Gröbner basis on the `variables`, for an order in which less of coordinate `i` leads."""
    n, width = len(variables), moves.shape[1]
    columns = np.concatenate([variables, [i], np.setdiff1d(np.arange(width), [*variables, i])])
    table = moves[:, columns]
    table[:, n] *= -1
    table, _ = complete(table, 1, weights > 0, _priorities(weights), note=f"{width - n} lifts to go, ")
    table[:, n] *= -1
    return table[:, np.argsort(columns)]


def _priorities(weights: np.ndarray) -> np.ndarray:
    """Degrees that rank monomials by the `weights`, and then by their total degree."""
    return 2**20 * (weights / max(1, weights.max())).astype(float) + 1


def _above_projection(basis: np.ndarray, bounded: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Members of the lattice whose `bounded` coordinates are a Markov basis of its projection."""
    rank = len(basis) - len(units)
    if not rank:
        return np.zeros((0, len(bounded)), np.int64)
    hermite = integers.hermite(np.hstack([basis[:, bounded], basis]))[:rank]
    shadow, section = np.hsplit(hermite, [bounded.sum()])
    numerators, scale = integers.coordinates(shadow, markov_moves(reduced(shadow)))
    moves = product(numerators.astype(object) // scale, section)
    return words(integers.shortened(moves, reduced(units)))
