"""Tests of independences, rank bounds and binomials on tables of counts."""

import numpy as np
from scipy.special import chdtrc, rel_entr, xlogy

from algstat.inference.checks.outcomes import Outcome, chi_square, remarks, untested, wald
from algstat.inference.data.samples import Cases
from algstat.inference.fits.loglinear import HierarchicalEstimate
from algstat.inference.fits.tables import is_sparse
from algstat.models.equations.binomials import NoInteraction
from algstat.models.families.hierarchical import HierarchicalFamily

PERMUTATIONS = 40, 200  # where many strata average out each other's errors, and where few do
FULL = 20  # with no expected count below this, a stratum's moments need no simulation
MAX_PERMUTED_CASES = 10**9 - 1  # numpy's limit for hypergeometric draws


def deviance(counts: np.ndarray, expected: np.ndarray) -> float:
    """2 Σ n log(n / m), for tables with one total. Each term is made non-negative first."""
    return float(2 * (rel_entr(counts, expected) - counts + expected).sum())


def independence(strata: np.ndarray) -> Outcome:
    """The likelihood ratio test that each matrix of counts, none of them empty, has rank 1.

    Empty rows and columns carry no degrees of freedom. In a sparse table the deviance is
    not chi-square; its law is then a chi-square with the mean and variance of the permutation law.
    """
    dfs = (strata.any(axis=2).sum(axis=1) - 1) * (strata.any(axis=1).sum(axis=1) - 1)
    strata, dfs, df = strata[dfs > 0], dfs[dfs > 0], int(dfs.sum())
    if not df:
        return untested("in each stratum, one side is constant")
    rows, columns = strata.sum(axis=2), strata.sum(axis=1)
    expected = rows[:, :, None] * (columns / rows.sum(axis=1, keepdims=True))[:, None, :]
    outcome = chi_square(deviance(strata, expected), df)
    positive = expected[expected > 0]
    bias = (1 / (6 * positive)).sum()  # Williams (1976)
    if not is_sparse(positive) and bias < 0.15 * np.sqrt(2 * df):
        return outcome
    least = np.where(expected > 0, expected, np.inf).min(axis=(1, 2))
    thin, full = (least < 5).sum(), least >= FULL
    note = remarks(thin and f"{thin} of {len(strata)} strata are sparse")
    if (strata % 1).any() or rows.sum(axis=1).max() > MAX_PERMUTED_CASES:
        return outcome._replace(note=note)
    mean, variance = _expanded_moments(rows[full], columns[full], dfs[full])
    if not full.all():
        simulated = _permutation_moments(
            *(side[~full].astype(np.int64) for side in (rows, columns))
        )
        mean, variance = mean + simulated[0], variance + simulated[1]
    scale = max(variance / (2 * mean), 1)  # never a lighter tail than a chi-square's
    p = float(chdtrc(max(mean / scale, 1), outcome.statistic / scale))
    return outcome._replace(p_value=p, note=remarks(note, "p from permutation moments"))


def _expanded_moments(
    rows: np.ndarray, columns: np.ndarray, dfs: np.ndarray
) -> tuple[float, float]:
    """The moments of the deviance given the margins, to order 1/n. Williams (1976)."""
    n = rows.sum(axis=1)
    a, b = (n * (1 / np.where(side > 0, side, np.inf)).sum(axis=1) - 1 for side in (rows, columns))
    means = dfs + a * b / (6 * n)
    return means.sum(), (2 * means**2 / dfs).sum()


def _permutation_moments(rows: np.ndarray, columns: np.ndarray) -> tuple[float, float]:
    """The mean and variance of the deviance over random tables with these margins."""
    rng = np.random.default_rng(0)
    margins, repeats = np.unique(np.hstack([rows, columns]), axis=0, return_counts=True)
    rows, columns = np.split(margins, [rows.shape[1]], axis=1)
    fewest, most = PERMUTATIONS
    draws = min(
        most, max(fewest * (repeats @ repeats) // repeats.sum(), most * fewest // len(margins))
    )
    left = np.repeat(columns.T[:, None], draws, axis=1)
    totals = rows.sum(axis=1)
    halves = xlogy(totals, totals) - xlogy(margins, margins).sum(axis=1) + np.zeros(left[0].shape)
    for row in rows.T[:-1]:
        needed, rest = row, left.sum(axis=0)
        for column in left:
            rest = rest - column
            drawn = rng.hypergeometric(column, rest, needed) if rest.any() else needed
            halves += xlogy(drawn, drawn)
            column -= drawn
            needed = needed - drawn
    halves += xlogy(left, left).sum(axis=0)
    # The variance includes that of the simulated mean.
    variance = halves.var(axis=0, ddof=1) @ (repeats + repeats**2 / draws)
    return max(2 * halves.mean(axis=0) @ repeats, 1e-9), 4 * variance


def rank_at_most(strata: np.ndarray, rank: int) -> Outcome:
    """The test that each matrix vanishes between its trailing singular vectors.

    Kleibergen and Paap (2006), Generalized reduced rank tests using the singular value
    decomposition. The variances are those of the fitted matrix, as in Pearson's test.
    """
    statistic, df, thin = 0.0, 0, 0
    for counts in strata:
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) <= rank:
            continue
        unit = np.sqrt(np.outer(counts.sum(axis=1), counts.sum(axis=0)))
        left, values, right = np.linalg.svd(counts / unit)
        expected = np.maximum((left[:, :rank] * values[:rank]) @ right[:rank] * unit, 0.5)
        contrasts = np.kron(left[:, rank:].T, right[rank:]) / unit.ravel()
        part = wald(contrasts @ counts.ravel(), contrasts * expected.ravel() @ contrasts.T)
        statistic, df, thin = statistic + part[0], df + part[1], thin + is_sparse(expected)
    if not df:
        return untested("too few rows or columns have cases")
    return chi_square(statistic, df, remarks(thin and f"{thin} of {len(strata)} strata are sparse"))


def binomial(counts: np.ndarray, move: np.ndarray) -> Outcome:
    """The likelihood ratio test of p^(u+) = p^(u−), whose fit is counts + t u for some t."""
    from scipy.optimize import brentq

    counts, move = counts[move != 0], move[move != 0]
    low, high = (-counts / move)[move > 0].max(), (-counts / move)[move < 0].min()
    if low == high:
        return untested("both sides are 0")

    def fitted(t: float) -> np.ndarray:
        return np.maximum(counts + t * move, 1e-300)

    def balance(t: float) -> float:
        return move @ np.log(fitted(t))

    ends = [low, high]
    root = (
        brentq(balance, *ends)
        if balance(low) < 0 < balance(high)
        else min(ends, key=lambda t: abs(balance(t)))
    )
    return chi_square(deviance(counts, fitted(root)), 1, "sparse" * is_sparse(fitted(root)))


def no_interaction(constraint: NoInteraction, sample: Cases) -> Outcome:
    """The likelihood ratio test of the hierarchical model that lacks just this interaction."""
    vertices = constraint.vertices
    states = dict(zip(vertices, sample.shape(vertices), strict=True))
    family = HierarchicalFamily([frozenset(vertices) - {v} for v in constraint.among], states)
    counts = sample.margin(vertices)
    margin = Cases.from_table({v: sample.levels[v] for v in vertices}, counts)
    estimate = HierarchicalEstimate(family, margin)
    expected, df = estimate.fitted(), counts.size - 1 - family.dimension()
    note = remarks(
        "sparse; df is nominal" * is_sparse(expected), "not converged" * (not estimate.converged)
    )
    return chi_square(deviance(counts, expected), df, note)
