"""Exact integer linear algebra, and the way from there into machine words."""

import math

import numpy as np
from flint import fmpz_mat

from algstat.errors import TooLargeError
from algstat.jobs import checkpoint

BATCH = 64
MAX_ENTRY = 2**60  # of a move: the sum of two such stays within a word


def overflow() -> TooLargeError:
    return TooLargeError("the computation needs integers too large for a machine word")


def words(matrix: np.ndarray) -> np.ndarray:
    """The same entries in a form that the kernels take."""
    if matrix.size and (matrix.max() >= MAX_ENTRY or matrix.min() <= -MAX_ENTRY):
        raise overflow()
    return np.ascontiguousarray(matrix, np.int64)


def largest(matrix: np.ndarray) -> int:
    return max(int(matrix.max(initial=0)), -int(matrix.min(initial=0)))


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b`, in Python's integers wherever a word could overflow."""
    bound = (largest(a) + 1) * (largest(b) + 1) * (len(b) + 1)
    if bound < 2**53:
        return (a.astype(float) @ b.astype(float)).astype(np.int64)
    kind = np.int64 if bound < 2**63 else object
    return a.astype(kind) @ b.astype(kind)


def primitive(vector: np.ndarray) -> np.ndarray:
    return vector // (math.gcd(*vector.tolist()) or 1)


def to_flint(matrix: np.ndarray) -> fmpz_mat:
    height, width = matrix.shape
    return fmpz_mat(height, width, matrix.ravel().tolist())


def narrowed(matrix: np.ndarray) -> np.ndarray:
    """As `int64` if the entries are small enough for the kernels, else as Python's integers."""
    return matrix.astype(np.int64 if largest(matrix) < MAX_ENTRY else object)


def signed(moves: np.ndarray) -> np.ndarray:
    """Of each row and its negative, the one whose first non-zero entry is positive."""
    firsts = moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)]
    return moves * np.where(firsts < 0, -1, 1)[:, None]


def from_flint(matrix: fmpz_mat) -> np.ndarray:
    entries = np.array(list(map(int, matrix.entries())), object)
    return narrowed(entries.reshape(matrix.nrows(), matrix.ncols()))


def echelon(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The non-zero rows of the reduced echelon form times `scale`, the pivots, and `scale > 0`."""
    form, scale, rank = to_flint(matrix).rref()
    rows = from_flint(form if scale > 0 else -form)[:rank]
    return rows, np.array([np.flatnonzero(row)[0] for row in rows], int), abs(int(scale))


def hermite(basis: np.ndarray) -> np.ndarray:
    rows, pivots, scale = echelon(basis)
    if len(rows) == len(basis) and abs(to_flint(basis[:, pivots]).det()) == 1:
        return rows // scale  # much quicker, and the rule for contingency tables
    return from_flint(to_flint(basis).hnf())


def reduced(basis: np.ndarray) -> np.ndarray:
    """An LLL-reduced basis of the lattice of the rows, which may be dependent."""
    if not basis.size:
        return basis[:0]
    rows = from_flint(to_flint(basis).lll())
    return rows[(rows != 0).any(axis=1)]


def kernel_basis(matrix: np.ndarray) -> np.ndarray:
    """A basis of all the integer vectors that `matrix` sends to zero."""
    rows, pivots, scale = echelon(matrix)
    width = matrix.shape[1]
    if largest(rows) < MAX_ENTRY and scale < MAX_ENTRY and not (rows % scale).any():
        basis = np.eye(width, dtype=np.int64)
        basis[:, pivots] -= (rows // scale).T.astype(np.int64)
        return np.delete(basis, pivots, axis=0)
    # Reduction is slow in high dimension and cannot be interrupted, so columns join in batches.
    rest, found = np.zeros((0, width), np.int64), []
    for start in range(0, width, BATCH):
        checkpoint()
        batch = np.eye(min(BATCH, width - start), width, start, np.int64)
        kernel, rest = _split(np.vstack([rest, batch]), matrix)
        found.append(kernel)
    return narrowed(np.vstack(found))


def _split(vectors: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A basis of the lattice of `vectors`, in two parts: the first spans its kernel."""
    images = product(vectors, matrix.T).astype(object)
    nullity, penalty = len(vectors) - to_flint(images).rank(), 2**10
    while True:  # under a heavy enough penalty on the image, reduction finds the kernel
        basis, images_now = np.hsplit(
            reduced(np.hstack([vectors, images * penalty])), [matrix.shape[1]]
        )
        null = (images_now == 0).all(axis=1)
        if null.sum() == nullity:
            return basis[null], basis[~null]
        penalty **= 2


def coordinates(basis: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, int]:
    """The combinations of the rows of `basis` that give `vectors`: numerators and denominator."""
    rows, _, scale = echelon(np.vstack([basis, vectors]).T)
    return rows[:, len(basis) :].T, scale


def lattice_point(basis: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """The first member of the lattice on a ray in its span."""
    return product(primitive(coordinates(basis, ray[None])[0][0]), basis)


def basis_through(basis: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A basis of the same lattice that starts with its primitive member `vector`."""
    rows = basis.astype(object)
    factors = primitive(coordinates(basis, vector[None])[0][0]).tolist()
    for k in range(1, len(rows)):
        while factors[k]:  # Euclid's algorithm, which keeps factors @ rows
            times, rest = divmod(factors[0], factors[k])
            factors[0], factors[k] = factors[k], rest
            rows[[0, k]] = rows[k] + times * rows[0], rows[0].copy()
    return np.vstack([vector, shortened(rows[1:], vector[None])])


def shortened(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The `vectors` less the members of the lattice that Babai's rounding finds near them."""
    numerators, scale = coordinates(product(basis, basis.T), product(vectors, basis.T))
    return vectors - product((2 * numerators.astype(object) + scale) // (2 * scale), basis)
