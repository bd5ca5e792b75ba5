"""Kernel lattices of integer matrices, their bases of moves, and toric ideals.

A matrix is taken exactly as given. A basis is an integer array with one move in each row.
"""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from algstat.algebra.polynomial import Polynomial
from algstat.algebra.ring import Ring
from algstat.errors import AlgstatError, TooLargeError
from algstat.groebner.lattice import integers
from algstat.jobs import supervise

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal

__all__ = ["graver_basis", "kernel_lattice", "markov_basis", "toric_groebner_basis", "toric_ideal"]

MAX_COLUMNS = 2048

Symmetries = Iterable[Sequence[int]]


def integer_matrix(matrix: Any) -> np.ndarray:
    """A user's matrix as an array of `int64`, or of Python's integers where those are too small."""
    if hasattr(matrix, "to_numpy"):
        matrix = matrix.to_numpy()
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2 and np.can_cast(matrix.dtype, np.int64):
        return np.array(matrix, np.int64)
    rows = _listed(matrix, "a matrix is a list of rows")
    rows = [_listed(row, f"row {i} must be a list of integers") for i, row in enumerate(rows, 1)]
    if not rows:
        raise AlgstatError("the matrix has no rows")
    for i, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise AlgstatError(f"row {i} has {len(row)} entries, but row 1 has {len(rows[0])}")
        for j, entry in enumerate(row):
            if type(entry) is not int:
                row[j] = _integer(entry, f"row {i}, column {j + 1}")
    return integers.narrowed(np.array(rows, object))


def _listed(items: Any, rule: str) -> list[Any]:
    items = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(items, Sequence) or isinstance(items, str | bytes):
        raise AlgstatError(f"{rule}, got {items!r:.80}")
    return list(items)


def _integer(entry: Any, place: str) -> int:
    if hasattr(entry, "__index__") or (isinstance(entry, Real) and entry % 1 == 0):
        if isinstance(entry, float | np.floating) and abs(entry) > 2**53:
            raise AlgstatError(f"{place}: the float {entry} may be rounded; give it as an integer")
        return int(entry)
    raise AlgstatError(f"{place}: {entry!r:.80} is not an integer")


def kernel_lattice(matrix: Any) -> np.ndarray:
    """An LLL-reduced basis of all the integer vectors that the matrix sends to zero.

    >>> kernel_lattice([[2, 4, 6]]).tolist()
    [[1, 1, -1], [2, -1, 0]]
    """
    return _canonical(integers.reduced(integers.kernel_basis(_checked(matrix))))


def markov_basis(
    matrix: Any, *, symmetries: Symmetries = (), timeout: float | None = None
) -> np.ndarray:
    """Moves that connect the non-negative solutions of `matrix @ x == b`, for every `b`.

    None can be dropped, and if the fibres are finite no Markov basis is smaller. `symmetries` are
    permutations of the columns that keep the kernel; they save time and change nothing else.

    >>> markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]]).tolist()
    [[0, 1, -2, 1], [1, -2, 1, 0], [1, -1, -1, 1]]

    Diaconis and Sturmfels (1998), Algebraic algorithms for sampling from conditional distributions.
    """
    from algstat.groebner.lattice.markov import markov_moves

    return _canonical(_moves("the Markov basis", matrix, markov_moves, timeout))


def graver_basis(
    matrix: Any, *, symmetries: Symmetries = (), timeout: float | None = None
) -> np.ndarray:
    """The moves that are no sum of two others in their own orthant, one of each pair ±u.

    >>> graver_basis([[1, 2, 3]]).tolist()
    [[1, 1, -1], [2, -1, 0], [1, -2, 1], [3, 0, -1], [0, 3, -2]]

    Graver (1975), On the foundations of linear and integer linear programming I.
    """
    from algstat.groebner.lattice.graver import graver_moves

    return _canonical(_moves("the Graver basis", matrix, graver_moves, timeout))


def toric_groebner_basis(matrix: Any, order: Any = "degrevlex", *, timeout: float | None = None) -> np.ndarray:
    raise NotImplementedError


def toric_ideal(
    matrix: Any,
    ring: Ring | None = None,
    *,
    symmetries: Symmetries = (),
    max_degree: int | None = None,
    timeout: float | None = None,
) -> "Ideal":
    """The prime ideal of the relations among the monomials whose exponents are the columns.

    The variables are `x1, x2, ...` unless a `ring` is given.

    >>> toric_ideal([[1, 1, 1], [0, 1, 2]]).generators
    (x2^2 - x1*x3,)

    Sturmfels (1996), Gröbner Bases and Convex Polytopes, chapter 4.
    """
    from algstat.algebra.ideal import Ideal

    matrix = _checked(matrix)
    width = matrix.shape[1]
    ring = ring or Ring(f"x{j + 1}" for j in range(width))
    moves = markov_basis(matrix, symmetries=symmetries, timeout=timeout)
    if max_degree is not None:
        moves = moves[_degrees(moves) <= max_degree]
    return Ideal.from_minimal_generators(
        binomials(moves, ring), ring, dimension=integers.to_flint(matrix).rank(), truncated_at=max_degree
    )


def binomials(moves: np.ndarray, ring: Ring) -> list[Polynomial]:
    """For each move, the monomial of its positive part less that of its negative part."""
    heads, tails = np.maximum(moves, 0).tolist(), np.maximum(-moves, 0).tolist()
    return [
        Polynomial(ring, ring.context.from_dict({tuple(head): 1, tuple(tail): -1}))
        for head, tail in zip(heads, tails, strict=True)
    ]


def _checked(matrix: Any) -> np.ndarray:
    matrix = integer_matrix(matrix)
    if not matrix.shape[1]:
        raise AlgstatError("the matrix has no columns")
    if matrix.shape[1] > MAX_COLUMNS:
        raise TooLargeError(
            f"a matrix of {matrix.shape[1]:,} columns passes the limit of {MAX_COLUMNS:,}"
        )
    return matrix


def _moves(
    label: str, matrix: Any, method: Callable[[np.ndarray], np.ndarray], timeout: float | None
) -> np.ndarray:
    matrix = _checked(matrix)

    def work() -> np.ndarray:
        basis = integers.words(integers.kernel_basis(matrix))
        return method(basis) if len(basis) > 1 else basis

    return supervise(label, work, timeout=timeout)


def _degrees(moves: np.ndarray) -> np.ndarray:
    ones = np.ones(moves.shape[1], int)
    return np.maximum(*(integers.product(np.maximum(part, 0), ones) for part in (moves, -moves)))


def _canonical(moves: np.ndarray) -> np.ndarray:
    """The moves by rising degree, each with its first non-zero entry positive."""
    moves = integers.signed(moves)
    return moves[np.lexsort((*moves.T[::-1], _degrees(moves)))]
