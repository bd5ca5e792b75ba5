"""Gaussian Bayesian networks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from algstat.algebra.stages import Stage
from algstat.graphs.undirected import cliques, moralize, skeleton
from algstat.ideals.rings import CovarianceRing
from algstat.models.families.gaussian import GaussianFamily

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal
    from algstat.algebra.layered import Tower


class GaussianDagFamily(GaussianFamily):
    """The model of a DAG: each vertex is a regression on its parents."""

    def stages(self) -> list[Stage]:
        order, parents, ring = self.graph.topological_order(), self.graph.parents_of, self.ring
        return [
            regression_stage(ring, v, parents[v], order[:i])
            for i, v in enumerate(order)
            if len(parents[v]) < i
        ]

    def vanishing_ideal(self, max_degree: int | None = None) -> "Ideal":
        from algstat.algebra.implicitization import ideal_of

        return ideal_of(self._tower(), max_degree)

    def _tower(self) -> "Tower":
        """A vertex adds the covariances s_uv = Σ_w λ_w s_uw, over its parents w, with earlier u."""
        from algstat.algebra.layered import Tower
        from algstat.groebner.towers import Layer

        g, ring = self.graph, self.ring
        order = [g.position[v] for v in g.topological_order()]
        index = np.zeros((len(order),) * 2, np.int64)
        index[np.triu_indices(len(order))] = range(len(ring))
        index = np.maximum(index, index.T)
        layers, regressors = [], []
        for k, v in enumerate(order):
            parents = [g.position[w] for w in g.parents_of[g.vertices[v]]]
            if len(parents) < k:
                terms = [
                    (index[u, v], j, index[u, w]) for u in order[:k] for j, w in enumerate(parents)
                ]
                regressors.append(parents)
                layers.append(Layer(index[order[:k], v], np.array(terms, np.int64).reshape(-1, 3)))
        # Column by column is best; whether down or up varies from graph to graph.
        columns = [index[order[: k + 1], v] for k, v in enumerate(order)]
        orders = [np.concatenate([column[::way] for column in columns]) for way in (1, -1)]
        tower = Tower(ring, tuple(layers), orders, lambda k: ring.minor(*[regressors[k]] * 2))
        tower.top_degree = 2 if self._is_quadratic() else None
        return tower

    def _is_quadratic(self) -> bool:
        """Whether this is a polytree or has the model of a block graph.

        Their ideals are generated in degree 2: Sullivant (2008), Algebraic geometry of Gaussian
        Bayesian networks; Misra and Sullivant (2021), Gaussian graphical models with toric
        vanishing ideals.
        """
        lines = skeleton(self.graph)
        blocks = set(
            map(frozenset, nx.biconnected_components(nx.Graph(map(tuple, lines.undirected))))
        )
        if all(len(block) == 2 for block in blocks):
            return True
        return moralize(self.graph) == lines and blocks <= set(cliques(lines))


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
