"""Tests of the constraints of Gaussian models."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy.special import fdtrc

from algstat.inference.outcomes import Outcome, chi_square, untested, wald
from algstat.inference.samples import Covariance
from algstat.jobs import checkpoint
from algstat.models.constraints import Constraint

STEP = Fraction(1, 2**30)  # of a difference quotient, which is taken in exact arithmetic


def _canonical_correlations(
    sample: Covariance, a: Sequence[str], b: Sequence[str], given: Sequence[str]
) -> np.ndarray:
    """The canonical correlations of a and b given the rest, largest first."""
    vertices = [*given, *a, *b]
    factor = np.linalg.cholesky(sample.block(vertices, vertices))[
        len(given) + len(a) :, len(given) :
    ]
    basis = np.linalg.qr(factor.T)[0]
    return np.linalg.svd(basis[: len(a)], compute_uv=False)


def independence(
    sample: Covariance, a: Sequence[str], b: Sequence[str], given: Sequence[str]
) -> Outcome:
    """The deviance, with Rao's F law for Wilks' Λ: exact if a side has at most two vertices.

    Anderson (2003), An Introduction to Multivariate Statistical Analysis, section 8.5.
    """
    log_wilks = np.log1p(-(_canonical_correlations(sample, a, b, given) ** 2)).sum()
    p, q = len(a), len(b)
    power = np.sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) if p * q > 2 else 1.0
    residual = (sample.n - 1 - len(given) - (p + q + 1) / 2) * power - p * q / 2 + 1
    ratio = np.expm1(-log_wilks / power) * residual / (p * q)
    outcome = chi_square(-sample.n * log_wilks, p * q)
    return outcome._replace(p_value=float(fdtrc(p * q, residual, abs(ratio))))


def rank_at_most(
    sample: Covariance, rows: Sequence[str], columns: Sequence[str], rank: int
) -> Outcome:
    """Bartlett's (1947) test that the trailing canonical correlations vanish.

    Each vertex on both sides accounts for one unit of rank, and is partialled out.
    """
    shared = [v for v in rows if v in columns]
    a, b = ([v for v in side if v not in shared] for side in (rows, columns))
    rank -= len(shared)
    if not rank:
        return independence(sample, a, b, shared)
    correlations = _canonical_correlations(sample, a, b, shared)
    cases = sample.n - 1 - len(shared) - (len(a) + len(b) + 1) / 2
    statistic = -cases * np.log1p(-(correlations[rank:] ** 2)).sum()
    # Sampling error alone gives the last correlation that stays about this size.
    noise = (np.sqrt(len(a) - rank + 1) + np.sqrt(len(b) - rank + 1)) / np.sqrt(cases)
    note = "the rank may be lower still: p is conservative" * bool(correlations[rank - 1] < noise)
    return chi_square(statistic, (len(a) - rank) * (len(b) - rank), note)


def polynomials(sample: Covariance, constraint: Constraint) -> Outcome:
    """The Wald test of any equations, with the covariances of a Wishart matrix.

    Drton, Massam and Olkin (2008), Moments of minors of Wishart matrices.
    """
    sigma = sample.block(constraint.vertices, constraint.vertices)
    point = np.frompyfunc(lambda x: round(x / STEP) * STEP, 1, 1)(sigma)
    values = np.array(constraint.evaluate(point))
    slopes = np.zeros((len(values), *sigma.shape), object)
    for i, j in zip(*np.triu_indices(len(sigma)), strict=True):
        checkpoint()
        moved = point.copy()
        moved[i, j] = moved[j, i] = point[i, j] + STEP
        slope = (np.array(constraint.evaluate(moved)) - values) / STEP
        slopes[:, i, j] = slopes[:, j, i] = slope if i == j else slope / 2
    size = np.array([abs(slope).max() or 1 for slope in slopes])
    turned = (slopes / size[:, None, None]).astype(float) @ sigma
    covariance = 2 / (sample.n - 1) * np.einsum("kij,lji->kl", turned, turned)
    statistic, df = wald((values / size).astype(float), covariance)
    return chi_square(statistic, df) if df else untested("its gradient vanishes at the data")
