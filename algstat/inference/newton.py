"""Climbing a likelihood: Newton's method inside a barrier, from several starts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.linalg.lapack import dposv

from algstat.jobs import checkpoint

MAX_STEPS = 300  # for each weight of the barrier
TOLERANCE = 1e-9  # on the log-likelihood
SAME_HEIGHT = 1e-5  # summits closer than this are one maximum


class Objective(Protocol):
    """A log-likelihood plus `barrier` times a term that falls to −∞ at the model's boundary."""

    def value(self, point: np.ndarray, barrier: float) -> float:
        """−∞ outside the model."""

    def derivatives(
        self, point: np.ndarray, barrier: float, previous: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The gradient, minus the Hessian, and a positive definite stand-in for the latter.

        The two matrices weigh the barrier by `previous`: just after the weight has dropped, that
        makes the step follow the central path instead of running into the boundary.
        """


@dataclass(frozen=True)
class Summit:
    point: Any
    loglik: float
    converged: bool


def climb(objective: Objective, point: np.ndarray, barriers: Iterable[float], n: float) -> Summit:
    """A local maximum of a likelihood of `n` cases, as the weight of the barrier goes down.

    Nocedal and Wright (2006), Numerical Optimization, chapter 19.
    """
    tolerance = max(TOLERANCE, 1e-14 * n)
    previous, gain = None, np.inf
    for barrier in barriers:
        height = objective.value(point, barrier)
        for _ in range(MAX_STEPS):
            checkpoint()
            gradient, *curvatures = objective.derivatives(point, barrier, previous or barrier)
            step = _newton_step(gradient, curvatures)
            gain, settled, previous = gradient @ step, previous in (None, barrier), barrier
            if settled and gain < max(tolerance, barrier / 10):
                break
            length = 1.0
            while length > 1e-12:
                higher = objective.value(point + length * step, barrier)
                if higher > height + 1e-4 * length * gain:
                    point, height = point + length * step, higher
                    break
                length /= 2
            else:
                if settled:
                    break
    return Summit(point, objective.value(point, 0.0), gain < 1000 * tolerance)


def _newton_step(gradient: np.ndarray, curvatures: list[np.ndarray]) -> np.ndarray:
    for curvature in curvatures:
        _, step, failed = dposv(curvature, gradient)
        if not failed:
            return step
    # Rounding has left the stand-in singular.
    scale = 1 / np.sqrt(np.maximum(curvature.diagonal(), 1e-300))
    ridged = curvature * np.outer(scale, scale) + 1e-12 * len(scale) * np.eye(len(scale))
    return scale * np.linalg.solve(ridged, scale * gradient)


def highest(attempt: Callable[[int], Summit], least: int, most: int) -> Summit:
    """The best of `least` attempts if they all agree, and otherwise of `most`."""
    summits = [attempt(i) for i in range(least)]
    heights = [summit.loglik for summit in summits]
    if max(heights) - min(heights) > SAME_HEIGHT + 1e-13 * abs(max(heights)):
        summits += [attempt(i) for i in range(least, most)]
    top = max(summit.loglik for summit in summits)
    tied = [summit for summit in summits if summit.loglik >= top - SAME_HEIGHT / 10]
    return next((summit for summit in tied if summit.converged), tied[0])
