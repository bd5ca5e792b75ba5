"""Linear programs over the rationals.

HiGHS proposes a basis in floating point. Exact simplex steps then prove it optimal, or repair it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from algstat.algebra.rationals import exact, fraction
from algstat.errors import AlgstatError
from algstat.jobs import checkpoint


@dataclass(frozen=True)
class Optimum:
    """`value` is attained at `solution`, given by its non-zero entries; `dual` proves it least."""

    value: Fraction
    solution: dict[int, Fraction]
    dual: tuple[Fraction, ...]


def independent_columns(matrix: np.ndarray) -> list[int]:
    """The first columns of an integer matrix that form a basis of its column space."""
    height, width = matrix.shape
    if width > 4 * height and len(early := independent_columns(matrix[:, : width // 4])) == height:
        return early
    entries = fmpz_mat(height, width, matrix.ravel().tolist())
    # A tall matrix has the same relations among its columns as its small Gram matrix.
    echelon, _, rank = (entries.transpose() * entries if height > width else entries).rref()
    pivots, column = [], 0
    for row in range(rank):
        while not echelon[row, column]:
            column += 1
        pivots.append(column)
    return pivots


def minimize(
    cost: Sequence[int | Fraction], matrix: np.ndarray, target: Sequence[int | Fraction]
) -> Optimum | None:
    """The least `cost . x` with `matrix @ x == target` and `x >= 0`; None if there is no such x.

    The matrix has integer entries and independent rows.

    >>> minimize([1, 1], np.array([[2, 3]]), [1]).value
    Fraction(1, 3)
    """
    width = matrix.shape[1]
    order = _promising_columns(cost, matrix, target)
    basis = [order[j] for j in independent_columns(matrix[:, order])]
    right = fmpq_mat([[exact(b)] for b in target])
    columns = fmpq_mat(fmpz_mat(matrix.T.tolist()))

    start = _rows(columns, basis).transpose().solve(right).entries()
    if min(start) < 0:
        # Phase one: an artificial column, minus the sum of the basis, lifts every entry at once.
        artificial = (-matrix[:, basis].astype(object).sum(axis=1)).tolist()
        extended = fmpq_mat(fmpz_mat([*matrix.T.tolist(), artificial]))
        basis[start.index(min(start))] = width
        _pivot([fmpq(0)] * width + [fmpq(1)], extended, right, basis)
        if width in basis:
            row = basis.index(width)
            inverse = _rows(extended, basis).transpose().inv()
            if (inverse * right)[row, 0]:
                return None
            tableau = (columns * _rows(inverse, [row]).transpose()).entries()
            basis[row] = next(j for j, entry in enumerate(tableau) if entry)

    levels, dual = _pivot([exact(c) for c in cost], columns, right, basis)
    solution = {j: fraction(x) for j, x in zip(basis, levels, strict=True) if x}
    value = sum((cost[j] * x for j, x in solution.items()), Fraction(0))
    return Optimum(value, solution, tuple(map(fraction, dual)))


def _promising_columns(
    cost: Sequence[int | Fraction], matrix: np.ndarray, target: Sequence[int | Fraction]
) -> list[int]:
    """All columns: those that a floating-point optimum uses, then the rest by reduced cost."""
    from scipy.optimize import linprog

    rough = linprog(
        np.array(cost, float),
        A_eq=matrix.astype(float),
        b_eq=np.array(target, float),
        method="highs-ds",
    )
    if not rough.success:
        return list(range(matrix.shape[1]))
    return np.lexsort((rough.lower.marginals, -rough.x)).tolist()


def _pivot(
    cost: list[fmpq], columns: fmpq_mat, right: fmpq_mat, basis: list[int]
) -> tuple[list[fmpq], list[fmpq]]:
    """Improve a feasible `basis` in place until it is optimal; return its levels and its dual."""
    prices, stalled = fmpq_mat(len(cost), 1, cost), False
    while True:
        checkpoint()
        transposed = _rows(columns, basis)
        square = transposed.transpose()
        levels, dual = square.solve(right).entries(), transposed.solve(_rows(prices, basis))
        reduced = (prices - columns * dual).entries()
        improving = [j for j, gain in enumerate(reduced) if gain < 0]
        if not improving:
            return levels, dual.entries()
        # Bland's rule after a step of length zero rules out cycling.
        entering = improving[0] if stalled else min(improving, key=reduced.__getitem__)
        direction = square.solve(_rows(columns, [entering]).transpose()).entries()
        blocking = [(levels[i] / d, basis[i], i) for i, d in enumerate(direction) if d > 0]
        if not blocking:
            raise AlgstatError("the linear program is unbounded")
        step, _, leaving = min(blocking)
        basis[leaving], stalled = entering, not step


def _rows(matrix: fmpq_mat, rows: Sequence[int]) -> fmpq_mat:
    return fmpq_mat([[matrix[i, j] for j in range(matrix.ncols())] for i in rows])
