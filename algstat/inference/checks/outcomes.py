"""What the test of one constraint returns."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

RANK_TOLERANCE = 1e-9  # on the eigenvalues of a correlation matrix


class Outcome(NamedTuple):
    """With no degrees of freedom, nothing was tested."""

    statistic: float
    df: int
    p_value: float
    note: str = ""
    partial: bool = False  # only a consequence of the constraint was tested


def untested(reason: str) -> Outcome:
    return Outcome(0.0, 0, 1.0, f"nothing to test: {reason}")


def chi_square(statistic: float, df: int, note: str = "") -> Outcome:
    statistic = float(statistic) if statistic > 1e-9 else 0.0
    return Outcome(statistic, int(df), float(chdtrc(df, statistic)), note)


def wald(values: np.ndarray, covariance: np.ndarray) -> tuple[float, int]:
    """The statistic and the degrees of freedom for "all are zero", with a generalized inverse.

    Andrews (1987), Asymptotic results for generalized Wald tests.
    """
    spread = np.sqrt(covariance.diagonal())
    kept = spread > RANK_TOLERANCE * spread.max(initial=0)
    correlations = covariance[kept][:, kept] / np.outer(spread[kept], spread[kept])
    variances, directions = np.linalg.eigh(correlations)
    real = variances > RANK_TOLERANCE
    components = (values[kept] / spread[kept]) @ directions[:, real]
    return float((components**2 / variances[real]).sum()), int(real.sum())


def remarks(*parts: object) -> str:
    """The parts that are not empty or false, as one note."""
    return "; ".join(str(part) for part in parts if part)
