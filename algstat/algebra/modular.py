"""Between polynomials over the rationals and the engine's arrays modulo primes."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from flint import fmpz

from algstat.algebra.polynomial import Polynomial
from algstat.algebra.ring import Ring
from algstat.errors import TooLargeError
from algstat.groebner.polys import MAX_DEGREE, Polys
from algstat.jobs import checkpoint

T = TypeVar("T")

MAX_PACKED = 2**30  # terms times variables


def pack(polynomials: Sequence[Polynomial], ring: Ring) -> Polys:
    """The polynomials, each times the least integer that clears its denominators."""
    lengths = np.array([len(f) for f in polynomials], np.int64)
    if (terms := int(lengths.sum())) * len(ring) > MAX_PACKED:
        raise TooLargeError(
            f"{terms:,} terms in {len(ring):,} variables pass the limit of {MAX_PACKED:,} exponents"
        )
    parts, coefficients = [np.empty((0, len(ring)), np.int16)], []
    for f in polynomials:
        checkpoint()
        if f.degree > MAX_DEGREE:
            raise TooLargeError(f"a degree of {f.degree:,} passes the limit of {MAX_DEGREE:,}")
        if f.degree < 256:  # ten times as fast
            exponents = np.frombuffer(b"".join(map(bytes, f.flint.monoms())), np.uint8)
        else:
            exponents = np.array([list(map(int, m)) for m in f.flint.monoms()], np.int16)
        parts.append(exponents.reshape(len(f), len(ring)))
        coefficients += _cleared([(int(c.p), int(c.q)) for c in f.flint.coeffs()])
    return Polys.of(np.concatenate(parts), lengths, np.array(coefficients, object))


def unpack(polys: Polys, ring: Ring) -> tuple[Polynomial, ...]:
    monomials, unpacked = list(map(tuple, polys.monomials.tolist())), []
    terms, coefficients = polys.terms.tolist(), polys.coefficients.tolist()
    for a, b in pairwise(polys.starts.tolist()):
        checkpoint()
        table = dict(zip(map(monomials.__getitem__, terms[a:b]), coefficients[a:b], strict=True))
        unpacked.append(Polynomial(ring, ring.context.from_dict(table)))
    return tuple(unpacked)


def primes(*inputs: Any) -> Iterator[int]:
    """Distinct random primes of 31 bits. They are seeded by the input, so none can be aimed at."""
    digest = hashlib.blake2b()
    for part in inputs:
        for array in map(np.asarray, part if isinstance(part, tuple) else (part,)):
            large = array.dtype == object
            digest.update("".join(map(hex, array.flat)).encode() if large else array.tobytes())
    rng, seen = random.Random(digest.digest()), set()
    while True:
        p = rng.randrange(2**30 + 1, 2**31, 2)
        if fmpz(p).is_prime() and p not in seen:
            seen.add(p)
            yield p


def agreed(compute: Callable[[int], T], moduli: Iterator[int]) -> T:
    """The first answer that two primes give."""
    answers: list[T] = []
    while (answer := compute(next(moduli))) not in answers:
        answers.append(answer)
    return answer


def lift(
    compute: Callable[[int], Polys],
    moduli: Iterator[int],
    holds: Callable[[Polys, int], bool] | None = None,
) -> Polys:
    """The polynomials over the rationals that `compute` gives modulo each good prime.

    They come with integer coefficients, after a check modulo a prime that had no part in them:
    `holds`, or else one more computation. An unlucky prime shows other monomials than the rest,
    and is never combined with them.
    """
    known: dict[bytes, tuple[np.ndarray, int, int]] = {}
    while True:
        p = next(moduli)
        image = compute(p)
        shape = image.starts.tobytes() + image.exponents.tobytes()
        residues, modulus, count = known.get(shape, (np.zeros(1, object), 1, 0))
        new = image.coefficients.astype(object)
        # Reconstruction is quadratic, so with many primes it is tried only now and then.
        if holds is None and count and count % (1 + count // 8) == 0:
            candidate = reconstruct(image._replace(coefficients=residues), modulus)
            if candidate and _proportional(candidate.modulo(p), image, p):
                return candidate
        residues = residues + modulus * ((new - residues) * pow(modulus, -1, p) % p)
        known[shape] = residues, modulus * p, count + 1
        if holds is not None:
            candidate = reconstruct(image._replace(coefficients=residues), modulus * p)
            if candidate and holds(candidate, next(moduli)):
                return candidate


def reconstruct(polys: Polys, modulus: int) -> Polys | None:
    """Integer multiples of the polynomials whose coefficients are small fractions, if there are."""
    residues, bound = polys.coefficients.tolist(), math.isqrt(modulus // 2)
    fractions, denominator = {}, 1
    for x in dict.fromkeys(residues):
        # Neighbours tend to share a denominator, which spares most runs of Euclid's algorithm.
        numerator = (x * denominator + bound) % modulus - bound
        if numerator > bound:
            checkpoint()
            a, numerator, u, denominator = modulus, x, 0, 1
            while numerator > bound:
                q, r = divmod(a, numerator)
                a, numerator, u, denominator = numerator, r, denominator, u - q * denominator
            if abs(denominator) > bound:
                return None
            if denominator < 0:
                numerator, denominator = -numerator, -denominator
        common = math.gcd(numerator, denominator)
        fractions[x] = numerator // common, denominator // common
    integers = []
    for a, b in pairwise(polys.starts.tolist()):
        integers += _cleared([fractions[x] for x in residues[a:b]])
    return polys._replace(coefficients=np.array(integers, object))


def _cleared(fractions: list[tuple[int, int]]) -> list[int]:
    scale = math.lcm(*{denominator for _, denominator in fractions})
    return [numerator * (scale // denominator) for numerator, denominator in fractions]


def _proportional(left: Polys, right: Polys, p: int) -> bool:
    a, b = left.coefficients.astype(np.int64), right.coefficients.astype(np.int64)
    first = np.repeat(left.starts[:-1], left.lengths)
    return bool(a[first].all() and not ((a * b[first] - b * a[first]) % p).any())
