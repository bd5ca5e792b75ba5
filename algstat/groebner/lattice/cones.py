"""Which coordinates are bounded on the fibres of a lattice, by exact simplex steps.

Every question is homogeneous and nearly the same as the last, so one tableau serves them all.
"""

import numpy as np

from algstat.groebner.lattice.integers import echelon, narrowed, primitive, product, to_flint
from algstat.jobs import checkpoint


class Cone:
    """The vectors in the span of `basis` that are non-negative on the coordinates `signed`.

    At first these are as few as determine a vector; the caller adds to them.
    """

    def __init__(self, basis: np.ndarray) -> None:
        edges, self._free, scale = echelon(basis)
        self._scale = abs(int(to_flint(basis[:, self._free]).det()))
        self._edges = narrowed(edges.astype(object) * self._scale // scale)
        # A basis of the lattice that is the identity on those coordinates, if there is one.
        self.unit_basis = self._edges if self._scale == 1 else None
        self.signed = np.zeros(basis.shape[1], bool)
        self.signed[self._free] = True

    def rise(self, targets: np.ndarray) -> tuple[bool, np.ndarray]:
        """Whether the sum of the coordinates `targets` can be positive, and Farkas's witness.

        That is some rays on which it is positive; or else non-negative weights, orthogonal to the
        lattice, positive on `targets` and zero on the other unsigned coordinates.
        """
        step = 0
        while True:
            if self._edges.dtype != object and abs(self._edges).max() >= 2**31:
                self._edges = self._edges.astype(object)
            gains = self._edges[:, targets].sum(axis=1)
            rising = (gains > 0).nonzero()[0]
            if not len(rising):
                weights = np.zeros(len(self.signed), self._edges.dtype)
                weights[targets] = self._scale
                weights[self._free] -= gains
                return False, primitive(weights)
            blocked = (self._edges[rising] < 0) & self.signed
            rays = rising[~blocked.any(axis=1)]
            if len(rays):
                return True, self._edges[rays]
            if step < len(self.signed):
                first = blocked.sum(axis=1).argmin()
                column = np.where(blocked[first], self._edges[rising[first]], 0).argmin()
            else:  # Bland's rule is slow, but it cannot cycle
                first = self._free[rising].argmin()
                column = blocked[first].argmax()
            self._pivot(rising[first], int(column))
            step += 1

    def bounded(self) -> tuple[np.ndarray, np.ndarray]:
        """Weights as in `rise`, positive on the signed coordinates that are zero on the cone, and
        a vector of the cone that is positive on the other signed ones."""
        inner, candidates = np.zeros(len(self.signed), object), np.flatnonzero(self.signed)
        while True:
            rises, witness = self.rise(candidates)
            if not rises:
                return witness, primitive(inner)
            inner += witness.sum(axis=0).astype(object)
            candidates = candidates[inner[candidates] == 0]

    def _pivot(self, row: int, column: int) -> None:
        """A step without fractions: every entry stays a minor of the basis (Bareiss)."""
        checkpoint()
        edge = -self._edges[row]
        scale = int(edge[column])
        self._edges = (self._edges * scale - self._edges[:, column, None] * edge) // self._scale
        self._edges[row], self._free[row], self._scale = edge, column, scale


def grading(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights orthogonal to the lattice, and a vector in its span.

    Both are non-negative. The weights are positive on the coordinates that are bounded on the
    fibres, and the vector on the others.
    """
    ones = np.ones(basis.shape[1], int)
    if not product(basis, ones).any():
        return ones, 0 * ones
    cone = Cone(basis)
    cone.signed[:] = True
    return cone.bounded()
