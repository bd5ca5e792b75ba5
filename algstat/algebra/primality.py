"""Deciding whether an ideal is prime, where a short argument does."""

from collections.abc import Iterator, Sequence

import numpy as np

from algstat.algebra import computations
from algstat.algebra.modular import agreed, pack, primes, unpack
from algstat.algebra.orders import order_matrix
from algstat.algebra.polynomial import Polynomial
from algstat.algebra.ring import Ring
from algstat.errors import AlgstatError
from algstat.groebner.certificate import certify_prime
from algstat.groebner.hilbert import codimension_and_degree
from algstat.groebner.operations import homogenized, saturation_quotients
from algstat.groebner.polys import Polys, grevlex

_SUSPECTS = 200  # polynomials tried as zero-divisors
_SECTION_DEGREE = 1500  # beyond it, a section of points takes minutes


def decide_prime(polys: Polys, ring: Ring) -> bool:
    order = grevlex(len(ring))
    basis = computations.reduced_basis(polys, order)
    if (verdict := _by_basis(basis, ring)) is not None:
        return verdict
    # An ideal is prime exactly if that of its projective closure is.
    closure = homogenized(basis, order[0])
    codimension, degree = codimension_and_degree(computations.hilbert_numerator(basis, order[0]))
    p = next(primes(basis))
    if degree <= _SECTION_DEGREE and certify_prime(closure.modulo(p), codimension, p) is not None:
        return True
    for f in _suspects(unpack(polys, ring), ring):
        form = pack([f], ring)
        if not computations.members(form, basis)[0] and _divides_zero(form, closure):
            return False
    if codimension == len(ring) or not computations.is_homogeneous(basis):
        verdict = _by_basis(computations.reduced_basis(basis, order_matrix("lex", ring)), ring)
    if verdict is None:
        raise AlgstatError(
            "cannot decide whether this ideal is prime: no zero-divisor was found, and no proof "
            "that there is none; export it to Macaulay2 or Singular for a primary decomposition"
        )
    return verdict


def _by_basis(basis: Polys, ring: Ring) -> bool | None:
    """What a reduced basis shows: it holds no factor of an element that has a proper factor."""
    for f in unpack(basis, ring):
        if sum(power for _, power in f.factor().factors) != 1:
            return False
    # An element that leads with a variable only expresses that variable by the others.
    return True if np.count_nonzero(basis.leads.sum(axis=1) > 1) <= 1 else None


def _suspects(generators: Sequence[Polynomial], ring: Ring) -> Iterator[Polynomial]:
    """Components meet where the Jacobian drops rank: try variables, then factors of its entries."""
    derivatives = {f.diff(ring.variables[i]): None for f in generators for i in f.support()}
    suspects = dict.fromkeys(ring.variables[i] for f in generators for i in f.support())
    for g in sorted(derivatives, key=lambda g: g.degree)[: 10 * _SUSPECTS]:
        suspects.update(dict.fromkeys(factor for factor, _ in g.factor().factors))
    yield from sorted(suspects, key=lambda g: (g.degree, -len(g)))[:_SUSPECTS]


def _divides_zero(f: Polys, closure: Polys) -> bool:
    form = homogenized(f, grevlex(f.variables)[0])
    return agreed(
        lambda p: saturation_quotients(closure.modulo(p), form.modulo(p), p).size > 0,
        primes(f, closure),
    )
