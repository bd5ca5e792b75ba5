"""Toric ideals, whose Gröbner bases come from their lattices."""

from typing import Any, cast

import numpy as np
from flint import fmpz_poly

from algstat.algebra.ideal import Ideal
from algstat.algebra.lattices import in_order
from algstat.algebra.orders import order_matrix
from algstat.algebra.polynomial import Polynomial
from algstat.algebra.ring import Ring
from algstat.errors import TooLargeError
from algstat.groebner import hilbert
from algstat.groebner.lattice import integers
from algstat.jobs import checkpoint, supervise


def binomial(move: np.ndarray, ring: Ring) -> Polynomial:
    """The monomial of the positive part of `move`, less that of its negative part."""
    checkpoint()
    head, tail = (tuple(np.maximum(part, 0).tolist()) for part in (move, -move))
    return Polynomial(ring, ring.context.from_dict({head: 1, tail: -1}))


def binomials(moves: np.ndarray, ring: Ring) -> list[Polynomial]:
    """The binomials of `moves`, each with a positive leading term."""
    return [binomial(move, ring).primitive() for move in moves]


class ToricIdeal(Ideal):
    """An ideal that remembers its matrix and a minimal Markov basis."""

    _matrix: np.ndarray
    _moves: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray, moves: np.ndarray, ring: Ring) -> "ToricIdeal":
        rank = integers.to_flint(matrix).rank()
        generators = binomials(moves, ring)
        ideal = cast(ToricIdeal, cls.from_minimal_generators(generators, ring, dimension=rank))
        ideal._matrix, ideal._moves = matrix, moves
        return ideal

    def groebner_basis(
        self, order: Any = "grevlex", *, timeout: float | None = None
    ) -> list[Polynomial]:
        rows = order_matrix(order, self.ring)

        def work() -> list[Polynomial]:
            return [binomial(move, self.ring) for move in in_order(self._moves, self._matrix, rows)]

        return supervise("Gröbner basis", work, timeout=timeout)

    def _numerator_for(self, weights: np.ndarray) -> fmpz_poly:
        def work() -> fmpz_poly:
            rows = order_matrix(weights.tolist(), self.ring)
            heads = np.maximum(in_order(self._moves, self._matrix, rows), 0)
            if integers.largest(heads) > np.iinfo(np.int16).max:
                raise TooLargeError("a Hilbert series takes no exponent above 32,767")
            return hilbert.numerator(heads.astype(np.int16), weights)

        return supervise("Hilbert series", work)
