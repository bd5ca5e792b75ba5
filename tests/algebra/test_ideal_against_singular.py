"""Seeded random ideals: every operation gives what Singular gives over the rationals."""

import random
from collections import Counter

import pytest
from flint import fmpz_poly

from algstat import Ideal
from algstat.algebra.series import HilbertSeries
from tests.singular import ask, bases, cyclic, katsura, random_ideal, random_polynomial, spelled
from tests.support import needs

pytestmark = needs("Singular")

COUNT = 25
both_kinds = pytest.mark.parametrize("homogeneous", [True, False], ids=["graded", "affine"])


@pytest.fixture(params=[0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, 10))])
def rng(request):
    return random.Random(request.param)


def ideals(rng, homogeneous):
    return [random_ideal(rng, homogeneous) for _ in range(COUNT)]


def random_order(rng, kind, ring):
    """An order as we name it, and as Singular does."""
    n = len(ring)
    if kind == "block":
        k = rng.randrange(1, n)
        return [ring.names[:k], ring.names[k:]], f"(dp({k}), dp({n - k}))"
    if kind == "weights":
        weights = [rng.randrange(4) for _ in range(n)]
        return weights, f"(a({str(weights)[1:-1]}), dp)"
    return kind, {"lex": "lp", "grlex": "Dp", "grevlex": "dp"}[kind]


def assert_same(cases):
    """Each case is our ideal and Singular's expression for it."""
    expected = bases([(ideal.ring, "dp", expression) for ideal, expression in cases])
    for (ideal, expression), basis in zip(cases, expected, strict=True):
        assert set(ideal.groebner_basis()) == basis, expression


@both_kinds
@pytest.mark.parametrize("kind", ["lex", "grlex", "grevlex", "block", "weights"])
def test_reduced_bases(rng, kind, homogeneous):
    cases = [(I, *random_order(rng, kind, I.ring)) for I in ideals(rng, homogeneous)]
    expected = bases([(I.ring, theirs, spelled(I.generators)) for I, _, theirs in cases])
    for (I, order, _), basis in zip(cases, expected, strict=True):
        assert Counter(I.groebner_basis(order)) == Counter(basis), (I, order)


@pytest.mark.parametrize("I", [katsura(3), katsura(4), cyclic(4), cyclic(5)], ids=lambda I: I.ring)
def test_lex_bases_of_classical_systems(I):
    (basis,) = bases([(I.ring, "lp", f"stdhilb({spelled(I.generators)})")])
    assert set(I.groebner_basis("lex")) == basis


@both_kinds
@pytest.mark.parametrize(
    ("operation", "name"),
    [(Ideal.saturate, "saturation"), (Ideal.quotient, "quotient"), (Ideal.__and__, "intersect")],
)
def test_operations_on_two_ideals(rng, operation, name, homogeneous):
    cases = []
    for I in ideals(rng, homogeneous):
        factors = [f for g in I.generators for f, _ in g.factor().factors if f.degree <= 2]
        others = [random_polynomial(rng, I.ring, 1, 2, rng.random() < 0.7), *I.ring.variables]
        J = Ideal(rng.sample(factors + others, rng.randint(1, 2)), I.ring)
        cases.append((operation(I, J), f"{name}({spelled(I.generators)}, {spelled(J.generators)})"))
    assert_same(cases)


@both_kinds
def test_elimination(rng, homogeneous):
    cases = []
    for I in ideals(rng, homogeneous):
        names = rng.sample(I.ring.names, rng.randint(1, len(I.ring) - 1))
        cases.append((I.eliminate(names), f"eliminate({spelled(I.generators)}, {'*'.join(names)})"))
    assert_same(cases)


@both_kinds
def test_dimension_and_degree(rng, homogeneous):
    cases = ideals(rng, homogeneous)
    expression = "intvec(dim(std({0})), mult(std({0})))"
    lines = ask([(I.ring, "dp", expression.format(spelled(I.generators))) for I in cases])
    for I, line in zip(cases, lines, strict=True):
        assert f"{I.dimension()},{I.degree()}" == line, I


def test_hilbert_series(rng):
    cases = ideals(rng, True)
    lines = ask([(I.ring, "dp", f"hilb(std({spelled(I.generators)}), 1)") for I in cases])
    for I, line in zip(cases, lines, strict=True):
        numerator = fmpz_poly([int(c) for c in line.split(",")])
        assert I.hilbert_series() == HilbertSeries.of(numerator, [1] * len(I.ring)), I


def test_minimal_generators(rng):
    cases = [
        I * random_ideal(rng, True, I.ring) + I.groebner_basis()[1:] for I in ideals(rng, True)
    ]
    lines = ask([(I.ring, "dp", f"lead(minbase({spelled(I.generators)}))") for I in cases])
    for I, line in zip(cases, lines, strict=True):
        leads = filter(None, map(I.ring, line.split(",")))
        assert I.generators_by_degree() == Counter(f.degree for f in leads), I
        assert Ideal(I.minimal_generators(), I.ring) == I


@both_kinds
def test_membership(rng, homogeneous):
    cases = []
    for I in ideals(rng, homogeneous):
        f = I.ring.sum(g * random_polynomial(rng, I.ring, 2, 2, False) for g in I.generators)
        cases += [(I, f), (I, f + random_polynomial(rng, I.ring, 3, 1, False))]
    expression = "size(reduce(poly({}), std({})))"
    lines = ask([(I.ring, "dp", expression.format(f, spelled(I.generators))) for I, f in cases])
    assert [f in I for I, f in cases] == [line == "0" for line in lines]


@both_kinds
def test_primality(rng, homogeneous):
    cases = ideals(rng, homogeneous)
    expression = "isprime({})"
    lines = ask([(I.ring, "dp", expression.format(spelled(I.generators))) for I in cases])
    for I, line in zip(cases, lines, strict=True):
        assert I.is_prime() == (line == "1"), I
