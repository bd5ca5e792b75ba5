"""Kernel lattices of integer matrices, their bases of moves, and toric ideals.

A matrix is taken exactly as given. A basis is an integer array with one move in each row.
"""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from algstat.algebra.orders import order_matrix
from algstat.algebra.ring import Ring
from algstat.errors import AlgstatError, TooLargeError
from algstat.groebner.lattice import integers
from algstat.jobs import supervise

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal

__all__ = ["graver_basis", "kernel_lattice", "markov_basis", "toric_groebner_basis", "toric_ideal"]

MAX_COLUMNS = 2048
# The low degrees of a lattice of high rank are quicker found by listing monomials.
MIN_LISTED_RANK = 25
MAX_LISTED_DEGREE = 8
MAX_LISTED_MONOMIALS = 10**7

Symmetries = Iterable[Sequence[int] | np.ndarray]


def kernel_lattice(matrix: Any) -> np.ndarray:
    """An LLL-reduced basis of all the integer vectors that the matrix sends to zero.

    Entries too large for `int64` come as Python's integers.

    >>> kernel_lattice([[2, 4, 6]]).tolist()
    [[1, 1, -1], [2, -1, 0]]
    """
    return integers.signed(integers.reduced(integers.kernel_basis(_checked(matrix))))


def markov_basis(
    matrix: Any, *, symmetries: Symmetries = (), timeout: float | None = None
) -> np.ndarray:
    """Moves that connect the non-negative solutions of `matrix @ x == b`, for every `b`.

    None can be dropped, and if the fibres are finite no Markov basis is smaller. `symmetries` are
    permutations of the columns that keep the kernel; they only save time.

    >>> markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]]).tolist()
    [[0, 1, -2, 1], [1, -2, 1, 0], [1, -1, -1, 1]]

    Diaconis and Sturmfels (1998), Algebraic algorithms for sampling from conditional distributions.
    """
    matrix = _checked(matrix)

    def work() -> np.ndarray:
        from algstat.groebner.lattice.markov import markov_moves

        basis = integers.kernel_basis(matrix)
        group = _permutations(symmetries, matrix, basis)
        return markov_moves(basis, group) if len(basis) > 1 else basis

    return _canonical(supervise("Markov basis", work, timeout=timeout))


def graver_basis(
    matrix: Any, *, symmetries: Symmetries = (), timeout: float | None = None
) -> np.ndarray:
    """The moves that are no sum of two others in their own orthant, one of each pair ±u.

    `symmetries` are permutations of the columns that keep the kernel; they only save time.

    >>> graver_basis([[1, 2, 3]]).tolist()
    [[1, -2, 1], [1, 1, -1], [2, -1, 0], [0, 3, -2], [3, 0, -1]]

    Graver (1975), On the foundations of linear and integer linear programming I.
    """
    matrix = _checked(matrix)

    def work() -> np.ndarray:
        from algstat.groebner.lattice.graver import graver_moves

        basis = integers.kernel_basis(matrix)
        group = _permutations(symmetries, matrix, basis)
        return graver_moves(basis, group) if len(basis) > 1 else basis

    return _canonical(supervise("Graver basis", work, timeout=timeout))


def toric_groebner_basis(
    matrix: Any, order: Any = "grevlex", *, timeout: float | None = None
) -> np.ndarray:
    """The reduced Gröbner basis of the toric ideal. Positive parts lead, and they ascend.

    The `order` of the variables `x1, x2, ...` is as for `Ideal.groebner_basis`.

    >>> toric_groebner_basis([[1, 1, 1, 1], [0, 1, 2, 3]], "lex").tolist()
    [[0, 1, -2, 1], [1, -1, -1, 1], [1, -2, 1, 0]]
    """
    matrix = _checked(matrix)
    rows = order_matrix(order, default_ring(matrix.shape[1]))
    return supervise(
        "Gröbner basis", lambda: in_order(markov_basis(matrix), matrix, rows), timeout=timeout
    )


def toric_ideal(
    matrix: Any,
    ring: Ring | None = None,
    *,
    symmetries: Symmetries = (),
    max_degree: int | None = None,
    timeout: float | None = None,
) -> "Ideal":
    """The prime ideal of the relations among the monomials whose exponents are the columns.

    Its generators are the binomials of `markov_basis`; with `max_degree`, only those up to that
    degree. The variables are `x1, x2, ...` unless a `ring` is given.

    >>> toric_ideal([[1, 1, 1], [0, 1, 2]])
    Ideal(x2^2 - x1*x3)

    Sturmfels (1996), Gröbner Bases and Convex Polytopes, chapter 4.
    """
    from algstat.algebra.ideal import Ideal
    from algstat.algebra.toric import ToricIdeal, binomials

    matrix = _checked(matrix)
    width = matrix.shape[1]
    variables = default_ring(width) if ring is None else ring
    if not isinstance(variables, Ring) or len(variables) != width:
        raise AlgstatError(f"the matrix needs a ring of {width} variables, got {ring!r:.80}")
    if max_degree is not None and not (isinstance(max_degree, Integral) and max_degree >= 0):
        raise AlgstatError(f"max_degree must be a whole number, got {max_degree!r}")

    def work() -> "Ideal":
        moves = None if max_degree is None else _low_moves(matrix, max_degree)
        if moves is None:
            moves = markov_basis(matrix, symmetries=symmetries)
            if max_degree is None or (_degrees(moves) <= max_degree).all():
                return ToricIdeal.of(matrix, moves, variables)
        low = binomials(moves[_degrees(moves) <= max_degree], variables)
        return Ideal.from_minimal_generators(low, variables, truncated_at=max_degree)

    return supervise("toric ideal", work, timeout=timeout)


def default_ring(width: int) -> Ring:
    return Ring(f"x{j + 1}" for j in range(width))


def in_order(moves: np.ndarray, matrix: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The reduced Gröbner basis for an `order_matrix`, from a Markov basis of `matrix`."""
    from algstat.groebner.lattice.markov import groebner_moves

    if not len(moves):
        return moves
    revlex = -np.eye(matrix.shape[1], dtype=np.int64)[::-1]
    return groebner_moves(integers.kernel_basis(matrix), moves, np.vstack([order, revlex]))


def _low_moves(matrix: np.ndarray, degree: int) -> np.ndarray | None:
    """The part of a minimal Markov basis up to `degree`, where that is quicker than the whole."""
    from algstat.groebner.lattice.fibres import moves_up_to
    from algstat.groebner.lattice.minimal import minimal_moves

    basis, ones = integers.kernel_basis(matrix), np.ones(matrix.shape[1], int)
    if (
        len(basis) < MIN_LISTED_RANK
        or degree > MAX_LISTED_DEGREE
        or integers.product(basis, ones).any()
    ):
        return None
    moves = moves_up_to(matrix, degree, MAX_LISTED_MONOMIALS)
    return None if moves is None else _canonical(minimal_moves(moves, ones))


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
        if isinstance(entry, float | np.floating) and abs(float(entry)) > 2**53:
            raise AlgstatError(f"{place}: the float {entry} may be rounded; give it as an integer")
        return int(entry)
    raise AlgstatError(f"{place}: {entry!r:.80} is not an integer")


def _checked(matrix: Any) -> np.ndarray:
    matrix = integer_matrix(matrix)
    if not matrix.shape[1]:
        raise AlgstatError("the matrix has no columns")
    if matrix.shape[1] > MAX_COLUMNS:
        raise TooLargeError(
            f"a matrix of {matrix.shape[1]:,} columns passes the limit of {MAX_COLUMNS:,}"
        )
    return matrix


def _permutations(symmetries: Symmetries, matrix: np.ndarray, basis: np.ndarray) -> np.ndarray:
    width = matrix.shape[1]
    if not isinstance(symmetries, Iterable):
        raise AlgstatError(f"symmetries must be a list of permutations, got {symmetries!r}")
    group = []
    for k, symmetry in enumerate(symmetries, 1):
        images = _listed(symmetry, f"symmetry {k} must be a list of columns")
        group.append([_integer(image, f"symmetry {k}") for image in images])
        if sorted(group[-1]) != list(range(width)):
            raise AlgstatError(f"symmetry {k} is no permutation of the columns 0 to {width - 1}")
        if integers.product(matrix, basis[:, group[-1]].T).any():
            raise AlgstatError(f"symmetry {k} does not keep the kernel of the matrix")
    return np.array(group, np.int64).reshape(len(group), width)


def _degrees(moves: np.ndarray) -> np.ndarray:
    ones = np.ones(moves.shape[1], int)
    return np.maximum(*(integers.product(np.maximum(part, 0), ones) for part in (moves, -moves)))


def _canonical(moves: np.ndarray) -> np.ndarray:
    """The moves by rising degree, each with its first non-zero entry positive."""
    moves = integers.signed(moves)
    return moves[np.lexsort((*moves.T[::-1], _degrees(moves)))]
