"""Polynomials to and from sympy."""

import math
from typing import TYPE_CHECKING, Any

import sympy

from algstat.algebra.polynomial import Polynomial, RationalFunction
from algstat.errors import AlgstatError

if TYPE_CHECKING:
    from algstat.algebra.ring import Ring


def to_sympy(f: Polynomial) -> sympy.Expr:
    symbols = {i: sympy.Symbol(f.ring.names[i]) for i in f.support()}
    terms = (
        sympy.Mul(sympy.Rational(c), *(x ** powers[i] for i, x in symbols.items() if powers[i]))
        for powers, c in f.terms().items()
    )
    return sympy.Add(*terms)


def from_sympy(expression: Any, ring: "Ring") -> Polynomial | RationalFunction:
    """A sympy expression in `ring`. Symbols are matched by name, and floats read as decimals."""
    if expression.is_Symbol:
        return ring.variables[ring.index(expression.name)]
    if expression.is_Rational or expression.is_Float:
        return ring(expression)
    if expression.is_Pow and expression.exp.is_Integer:
        power = from_sympy(expression.base, ring) ** abs(int(expression.exp))
        return power if expression.exp > 0 else 1 / power
    if not (expression.is_Add or expression.is_Mul):
        raise AlgstatError(f"{expression!s:.80} is not a polynomial with rational coefficients")
    parts: list[Any] = [from_sympy(part, ring) for part in expression.args]
    if expression.is_Mul:
        return math.prod(parts, start=ring.one)
    polynomials = ring.sum(f for f in parts if isinstance(f, Polynomial))
    return sum((f for f in parts if isinstance(f, RationalFunction)), polynomials)
