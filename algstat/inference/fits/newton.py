"""Climbing a likelihood: Newton's method inside a barrier, from several starts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dposv

from algstat.jobs import checkpoint

MAX_STEPS = 150  # for each weight of the barrier
TOLERANCE = 1e-9  # on the log-likelihood
SLACK_KEPT = 0.3  # the share of its distance from the boundary that a step must leave
LEAST_CURVATURE = 0.05  # relative to the information
STEP_LENGTHS = [0.5**k for k in range(40)]
SAME_HEIGHT = 1e-5  # summits closer than this are one maximum
HOPELESS = 20  # a gap in the log-likelihood


class Objective(Protocol):
    """A log-likelihood plus `barrier` times a term that falls to −∞ at the model's boundary."""

    def value(self, point: np.ndarray, barrier: float) -> tuple[float, Any]:
        """The value, −∞ outside the model; and numbers that are positive inside it."""

    def derivatives(
        self, point: np.ndarray, barrier: float, previous: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The gradient, minus the Hessian, and the information, which is positive definite.

        The two matrices weigh the barrier by `previous`: just after the weight has dropped, that
        makes the step follow the central path instead of running into the boundary.
        """


@dataclass(frozen=True)
class Summit:
    point: Any
    loglik: float
    converged: bool


def climb(
    objective: Objective,
    point: np.ndarray,
    barriers: Iterable[float],
    n: float,
    rival: float = -np.inf,
) -> Summit:
    """A local maximum of a likelihood of `n` cases, as the weight of the barrier goes down.

    A climb that still creeps after `MAX_STEPS`, far below the height `rival`, is given up.

    Nocedal and Wright (2006), Numerical Optimization, chapter 19.
    """
    tolerance = max(TOLERANCE, 1e-14 * n)
    previous, gain = None, np.inf
    for barrier in barriers:
        height, slacks = objective.value(point, barrier)
        for _ in range(MAX_STEPS):
            checkpoint()
            gradient, *curvatures = objective.derivatives(point, barrier, previous or barrier)
            try:
                step = _newton_step(gradient, *curvatures)
            except np.linalg.LinAlgError:  # the parameters have run off to infinity
                return Summit(point, objective.value(point, 0.0)[0], False)
            gain, settled = gradient @ step, previous in (None, barrier)
            if settled and gain < max(tolerance, barrier / 10):
                break
            # A point that lands too near a curved boundary can then only creep along it.
            least = slacks * SLACK_KEPT * (barrier / previous if previous else 1)
            previous = barrier
            for length in STEP_LENGTHS:
                higher, left = objective.value(point + length * step, barrier)
                if higher > height + 1e-4 * length * gain and (left >= least).all():
                    point, height, slacks = point + length * step, higher, left
                    break
            else:
                if settled:
                    break
        else:
            if objective.value(point, 0.0)[0] < rival - HOPELESS:
                break
        previous = barrier
    return Summit(point, objective.value(point, 0.0)[0], gain < 1000 * tolerance)


def _newton_step(gradient: np.ndarray, hessian: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Where the objective is not concave, each curvature is replaced by its absolute value."""
    for share in 0, 0.2:  # a little of the information often spares the eigenvalues
        _, step, failed = dposv(hessian + share * information if share else hessian, gradient)
        if not failed:
            return step
    # The ridge lifts what rounding has left singular.
    metric = information + np.diag(1e-13 * len(step) * information.diagonal() + 1e-30)
    curvatures, directions = eigh(hessian, metric, check_finite=False)
    return directions @ (gradient @ directions / np.maximum(abs(curvatures), LEAST_CURVATURE))


def highest(attempt: Callable[[int, float], Summit], least: int, most: int) -> Summit:
    """The best of `least` attempts if they all agree, and otherwise of `most`.

    Each attempt is given its number and the best height so far.
    """
    summits: list[Summit] = []
    top = -np.inf
    for k in range(most):
        summits.append(attempt(k, top))
        top = max(top, summits[-1].loglik)
        agree = all(top - summit.loglik <= SAME_HEIGHT + 1e-13 * abs(top) for summit in summits)
        if k + 1 == least and agree and any(summit.converged for summit in summits):
            break
    tied = [summit for summit in summits if summit.loglik >= top - SAME_HEIGHT / 10]
    return next((summit for summit in tied if summit.converged), tied[0])
