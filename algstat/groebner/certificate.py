"""Proofs, on a generic linear section, that a homogeneous ideal J is all of a prime I above it.

Generic linear forms are filter-regular on R/J. If the section has positive depth, they are a
regular sequence (Sally's descent): the section has the Hilbert numerator of J, and what is a
non-zero-divisor on it is one on R/J. A proof returns the section's leading monomials.
"""

from collections.abc import Iterator

import numpy as np
from flint import fmpz_mod_poly, fmpz_poly

from algstat.groebner import hilbert
from algstat.groebner.f4 import Basis, divisors
from algstat.groebner.matrix import ROW_BY_ROW
from algstat.groebner.monomials import minimal
from algstat.groebner.operations import dehomogenized, substitute
from algstat.groebner.points import minimal_polynomials
from algstat.groebner.polys import Polys, grevlex
from algstat.groebner.standard import standard_monomials
from algstat.jobs import checkpoint

# A prime ideal fails on this many with a chance of a few in a thousand.
_POINT_SECTIONS = 14


class _Section:
    """J with dense random forms in `size` variables put in for the variables that occur."""

    def __init__(
        self, generators: Polys, forms: Polys, size: int, rng: np.random.Generator, p: int
    ) -> None:
        checkpoint(f"certificate in {size} variables")
        both = Polys.join([generators, forms])
        both = both.over(both.monomials[:, both.exponents.any(axis=0)])
        n, self._rng, self._p = both.variables, rng, p
        self.is_whole = size >= n
        if size > n:
            both = both.padded(0, size - n)
        else:
            exponents = np.tile(np.eye(size, dtype=np.int16), (n, 1))
            images = Polys.of(exponents, np.full(n, size), rng.integers(1, p, n * size, np.uint32))
            both = substitute(both, images, p)
        is_form = np.arange(both.size) >= generators.size
        self.forms, self._order = both.take(is_form), grevlex(size)
        self._basis = self._complete(both.take(~is_form))
        self.leads = self._basis.leads
        self._series = hilbert.numerator(self.leads, self._order[0])
        self.codimension, self.degree = hilbert.codimension_and_degree(self._series)
        self.has_depth = not self.leads[:, -1].any()

    def _complete(self, polys: Polys, known: Polys | None = None) -> Polys:
        tags = np.zeros(polys.variables, np.int64)
        return (
            Basis(polys.nonzero(), self._order, self._p, tags=tags, known=known)
            .complete()
            .elements()
        )

    def is_regular(self, f: Polys) -> bool:
        """Whether the form f is a non-zero-divisor."""
        expected = self._series * (1 - fmpz_poly([0, 1]) ** int(f.leads.sum()))
        return hilbert.numerator(self._complete(f, self._basis).leads, self._order[0]) == expected

    def eliminants(self) -> Iterator[fmpz_mod_poly]:
        """On a section of points: for each form, a polynomial with a root where it is not zero."""
        return minimal_polynomials(self._affine(), dehomogenized(self.forms), self._rng, self._p)

    def has_associated_point(self) -> bool:
        """Whether some point, embedded or isolated, is a component of the section.

        Such points give a space of affine functions that the coordinate y maps onto itself. It
        lies in the degrees up to the regularity, which a generic initial ideal shows.
        """
        affine, regularity = self._affine(), int(self.leads.sum(axis=1).max()) - 1
        store = divisors(affine, grevlex(affine.variables), self._p)
        space = Polys.of_monomials(standard_monomials(affine.leads, regularity))
        while space.size:
            y = np.zeros((space.size, space.variables), np.int16)
            y[:, -1] = 1
            images, _ = store.reduce(store.append(space), ROW_BY_ROW, y)
            low = images.leads.sum(axis=1) <= regularity
            if np.count_nonzero(low) == space.size:
                return True
            space = images.take(low)
        return False

    def _affine(self) -> Polys:
        affine = dehomogenized(self._basis)
        return affine.take(minimal(affine.leads))


def certify_saturated(
    generators: Polys, denominators: Polys, codimension: int, rng: np.random.Generator, p: int
) -> np.ndarray | None:
    """None, unless no denominator is a zero-divisor modulo J, whose codimension is at most this."""
    size = codimension + 1
    section = _Section(generators, denominators, size, rng, p)
    if section.codimension != codimension:
        return None
    if any(g.degree() < section.degree for g in section.eliminants()):
        return None
    if section.has_depth:
        return section.leads
    while not (section.has_depth or section.is_whole):
        size += 1
        section = _Section(generators, denominators, size, rng, p)
    forms = (section.forms.take(np.array([k])) for k in range(denominators.size))
    return section.leads if all(map(section.is_regular, forms)) else None


def certify_prime(
    generators: Polys, codimension: int, rng: np.random.Generator, p: int
) -> np.ndarray | None:
    """None, unless J is shown to be prime of this codimension.

    Its top-dimensional part is reduced if the sections are reduced points, and irreducible if no
    degree can be made up of the points' fields in each of several sections. Any smaller component
    shows as points in a larger section, up to the first that has positive depth.
    """
    one = Polys.of_monomials(np.zeros((1, generators.variables)))
    size, possible = codimension + 1, -1
    for _ in range(_POINT_SECTIONS):
        section = _Section(generators, one, size, rng, p)
        if section.codimension != codimension:
            return None
        possible &= _degrees_of_parts(section)
        if possible <= 0:
            break
    if possible:
        return None
    while not section.has_depth:
        if section.is_whole:
            return None
        size += 1
        section = _Section(generators, one, size, rng, p)
        if section.has_associated_point():
            return None
    return section.leads


def _degrees_of_parts(section: _Section) -> int:
    """A bit for each degree that a proper part of the points can have; -1 if not reduced."""
    if section.degree == 1:
        return 0
    (eliminant,) = section.eliminants()
    if eliminant.degree() < section.degree or not eliminant.is_squarefree():
        return -1
    sums = 1
    for factor, _ in eliminant.factor()[1]:
        sums |= sums << factor.degree()
    return sums & ~1 & ~(1 << section.degree)
