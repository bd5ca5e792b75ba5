"""Ideals of polynomial rings over the rationals."""

import operator
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpz_poly

from algstat.algebra import computations, printing
from algstat.algebra.bases import Bases, is_homogeneous
from algstat.algebra.modular import pack, unpack
from algstat.algebra.orders import order_matrix
from algstat.algebra.polynomial import MAX_DISPLAYED_TERMS, Polynomial
from algstat.algebra.primality import decide_prime
from algstat.algebra.ring import Ring
from algstat.algebra.series import HilbertSeries
from algstat.errors import AlgstatError
from algstat.groebner.hilbert import codimension_and_degree
from algstat.groebner.polys import Polys, grevlex
from algstat.jobs import supervise

if TYPE_CHECKING:
    from algstat.algebra.varieties import Variety

__all__ = ["Ideal"]


class Ideal:
    """The ideal that `polynomials` generate. With a `ring`, they may be text.

    Operators concern the ideal, not its generators: `f in I`, `<=`, `==`, `+`, `*`, `**`, and `&`
    for the intersection.

    >>> I = Ideal(["x*z - y^2", "y*w - z^2"], Ring("x y z w"))
    >>> I.codimension(), I.degree(), I.is_prime()
    (2, 4, False)
    >>> I.saturate("y")
    Ideal(z^2 - y*w, y*z - x*w, y^2 - x*z)
    """

    def __init__(self, polynomials: "Iterable[Any] | Ideal", ring: Ring | None = None) -> None:
        if isinstance(polynomials, Ideal):
            ring = ring or polynomials.ring
            ring.require_same(polynomials.ring)
            polynomials = polynomials.generators
        polynomials = _listed(polynomials)
        if any(isinstance(f, list | tuple) or hasattr(type(f), "polynomials") for f in polynomials):
            raise AlgstatError(
                "an ideal needs one flat list of polynomials: join lists with +, and take "
                "[f for c in constraints for f in c.polynomials] from constraints"
            )
        rings = [f.ring for f in polynomials if isinstance(f, Polynomial)]
        ring = ring or next(iter(rings), None)
        if not isinstance(ring, Ring):
            raise AlgstatError("an ideal needs a polynomial or a ring: Ideal(polynomials, ring)")
        for other in rings:
            ring.require_same(other)
        self._ring, self._generators = ring, tuple(filter(None, map(ring, polynomials)))
        self._truncated_at: int | None = None
        self._known_minimal = self._known_prime = False
        self._dimension: int | None = None
        self._variety: Variety | None = None

    @classmethod
    def from_minimal_generators(
        cls,
        generators: Iterable[Polynomial],
        ring: Ring,
        *,
        prime: bool = True,
        dimension: int | None = None,
        truncated_at: int | None = None,
        variety: "Variety | None" = None,
    ) -> "Ideal":
        """An answer that is already known, taken on trust. If given, it is that of `variety`."""
        ideal = cls(generators, ring)
        ideal._known_minimal, ideal._truncated_at = True, truncated_at
        if truncated_at is None:
            ideal._known_prime, ideal._dimension, ideal._variety = prime, dimension, variety
        return ideal

    @property
    def ring(self) -> Ring:
        return self._ring

    @property
    def generators(self) -> tuple[Polynomial, ...]:
        return self._generators

    @property
    def truncated_at(self) -> int | None:
        """If not None, these are a larger ideal's generators up to this degree."""
        return self._truncated_at

    def minimal_generators(self) -> tuple[Polynomial, ...]:
        """The fewest that generate the ideal, which needs a positive grading."""
        if self._known_minimal and all(f.is_homogeneous() for f in self._generators):
            return self._generators
        ideal, weights = self._graded("minimal generators")
        if self._known_minimal and ideal is self:
            return self._generators
        chosen = supervise("minimal generators", lambda: ideal._bases_for(weights).essential())
        return tuple(ideal._generators[i] for i in chosen)

    def generators_by_degree(self) -> dict[int, int]:
        """How many minimal generators there are of each total degree."""
        return dict(sorted(Counter(f.degree for f in self.minimal_generators()).items()))

    def generators_modulo(self, other: "Ideal") -> list[Polynomial]:
        """The fewest of its generators that `other`, an ideal inside it, needs to become it."""
        other = self._operand(other)
        if not other <= self:
            raise AlgstatError("generators_modulo needs an ideal that lies inside this one")
        ours, theirs = (ideal._graded("minimal generators")[0] for ideal in (self, other))
        top = max((f.degree for f in ours._generators), default=0)
        standard = all(f.is_homogeneous() for f in ours._generators)
        given = [f for f in theirs._generators if f.degree <= top or not standard]
        both = Ideal([*given, *ours._generators], self._ring)
        if (weights := computations.positive_grading(both._polys)) is None:
            raise AlgstatError("minimal generators need a positive grading of both ideals")
        chosen = supervise("generators", lambda: both._bases_for(weights).essential())
        return [both._generators[i] for i in chosen if i >= len(given)]

    def groebner_basis(
        self, order: Any = "grevlex", *, timeout: float | None = None
    ) -> list[Polynomial]:
        """The reduced basis: monic, and by ascending leading monomial.

        `order` is "lex", "grlex" or "grevlex"; a weight for each variable, or rows of them, with
        ties broken by grevlex; or blocks of variables such as `[[t], [x, y]]`, grevlex in each.

        >>> Ideal(["x*y - 0.5", "1.9*x^2 + 0.3*y - 1"], Ring("x y")).groebner_basis("lex")
        [y^3 - 10/3*y^2 + 19/12, 6/19*y^2 + x - 20/19*y]
        """
        matrix = order_matrix(order, self._ring)

        def work() -> list[Polynomial]:
            basis = self._bases.reduced(matrix)
            leading = basis.coefficients[basis.starts[:-1]]
            return [f / c for f, c in zip(unpack(basis, self._ring), leading, strict=True)]

        return supervise("Gröbner basis", work, timeout=timeout)

    def dimension(self) -> int:
        """The Krull dimension of the quotient ring; -1 for the whole ring."""
        self._require_complete("dimension")
        if self._dimension is None:
            codimension = codimension_and_degree(self._numerator)[0] if self._numerator else None
            self._dimension = -1 if codimension is None else len(self._ring) - codimension
        return self._dimension

    def codimension(self) -> int:
        return len(self._ring) - self.dimension()

    def degree(self) -> int:
        """The degree of the projective variety or, if it is inhomogeneous, of its closure."""
        self._require_complete("degree")
        return codimension_and_degree(self._numerator)[1] if self._numerator else 0

    def hilbert_series(self) -> HilbertSeries:
        """The Hilbert series of the quotient ring, which needs a positive grading."""
        self._require_complete("Hilbert series")
        ideal, weights = self._graded("a Hilbert series")
        numerator = self._numerator if (weights == 1).all() else ideal._numerator_for(weights)
        return HilbertSeries.of(numerator, weights.tolist())

    def eliminate(self, *variables: Any, timeout: float | None = None) -> "Ideal":
        """The polynomials of the ideal that are free of `variables`, in the same ring."""
        mask = np.zeros(len(self._ring), np.int64)
        mask[[self._ring.index(x) for group in variables for x in _listed(group)]] = 1
        return self._derived("elimination", computations.eliminated, mask, timeout)

    def saturate(self, by: Any, *, timeout: float | None = None) -> "Ideal":
        """I : J^∞, for a polynomial or an ideal J."""
        return self._colon("saturation", Ideal._saturation, by, timeout)

    def quotient(self, by: Any, *, timeout: float | None = None) -> "Ideal":
        """I : J, for a polynomial or an ideal J."""
        return self._colon("ideal quotient", Ideal._quotient, by, timeout)

    def is_prime(self, *, timeout: float | None = None) -> bool:
        """Whether it is prime over the rationals. Raises where that cannot be decided."""
        self._require_complete("primality")
        return self._known_prime or supervise(
            "primality",
            lambda: decide_prime(self._generators, self._bases, self._ring),
            timeout=timeout,
        )

    def to_sympy(self) -> list[Any]:
        return [f.to_sympy() for f in self._generators]

    def to_latex(self) -> str:
        degree = self._truncated_at
        note = None if degree is None else f"truncated at degree {degree}"
        return printing.latex_ideal([f.flint for f in self._generators], note)

    def _repr_latex_(self) -> str | None:
        small = sum(map(len, self._generators)) <= MAX_DISPLAYED_TERMS
        return f"${self.to_latex()}$" if small else None

    def __repr__(self) -> str:
        note = "" if self._truncated_at is None else f", truncated at degree {self._truncated_at}"
        return f"Ideal({', '.join(map(str, self._generators)) or 0}{note})"

    def __contains__(self, f: Any) -> bool:
        return Ideal([f], self._ring) <= self

    def __le__(self, other: "Ideal") -> bool:
        if not isinstance(other, Ideal):
            return NotImplemented
        self._ring.require_same(other._ring)
        if not self._generators or self._generators == other._generators:
            return True
        if (variety := other._variety) is not None:
            return supervise("membership", lambda: variety.satisfies(self._polys))
        return supervise("membership", lambda: other._bases.contains(self._polys))

    def __lt__(self, other: "Ideal") -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ideal) or self._ring != other._ring:
            return False
        # Membership is cheap to test in the ideal of a known variety.
        return other <= self <= other if self._variety else self <= other <= self

    def __hash__(self) -> int:
        return hash(self._ring)

    def __add__(self, other: Any) -> "Ideal":
        return Ideal(self._generators + self._operand(other)._generators, self._ring)

    def __mul__(self, other: Any) -> "Ideal":
        theirs = self._operand(other)._generators
        return Ideal(dict.fromkeys(f * g for f in self._generators for g in theirs), self._ring)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> "Ideal":
        if not isinstance(exponent, int) or exponent < 0:
            raise AlgstatError(f"an exponent must be a whole number from 0 up, got {exponent!r}")
        return reduce(operator.mul, [self] * exponent, Ideal([1], self._ring))

    def __and__(self, other: Any) -> "Ideal":
        return self._derived("intersection", computations.intersection, self._operand(other)._polys)

    @cached_property
    def _polys(self) -> Polys:
        return pack(self._generators, self._ring)

    @cached_property
    def _numerator(self) -> fmpz_poly:
        if self._variety is not None:
            return supervise("Hilbert series", self._variety.hilbert_numerator)
        return self._numerator_for(grevlex(len(self._ring))[0])

    def _numerator_for(self, weights: np.ndarray) -> fmpz_poly:
        return supervise("Hilbert series", lambda: self._bases_for(weights).hilbert_numerator())

    @cached_property
    def _bases(self) -> Bases:
        return Bases(self._polys)

    def _bases_for(self, weights: np.ndarray) -> Bases:
        return self._bases if (weights == 1).all() else Bases(self._polys, weights)

    def __getstate__(self) -> dict[str, Any]:
        caches = "_polys", "_numerator", "_bases"
        return {key: x for key, x in vars(self).items() if key not in caches} | {"_variety": None}

    def _graded(self, what: str) -> tuple["Ideal", np.ndarray]:
        """The same ideal with homogeneous generators, and the weights of the variables."""
        if is_homogeneous(self._polys):
            return self, grevlex(len(self._ring))[0]
        # An ideal is homogeneous exactly if its reduced basis is.
        basis = Ideal(self.groebner_basis(), self._ring)
        if (weights := computations.positive_grading(basis._polys)) is None:
            raise AlgstatError(
                f"{what} can only be had for an ideal that is homogeneous for positive weights"
            )
        return self if is_homogeneous(self._polys, weights) else basis, weights

    def _require_complete(self, what: str) -> None:
        if self._truncated_at is not None:
            raise AlgstatError(
                f"this ideal is truncated at degree {self._truncated_at}, so its {what} need not "
                "be the model's; Ideal(I.generators) is the ideal of just these generators"
            )

    def _operand(self, other: Any) -> "Ideal":
        ideal = other if isinstance(other, Ideal) else Ideal(other, self._ring)
        self._ring.require_same(ideal._ring)
        return ideal

    def _derived(
        self, label: str, computation: Any, argument: Any, timeout: float | None = None
    ) -> "Ideal":
        def work() -> "Ideal":
            return Ideal(unpack(computation(self._polys, argument), self._ring), self._ring)

        return supervise(label, work, timeout=timeout)

    def _colon(self, label: str, by_one: Any, by: Any, timeout: float | None) -> "Ideal":
        divisors = self._operand(by)._generators

        def work() -> "Ideal":
            result = None
            for f in divisors:
                if result is None:
                    result = None if f in self else by_one(self, f)
                elif not result * f <= self:
                    part = by_one(self, f)
                    result = result if result <= part else result & part
            return result or Ideal([1], self._ring)

        return supervise(label, work, timeout=timeout)

    def _saturation(self, f: Polynomial) -> "Ideal":
        factors = pack([g for g, _ in f.factor().factors], self._ring)
        return self._derived("saturation", computations.saturated, factors)

    def _quotient(self, f: Polynomial) -> "Ideal":
        return Ideal([(g / f).primitive() for g in (self & f)._generators], self._ring)


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or not isinstance(items, Iterable) else list(items)
