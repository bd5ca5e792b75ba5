"""Proofs, on a generic linear section, that a homogeneous ideal J is all of a prime I above it.

Generic linear forms are filter-regular on R/J. If the section has positive depth, they are a
regular sequence (Sally's descent): the section has the Hilbert numerator of J, and what is a
non-zero-divisor on it is one on R/J. A proof returns the section's leading monomials.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from flint import fmpz_poly, nmod_mat, nmod_poly

from algstat.groebner import hilbert
from algstat.groebner.f4 import Basis, divisors
from algstat.groebner.interpolation import next_standard_monomials
from algstat.groebner.monomials import index_of
from algstat.groebner.operations import dehomogenized, substitute
from algstat.groebner.polys import Polys, grevlex
from algstat.jobs import checkpoint

# Four random permutations have no sum of cycle lengths in common with probability about 2/3.
_POINT_SECTIONS = 14


def certify_saturated(
    generators: Polys, denominators: Sequence[Polys], codimension: int, p: int
) -> np.ndarray | None:
    """None, unless no denominator is a zero-divisor modulo J."""
    rng = np.random.default_rng(p)
    everything = Polys.join([generators, *denominators])
    used = everything.exponents.any(axis=0)
    for size in count(codimension + 1):
        checkpoint(f"certificate in {size} variables")
        cut = _section(everything, used, size, rng, p)
        order = grevlex(cut.variables)
        basis = Basis(cut.take(np.arange(generators.size)).nonzero(), order, p).complete()
        series = hilbert.numerator(basis.leads, order[0])
        if hilbert.codimension_and_degree(series)[0] < codimension:
            return None
        if size < used.sum() and basis.leads[:, -1].any():
            continue
        elements = basis.elements()
        for k in range(generators.size, cut.size):
            f = cut.take(np.array([k]))
            expected = series * (1 - fmpz_poly([0, 1]) ** int(f.leads.sum()))
            cut_again = Basis(f.nonzero(), order, p, tags=basis.store.tags * 0, known=elements)
            if hilbert.numerator(cut_again.complete().leads, order[0]) != expected:
                return None
        return basis.leads
    raise AssertionError


def certify_prime(generators: Polys, codimension: int, p: int) -> np.ndarray | None:
    """None, unless J is shown to be prime of this codimension.

    A Cohen–Macaulay ideal is unmixed. It is reduced if its sections are reduced points, and
    irreducible if no degree can be made up of the points' fields in each of several sections.
    """
    rng, used = np.random.default_rng(p), generators.exponents.any(axis=0)
    order, possible = grevlex(codimension + 1), -1
    for _ in range(_POINT_SECTIONS):
        checkpoint("certificate on a section of points")
        cut = _section(generators, used, codimension + 1, rng, p)
        basis = Basis(cut.padded(0, codimension + 1 - cut.variables).nonzero(), order, p).complete()
        series = hilbert.numerator(basis.leads, order[0])
        found, degree = hilbert.codimension_and_degree(series)
        if found != codimension or basis.leads[:, -1].any():
            return None
        sums = 1
        for factor, power in _eliminant(basis, p).factor()[1] if degree > 1 else ():
            if power > 1:
                return None
            sums |= sums << factor.degree()
        possible &= sums & ~1 & ~(1 << degree)
        if not possible:
            return basis.leads
    return None


def _section(polys: Polys, used: np.ndarray, size: int, rng: np.random.Generator, p: int) -> Polys:
    """Dense random forms in `size` variables in place of the `used` ones, if those are more."""
    polys = polys.over(polys.monomials[:, used])
    n = polys.variables
    if size > n:
        return polys
    exponents = np.tile(np.eye(size, dtype=np.int16), (n, 1))
    forms = Polys.of(exponents, np.full(n, size), rng.integers(1, p, n * size, np.uint32))
    return substitute(polys, forms, p)


def _eliminant(basis: Basis, p: int) -> nmod_poly:
    """The characteristic polynomial of a coordinate on the points of a saturated section."""
    elements = dehomogenized(basis.elements())
    n = elements.variables
    standard = np.concatenate(list(_standard_monomials(elements.leads)))
    ones = np.ones(len(standard), np.int64)
    shifted = Polys.of(standard + np.eye(n, dtype=np.int16)[-1], ones, ones.astype(np.uint32))
    images = divisors(elements, grevlex(n), p).remainders(shifted)
    position = {monomial.tobytes(): i for i, monomial in enumerate(standard)}
    columns = np.array([position[monomial.tobytes()] for monomial in images.monomials], np.int64)
    matrix = np.zeros((len(standard),) * 2, np.int64)
    matrix[np.repeat(np.arange(len(standard)), images.lengths), columns[images.terms]] = (
        images.coefficients
    )
    return nmod_mat(matrix.tolist(), p).charpoly()


def _standard_monomials(leads: np.ndarray) -> Iterator[np.ndarray]:
    index, monomials = index_of(leads), np.zeros((1, leads.shape[1]), np.int16)
    while len(monomials):
        yield monomials
        monomials = next_standard_monomials(monomials, index, np.ones(leads.shape[1], bool))
