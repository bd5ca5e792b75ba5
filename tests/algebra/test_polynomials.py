import copy
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from algstat import AlgstatError, Ring
from algstat.errors import TooLargeError

R = Ring("x y z")
x, y, z = R.variables
AWKWARD = ["I", "if", 'a"b', "x_1", "Größe", "a b", "2", "__61", "a", "p_(1,2)", "x\ny", "$\\"]

terms = st.tuples(st.fractions(-9, 9, max_denominator=4), st.tuples(*[st.integers(0, 3)] * 3))
polynomials = st.lists(terms, max_size=5).map(
    lambda terms: R.sum(c * x**i * y**j * z**k for c, (i, j, k) in terms)
)


@given(polynomials, polynomials)
def test_arithmetic_agrees_with_sympy(f, g):
    F, G, X = f.to_sympy(), g.to_sympy(), sympy.Symbol("x")
    assert (f * g - 2 * f + g**2).to_sympy() == sympy.expand(F * G - 2 * F + G**2)
    assert f.diff(x) == R(F.diff(X))
    assert f.subs({x: g}) == R(F.subs(X, G))
    assert f.evaluate([2, 0.5, -3]) == F.subs({"x": 2, "y": sympy.Rational(1, 2), "z": -3})


@given(polynomials)
def test_text_sympy_and_pickles_lead_back(f):
    copies = [R(str(f)), R(f.to_sympy()), pickle.loads(pickle.dumps(f)), copy.deepcopy(f)]
    assert {f, *copies} == {f}


@given(polynomials, polynomials)
def test_factors_multiply_back(f, g):
    constant, factors = (f * g).factor()
    product = R(constant)
    for factor, power in factors:
        product *= factor**power
    assert product == f * g


@given(polynomials, polynomials.filter(bool))
def test_quotients_obey_the_field_laws(f, g):
    assert f / g * g == f
    assert f / g + 1 == (f + g) / g
    assert R.quotient(str(f / g)) == f / g


@pytest.mark.parametrize(
    "tenth", [0.1, np.float64(0.1), np.float32(0.1), Decimal("0.1"), sympy.Float(0.1)]
)
def test_decimals_are_exact(tenth):
    assert x * tenth == R("0.1*x") == R("1e-1*x") == x / 10


def test_constants_are_numbers():
    assert R(3) == 3 and hash(R("1/2")) == hash(Fraction(1, 2))
    assert np.int64(2) * x == x + x
    assert (R(0).degree, len(R(0)), bool(R(0))) == (-1, 0, False)


def test_substitution_is_simultaneous():
    assert (x - 2 * y).subs({x: y, "y": "x"}) == y - 2 * x


def test_substitution_can_lead_to_another_ring():
    (t,) = Ring("t").variables
    assert (y - x**2 + 1).subs({x: t, y: "t^3"}) == t**3 - t**2 + 1
    with pytest.raises(AlgstatError, match="different rings"):
        (x + y).subs({x: t})


def test_any_names_make_variables():
    ring = Ring(AWKWARD)
    f = ring.sum(i * v**2 for i, v in enumerate(ring.variables, 1))
    assert ring(str(f)) == ring(f.to_sympy()) == pickle.loads(pickle.dumps(f)) == f
    assert [ring.index(v) for v in ring.variables] == list(range(len(AWKWARD)))


def test_a_ring_takes_polynomials_by_name():
    assert Ring("z w x")(x * z) == Ring("z w x")("x*z")
    with pytest.raises(AlgstatError, match="y is not a variable"):
        Ring("x z")(x + y)


def test_the_ring_without_variables_is_the_rationals():
    half = Ring([])("1/2")
    assert pickle.loads(pickle.dumps(half)).evaluate([]) == Fraction(1, 2)


def test_latex():
    assert R("x^12*y/2 - z + 3")._repr_latex_() == r"$\frac{1}{2} x^{12} y - z + 3$"
    assert Ring([r"}$\input"]).variables[0].to_latex() == r"{{\}}{\$}{\backslash}\text{input}}"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: x + Ring("x y")("x"), r"different rings: QQ\[x, y, z\] and QQ\[x, y\]"),
        (lambda: Ring("x y x"), "x is named twice"),
        (lambda: x.evaluate([1, 2]), "needs 3 values, got 2"),
        (lambda: x.evaluate([1, 2, float("nan")]), "finite"),
        (lambda: x.diff(x + y), "not a variable"),
        (lambda: x**-1, "exponent"),
        (lambda: x / 0, "division by zero"),
        (lambda: R(sympy.sqrt(2)), r"sqrt\(2\) is not a polynomial"),
        (lambda: R("1/x"), "divides by x"),
    ],
)
def test_bad_input_names_the_culprit(action, message):
    with pytest.raises(AlgstatError, match=message):
        action()


def test_huge_exponents_are_exact_or_refused():
    f = x ** (2**40)
    assert (f * f).degree == 2**41
    with pytest.raises(TooLargeError):
        f.evaluate([3, 1, 1])
    with pytest.raises(TooLargeError):
        (x**999999).subs({x: x + y + z})
