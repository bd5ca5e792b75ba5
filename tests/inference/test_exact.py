"""Exact tests against Fisher's test and against listing the whole fibre."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln, xlogy

from algstat import AlgstatError, DiscreteModel, GaussianModel, ToricModel, exact_test, fit

NO_THREE_WAY = ToricModel.hierarchical([[0, 1], [0, 2], [1, 2]], [2, 2, 3])


def assert_near(test, p):
    assert 0 < test.standard_error < 0.02
    assert abs(test.p_value - p) < 4 * test.standard_error


@pytest.mark.parametrize("table", [[[8, 2], [3, 6]], [[5100, 4900], [4980, 5020]]])
def test_fisher(table):
    test = exact_test(DiscreteModel("a, b"), table, statistic="probability")
    assert_near(test, stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize("statistic", ["deviance", "pearson"])
def test_against_the_whole_fibre(statistic):
    counts = np.array([[[3, 0, 2], [1, 4, 1]], [[1, 3, 2], [2, 1, 3]]])
    swap = np.array([[1, -1], [-1, 1]])[..., None]
    fibre = [counts + swap * [s, t, -s - t] for s, t in itertools.product(range(-6, 7), repeat=2)]
    fibre = np.array([table.ravel() for table in fibre if table.min() >= 0])
    expected = fit(NO_THREE_WAY, counts).fitted.ravel()

    def score(n):
        terms = (
            2 * xlogy(n, n / expected)
            if statistic == "deviance"
            else (n - expected) ** 2 / expected
        )
        return terms.sum(-1)

    weights = np.exp(-gammaln(fibre + 1).sum(1))
    test = exact_test(NO_THREE_WAY, counts, statistic=statistic)
    assert test.statistic == pytest.approx(score(counts.ravel()))
    assert_near(test, weights[score(fibre) >= test.statistic - 1e-6].sum() / weights.sum())
    assert test == exact_test(NO_THREE_WAY, counts, statistic=statistic)


def test_a_fibre_of_one_table_is_nothing_to_test():
    test = exact_test(DiscreteModel("a, b"), [[7, 3], [0, 0]])
    assert test.p_value == 1 and "Nothing to test" in repr(test)


@pytest.mark.parametrize(
    "model, table, message",
    [
        (DiscreteModel("a -> b <- c"), np.ones(8), "needs a toric model"),
        (GaussianModel("a, b"), np.eye(2), "needs a toric model"),
        (DiscreteModel("a, b"), [1.5, 2, 3, 4], "whole counts"),
    ],
)
def test_refusals(model, table, message):
    with pytest.raises(AlgstatError, match=message):
        exact_test(model, table)
