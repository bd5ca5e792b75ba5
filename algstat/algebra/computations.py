"""What `Ideal` asks of the engine: each question is answered modulo primes, then lifted or agreed.

Ideals come and go as `Polys` with integer coefficients.
"""

import math
from collections.abc import Callable

import numpy as np
from flint import fmpz_poly

from algstat.algebra.linear_programs import independent_columns, minimize
from algstat.algebra.modular import agreed, lift, primes
from algstat.groebner import hilbert, operations
from algstat.groebner.f4 import Basis, divisors, interreduced
from algstat.groebner.operations import affine_basis, dehomogenized, homogenized
from algstat.groebner.polys import Polys, finest_grading, grevlex


def is_homogeneous(polys: Polys) -> bool:
    degrees = polys.monomials.sum(axis=1)[polys.terms]
    return bool((degrees == np.repeat(degrees[polys.starts[:-1]], polys.lengths)).all())


def positive_grading(polys: Polys) -> np.ndarray | None:
    """Positive weights for which each of `polys` is homogeneous: all 1 if that will do."""
    if is_homogeneous(polys):
        return grevlex(polys.variables)[0]
    leads = np.repeat(polys.leads, polys.lengths, axis=0)
    steps = np.unique(polys.exponents - leads, axis=0).astype(object)
    steps = steps[independent_columns(steps.T)]
    optimum = minimize([1] * polys.variables, steps, (-steps.sum(axis=1)).tolist())
    if optimum is None:
        return None
    weights = [1 + optimum.solution.get(v, 0) for v in range(polys.variables)]
    scale = math.lcm(*(weight.denominator for weight in weights))
    return np.array([int(weight * scale) for weight in weights], np.int64)


def reduced_basis(polys: Polys, order: np.ndarray) -> Polys:
    return lift(lambda p: _reduced_basis(polys.modulo(p), order, p), primes(polys, order))


def _reduced_basis(polys: Polys, order: np.ndarray, p: int) -> Polys:
    if len(order) > 1 and not is_homogeneous(polys):
        # The homogenized grevlex basis has no components at infinity to slow the other order down.
        polys = affine_basis(polys, grevlex(polys.variables), p)
    return interreduced(affine_basis(polys, order, p), order, p)


def hilbert_numerator(polys: Polys, weights: np.ndarray) -> fmpz_poly:
    """Of the ideal if it is homogeneous for `weights`, else of its projective closure."""

    def numerator(p: int) -> fmpz_poly:
        order = np.vstack((weights, grevlex(len(weights))))
        return hilbert.numerator(affine_basis(polys.modulo(p), order, p, weights).leads, weights)

    return agreed(numerator, primes(polys))


def essential(polys: Polys, weights: np.ndarray) -> list[int]:
    """The positions of minimal generators among homogeneous `polys`; the earlier are preferred."""
    return agreed(
        lambda p: Basis(polys.modulo(p), weights[None], p).settle().essential, primes(polys)
    )


def members(candidates: Polys, polys: Polys) -> list[bool]:
    """Which of the candidates lie in the ideal."""
    order = grevlex(polys.variables)

    def test(p: int) -> list[bool]:
        if is_homogeneous(polys):
            top = int(candidates.degrees(order[0]).max(initial=0))
            basis = Basis(polys.modulo(p), order, p).complete(top).elements()
        else:
            basis = affine_basis(polys.modulo(p), order, p)
        store = divisors(basis, order, p, finest_grading(Polys.join([basis, candidates.modulo(p)])))
        return (store.remainders(candidates.modulo(p)).lengths == 0).tolist()

    return agreed(test, primes(polys, candidates))


def eliminated(polys: Polys, mask: np.ndarray, weights: np.ndarray | None = None) -> Polys:
    return _lifted(lambda p: operations.eliminate(polys.modulo(p), mask, p, weights), polys, mask)


def saturated(polys: Polys, f: Polys) -> Polys:
    ones = grevlex(polys.variables)[0]
    cone, form = homogenized(polys, ones), homogenized(f, ones)

    def saturation(p: int) -> Polys:
        quotients = operations.saturation_quotients(cone.modulo(p), form.modulo(p), p)
        return Polys.join([polys.modulo(p), dehomogenized(quotients)])

    return _lifted(saturation, polys, f)


def intersection(left: Polys, right: Polys) -> Polys:
    """Eliminate t from t I + (1 - t) J."""
    n = left.variables
    t = np.eye(1, n + 1, n, dtype=np.int16)
    left, right = left.padded(0, 1), right.padded(0, 1)
    doubled = np.stack((right.exponents, right.exponents + t), axis=1).reshape(-1, n + 1)
    signs = np.stack((right.coefficients, -right.coefficients), axis=1).ravel()
    both = Polys.join([left.over(left.monomials + t), Polys.of(doubled, 2 * right.lengths, signs)])
    return _lifted(lambda p: dehomogenized(operations.eliminate(both.modulo(p), t[0], p)), both)


def _lifted(compute: Callable[[int], Polys], *inputs: Polys | np.ndarray) -> Polys:
    """The ideal that `compute` generates: by minimal generators if homogeneous, else by a basis."""

    def canonical(p: int) -> Polys:
        polys = compute(p)
        if not is_homogeneous(polys):
            polys = _reduced_basis(polys, grevlex(polys.variables), p)
        return operations.canonical_generators(polys, p) if is_homogeneous(polys) else polys

    return lift(canonical, primes(*inputs))
