"""Operations on ideals modulo a prime. Generators in, generators out."""

import numpy as np

from algstat.errors import TooLargeError
from algstat.groebner.f4 import Basis, ascending, divisors
from algstat.groebner.polys import MAX_DEGREE, Polys, grevlex


def homogenized(polys: Polys, weights: np.ndarray) -> Polys:
    """Made homogeneous by a new last variable of weight 1."""
    degrees = polys.degrees(weights)
    if degrees.max(initial=0) > MAX_DEGREE:
        raise TooLargeError(f"a degree of {degrees.max()} passes the limit of {MAX_DEGREE}")
    gaps = np.repeat(degrees, polys.lengths) - (polys.monomials @ weights)[polys.terms]
    if not gaps.any():
        return polys.padded(0, 1)
    return Polys.of(np.column_stack((polys.exponents, gaps)), polys.lengths, polys.coefficients)


def dehomogenized(polys: Polys) -> Polys:
    return polys.over(polys.monomials[:, :-1])


def affine_basis(
    polys: Polys,
    order: np.ndarray,
    p: int,
    weights: np.ndarray | None = None,
) -> Polys:
    """A Gröbner basis of any ideal, for an order whose last row is the total degree.

    It is found on the homogenization, for which `weights` are a hint.
    """
    n = polys.variables
    weights = np.ones(n, np.int64) if weights is None else weights
    rows = np.vstack((np.append(weights, 1), np.pad(order, ((0, 0), (0, 1)))))
    return dehomogenized(
        Basis(homogenized(polys, weights), rows, p, saturating=True).complete().elements()
    )


def eliminate(polys: Polys, mask: np.ndarray, p: int, weights: np.ndarray | None = None) -> Polys:
    """A grevlex basis of the part of any ideal that is free of the variables under `mask`."""
    basis = affine_basis(polys, np.vstack((mask, grevlex(len(mask)))), p, weights)
    return basis.take(basis.leads @ mask.astype(np.int64) == 0)


def saturation_quotients(polys: Polys, f: Polys, p: int) -> Polys:
    """What a homogeneous ideal gains by saturation by one form f.

    f becomes a new last variable, which a reverse lexicographic basis lets us divide out.
    """
    n, degree = polys.variables, int(f.leads.sum())
    if not degree:
        return Polys.empty(n)
    definition = _definitions(f, p)
    order = np.append(grevlex(n), [[degree]], axis=1)
    basis = Basis(Polys.join([definition, polys.padded(0, 1)]), order, p, saturating=True)
    quotients = Polys.join([Polys.empty(n + 1), *basis.complete().quotients])
    return dehomogenized(divisors(definition, order, p).remainders(quotients).nonzero())


def substitute(polys: Polys, images: Polys, p: int) -> Polys:
    """Replace each variable by its image, a linear form. The terms come out in grevlex order."""
    n = images.variables
    store = divisors(_definitions(images, p), grevlex(n + images.size), p)
    result = store.remainders(polys.padded(n, 0))
    return result.over(result.monomials[:, :n])


def _definitions(images: Polys, p: int) -> Polys:
    """The polynomials y_i - images[i], in new last variables, with y_i first."""
    count, wide = images.size, images.padded(0, images.size)
    new = np.eye(count, wide.variables, images.variables, dtype=np.int16)
    return wide._replace(coefficients=(p - wide.coefficients) % p).led_by(new)


def trimmed(polys: Polys, p: int) -> Polys:
    """Minimal generators among homogeneous `polys`; the earlier are preferred."""
    basis = Basis(polys, grevlex(polys.variables), p).settle()
    return polys.take(np.array(basis.essential, np.int64))


def canonical_generators(polys: Polys, p: int) -> Polys:
    """Minimal generators that depend on the homogeneous ideal alone.

    In each degree they are the reduced echelon form of the ideal modulo what lower degrees give.
    """
    order = grevlex(polys.variables)
    generators = Polys.join(Basis(polys, order, p).settle().minimal)
    return generators.take(ascending(generators.leads, order))
