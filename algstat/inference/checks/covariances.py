"""Tests of the constraints of Gaussian models."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import fdtrc

from algstat.inference.checks.outcomes import Outcome, chi_square, untested
from algstat.inference.data.samples import Covariance
from algstat.models.linear.half_treks import Column, Solution
from algstat.models.linear.identifiability import HalfTrekEquation

STEP = 1e-30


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


def half_trek(sample: Covariance, equation: HalfTrekEquation) -> Outcome:
    """The Wald test of the polynomial, with the variance of a Wishart matrix."""

    def value(sigma: Callable[[str, str], Any]) -> Any:
        solution = Solution(equation.treks, sigma, _determinant, _rescaled)
        return solution.equation(equation.other, equation.vertex)

    vertices, used = equation.vertices, dict[tuple[int, int], int]()
    at, matrix = {v: i for i, v in enumerate(vertices)}, sample.block(vertices, vertices)

    def entry(u: str, v: str) -> float:
        used.setdefault((min(at[u], at[v]), max(at[u], at[v])), len(used))
        return matrix[at[u], at[v]]

    # An imaginary step gives a derivative with no cancellation (Squire and Trapp 1998).
    def nudged(u: str, v: str) -> np.ndarray:
        own = np.arange(len(used)) == used[min(at[u], at[v]), max(at[u], at[v])]
        return matrix[at[u], at[v]] + 1j * STEP * own

    estimate, slopes = value(entry), np.zeros_like(matrix)
    slopes[tuple(np.transpose(list(used)))] = value(nudged).imag / STEP
    turned = (slopes + slopes.T) / 2 @ matrix
    variance = 2 / (sample.n - 1) * (turned * turned.T).sum()
    if variance < 1e-28:
        return untested("its instruments say nothing in these data")
    return chi_square(estimate**2 / variance, 1)


def _determinant(rows: list[list[Any]]) -> Any:
    return np.linalg.det(np.moveaxis(np.array(rows), (0, 1), (-2, -1))) if rows else 1.0


def _rescaled(column: Column) -> Column:
    """Divided by a constant, which changes no statistic and keeps high degrees within range."""
    size = max(np.abs(np.real(x)).max() for x in column.values()) or 1
    return {v: x / size for v, x in column.items()}
