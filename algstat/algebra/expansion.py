"""Products, powers and sums of flint polynomials whose size is weighed before they are made.

flint ends the process when it runs out of memory, so the refusal has to come first.
"""

import math
from collections.abc import Iterable

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from algstat.errors import TooLargeError

MAX_EXPANDED_BYTES = 2**30
MAX_EXPONENT = 2**62
MAX_COEFFICIENT_BITS = 2**24
_FEW_TERMS = 1000  # not worth a closer count


def total(terms: Iterable[fmpq_mpoly], context: fmpq_mpoly_ctx) -> fmpq_mpoly:
    """The sum of n terms in time n log n; adding them one by one takes n²."""
    partial: list[fmpq_mpoly] = []
    for count, term in enumerate(terms, 1):
        while count % 2 == 0:
            term, count = term + partial.pop(), count // 2
        partial.append(term)
    return sum(reversed(partial), context.constant(0))


def product(f: fmpq_mpoly, g: fmpq_mpoly) -> fmpq_mpoly:
    """f·g, unless it could pass `MAX_EXPANDED_BYTES`."""
    terms = len(f) * len(g)
    if terms > _FEW_TERMS:
        degrees = [int(a + b) for a, b in zip(f.degrees(), g.degrees(), strict=True)]
        terms = min(terms, _monomials(degrees, int(f.total_degree() + g.total_degree())))
    if terms > 1:
        require_room("this product", terms, _bits(f) + _bits(g), f.context().nvars())
    return f * g


def power(f: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
    """f to a non-negative power, unless it could pass `MAX_EXPANDED_BYTES`."""
    _require_room_for_power(f, exponent)
    return f**exponent


def composed(f: fmpq_mpoly, images: list[fmpq_mpoly]) -> fmpq_mpoly:
    """f with `images` for its variables, unless one of the powers in it is too large."""
    for degree, image in zip(f.degrees(), images, strict=True):
        _require_room_for_power(image, int(degree))
    return f.compose(*images)


def require_room(what: str, terms: int, bits: float, variables: int) -> None:
    """Refuse `terms` terms with coefficients of `bits` bits; an exponent takes a byte."""
    if bits > MAX_COEFFICIENT_BITS:
        raise TooLargeError(f"{what} passes the limit of {MAX_COEFFICIENT_BITS:,} bits a number")
    if min(terms, MAX_EXPANDED_BYTES) * (bits / 8 + variables + 8) > MAX_EXPANDED_BYTES:
        raise TooLargeError(
            f"{what} is too large to expand: it could pass the limit of "
            f"{MAX_EXPANDED_BYTES / 2**30:g} GB"
        )


def _require_room_for_power(f: fmpq_mpoly, exponent: int) -> None:
    if exponent * max(f.total_degree(), 1) > MAX_EXPONENT:
        raise TooLargeError("the degree of this power passes the limit of 2^62")
    if exponent > 1 and (len(f) > 1 or _bits(f)):
        degrees = [exponent * int(d) for d in f.degrees()]
        terms = min(
            _multisets(len(f) - 1, exponent), _monomials(degrees, exponent * int(f.total_degree()))
        )
        require_room("this power", terms, exponent * _bits(f), len(degrees))


def _bits(f: fmpq_mpoly) -> float:
    """The logarithm of a bound on the coefficients that is multiplicative in f."""
    coefficients = f.coeffs()
    denominator = fmpz(1)
    for c in coefficients:
        denominator = denominator.lcm(c.q)
    norm = sum(abs(c.p) * (denominator // c.q) for c in coefficients)
    return math.log2(int(norm * denominator) or 1)


def _monomials(degrees: list[int], total_degree: int) -> int:
    """A bound on the number of monomials within these degrees."""
    used = [d for d in degrees if d > 0]
    return min(math.prod(d + 1 for d in used), _multisets(len(used), total_degree))


def _multisets(a: int, b: int) -> int:
    """The binomial coefficient (a + b choose a), or a number past every limit."""
    return math.comb(a + b, min(a, b)) if min(a, b) < 40 else 2**64
