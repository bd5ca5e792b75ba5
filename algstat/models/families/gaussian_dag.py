"""Gaussian Bayesian networks."""

from collections.abc import Sequence

from algstat.algebra.stages import Stage
from algstat.ideals.rings import CovarianceRing
from algstat.models.constraints import Constraints, Independence
from algstat.models.families.gaussian import GaussianFamily
from algstat.models.independences import independences


class GaussianDagFamily(GaussianFamily):
    """The model of a DAG: each vertex is a regression on its parents."""

    def constraints(self) -> Constraints:
        statements = independences(self.graph)
        return Constraints((Independence(s, self.space) for s in statements), complete=True)

    def stages(self) -> list[Stage]:
        order, parents, ring = self.graph.topological_order(), self.graph.parents_of, self.ring
        return [
            regression_stage(ring, v, parents[v], order[:i])
            for i, v in enumerate(order)
            if len(parents[v]) < i
        ]


def regression_stage(
    ring: CovarianceRing, v: str, parents: Sequence[str], earlier: Sequence[str]
) -> Stage:
    """From the prime ideal of the `earlier` vertices to the one with a sink v.

    Where Σ[pa, pa] is invertible, the minors solve for the covariances of v with its non-parents,
    so the ideal stays prime. Roozbehani and Polyanskiy (2014), Algebraic methods of classifying
    directed graphical models; Boege, Kubjas, Misra and Solus (2024), Colored Gaussian DAG models.
    """
    minors = ring.sigma([*parents, v], earlier).minors(len(parents) + 1)
    return Stage(tuple(minors), (ring.sigma(parents, parents).det(),) if parents else ())
