"""Deciding whether an ideal is prime: by short arguments first, by a projection if it is small."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from algstat.algebra import computations
from algstat.algebra.bases import Bases, Subring
from algstat.algebra.modular import agreed, pack, primes, unpack
from algstat.algebra.orders import order_matrix
from algstat.algebra.polynomial import Polynomial
from algstat.algebra.ring import Ring
from algstat.errors import AlgstatError
from algstat.groebner import hilbert
from algstat.groebner.certificate import certify_prime
from algstat.groebner.operations import divides_zero, homogenized
from algstat.groebner.polys import Polys, grevlex
from algstat.jobs import checkpoint

_SUSPECTS = 200  # polynomials tried as zero-divisors
_SECTION_DEGREE = 1500  # beyond it, a section of points takes minutes
MAX_PROJECTED_VARIABLES = 12
MAX_PROJECTED_DEGREE = 100


def decide_prime(generators: Sequence[Polynomial], bases: Bases, ring: Ring) -> bool:
    basis = bases.reduced()
    # A reduced basis holds no factor of an element that has a proper factor.
    if not all(map(_is_irreducible, unpack(basis, ring))):
        return False
    # An element that leads with a variable only expresses that variable by the others.
    if np.count_nonzero(basis.leads.sum(axis=1) > 1) <= 1:
        return True
    # An ideal is prime exactly if its projective closure is.
    subring = Subring(basis)
    closure = _closure(subring.inward(basis))
    codimension, degree = hilbert.codimension_and_degree(bases.hilbert_numerator())
    p = next(primes(basis))
    if degree <= _SECTION_DEGREE:
        proof = certify_prime(closure.modulo(p), codimension, np.random.default_rng(p), p)
        if proof is not None:
            return True
    for f in _suspects(generators, ring):
        form = pack([f], ring)
        inside = not form.monomials[:, ~subring.used].any()
        if inside and not bases.contains(form) and _divides_zero(subring.inward(form), closure):
            return False
    if subring.used.sum() > MAX_PROJECTED_VARIABLES or degree > MAX_PROJECTED_DEGREE:
        raise AlgstatError(
            "cannot decide whether this ideal is prime: no zero-divisor was found, and no proof "
            "that there is none; export it to Macaulay2 or Singular for a primary decomposition"
        )
    return _by_projection(subring.inward(basis), codimension)


def _is_irreducible(f: Polynomial) -> bool:
    checkpoint()
    return sum(power for _, power in f.flint.factor()[1]) == 1


def _suspects(generators: Sequence[Polynomial], ring: Ring) -> Iterator[Polynomial]:
    """Components meet where the Jacobian drops rank: try variables, then factors of its entries."""
    derivatives = {f.diff(ring.names[i]): None for f in generators for i in f.support()}
    used = dict.fromkeys(i for f in generators for i in f.support())
    suspects = dict.fromkeys(Polynomial(ring, ring.context.gen(i)) for i in used)
    for g in sorted(derivatives, key=lambda g: g.degree)[: 10 * _SUSPECTS]:
        suspects.update(dict.fromkeys(factor for factor, _ in g.factor().factors))
    yield from sorted(suspects, key=lambda g: (g.degree, -len(g)))[:_SUSPECTS]


def _closure(polys: Polys) -> Polys:
    return homogenized(polys, grevlex(polys.variables)[0])


def _divides_zero(f: Polys, closure: Polys) -> bool:
    form = _closure(f)
    return agreed(lambda p: divides_zero(closure.modulo(p), form.modulo(p), p), primes(f, closure))


def _by_projection(basis: Polys, codimension: int) -> bool:
    """With free variables u, I is prime if it is maximal over Q(u) and has no torsion over Q[u].

    Gianni, Trager and Zacharias (1988), Gröbner bases and primary decomposition of polynomial
    ideals, section 4.
    """
    n = basis.variables
    ring, bound = Ring(f"x{i}" for i in range(n)), _cover(basis.leads > 0, codimension)
    blocked = Bases(basis).reduced(order_matrix([np.array(ring.names)[bound]], ring))
    suspects: dict[Polynomial, None] = {}
    for k in range(blocked.size):
        f = blocked.take(np.array([k]))
        top = (f.exponents == f.leads)[:, bound].all(axis=1)
        leading = Polys.of(f.exponents[top] * ~bound, np.array([top.sum()]), f.coefficients[top])
        suspects.update(dict.fromkeys(g for g, _ in unpack(leading, ring)[0].factor().factors))
    if any(_divides_zero(pack([g], ring), _closure(basis)) for g in suspects):
        return False
    series = hilbert.numerator(blocked.leads[:, bound], grevlex(codimension)[0])
    points = hilbert.codimension_and_degree(series)[1]
    # The last form fails to separate distinct points with probability below points^2 / 2^64.
    rng, wide = random.Random(next(primes(basis))), Ring([*ring.names, "t"])
    for size in 2, 20, 2**64:
        form = wide.sum(rng.randint(1, size) * wide.variables[i] for i in np.flatnonzero(bound))
        graph = Polys.join([basis.padded(0, 1), pack([wide.variables[n] - form], wide)])
        image = unpack(computations.eliminated(graph, np.append(bound, 0)), wide)
        if len(image) > 1 or not _is_irreducible(image[0]):
            return False
        if image[0].flint.degrees()[n] == points:
            return True
    return False


def _cover(supports: np.ndarray, size: int) -> np.ndarray:
    """A mask of `size` variables that meets each support; the others are free on the variety."""
    masks = (
        np.isin(range(supports.shape[1]), c) for c in combinations(range(len(supports.T)), size)
    )
    return next(mask for mask in masks if supports[:, mask].any(axis=1).all())
