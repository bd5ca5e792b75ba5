"""Varieties that are built layer by layer."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from algstat.algebra.ring import Ring
from algstat.algebra.varieties import Answer, Report, Route, Variety
from algstat.groebner import towers
from algstat.groebner.polys import Polys
from algstat.groebner.towers import Shear, Steps


class Tower(Variety):
    """The variety that `steps` build in the coordinates of `ring`.

    The inner coordinates stand in the given `order`, and leave out the shears at the end.
    """

    def __init__(self, ring: Ring, steps: Steps, order: Sequence[int]) -> None:
        self.ring, self.seed = ring, steps
        self._position = np.argsort(order)
        last = max(
            (k + 1 for k, step in enumerate(steps) if not isinstance(step, Shear)), default=0
        )
        self._inner, self._closing = towers.renumbered(steps[:last], self._position), steps[last:]

    @cached_property
    def grading(self) -> np.ndarray:
        return towers.grading(self._inner, len(self.ring))

    def inner_points(self, count: int, rng: np.random.Generator, p: int) -> np.ndarray:
        return towers.sample(self._inner, len(self.ring), count, rng, p)

    def points(self, count: int, rng: np.random.Generator, p: int) -> np.ndarray:
        return towers.sample(self.seed, len(self.ring), count, rng, p)

    def outer(self, polys: Polys, p: int) -> Polys:
        return towers.sheared(polys.over(polys.monomials[:, self._position]), self._closing, p)

    def routes(self, interpolation: Route, p: int, report: Report) -> list[Route]:
        return [partial(self._by_layers, p, report)]

    def certify(self, generators: Polys, p: int) -> Answer | None:
        return None

    def _by_layers(self, p: int, report: Report) -> Answer:
        answer = Answer(Polys.empty(len(self.ring)))
        for k, found in enumerate(towers.ideals(self._inner, len(self.ring), p)):
            answer = Answer(*found)
            report(found[0].size, partial(towers.sheared, found[0], self._inner[k + 1 :], p))
        return answer
