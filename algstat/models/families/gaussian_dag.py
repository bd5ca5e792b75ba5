"""Gaussian Bayesian networks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from algstat.algebra.stages import Stage
from algstat.graphs.colliders import essential_graph
from algstat.graphs.graph import Graph
from algstat.graphs.undirected import cliques, moralize, skeleton
from algstat.ideals.rings import CovarianceRing
from algstat.models.families.gaussian import GaussianFamily

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal
    from algstat.algebra.layered import Plan


class GaussianDagFamily(GaussianFamily):
    """The model of a DAG: each vertex is a regression on its parents."""

    def vanishing_ideal(self, max_degree: int | None = None) -> "Ideal":
        from algstat.algebra.implicitization import ideal_of
        from algstat.algebra.layered import Tower

        # The last layer costs the most, and mostly less the fewer parents it has. Where that
        # fails, the opposite choices often succeed.
        tower = Tower(self.ring, [self._plan(1), self._plan(-1)])
        tower.top_degree = 2 if self._is_quadratic() else None
        return ideal_of(tower, max_degree)

    def _plan(self, way: int) -> "Plan":
        """A vertex adds the covariances s_uv = Σ_w λ_w s_uw, over its parents w, with earlier u."""
        from algstat.algebra.layered import Plan
        from algstat.groebner.towers import Layer

        position, ring = self.graph.position, self.ring
        index = np.zeros((len(position),) * 2, np.int64)
        index[np.triu_indices(len(position))] = range(len(ring))
        index = np.maximum(index, index.T)
        earlier: list[int] = []
        layers, regressors, columns = [], [], []
        for vertex, parents in _equivalent_dag(self.graph, way).items():
            v, pa = position[vertex], sorted(position[w] for w in parents)
            if len(pa) < len(earlier):
                terms = [(index[u, v], j, index[u, w]) for u in earlier for j, w in enumerate(pa)]
                layers.append(Layer(index[earlier, v], np.array(terms, np.int64).reshape(-1, 3)))
                regressors.append(pa)
            earlier.append(v)
            columns.append(index[earlier, v][::way])
        return Plan(
            tuple(layers), np.concatenate(columns), lambda k: ring.minor(*[regressors[k]] * 2)
        )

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


def _equivalent_dag(g: Graph, way: int) -> dict[str, set[str]]:
    """The parents in a Markov equivalent DAG, in an order built from its end (Dor and Tarsi).

    The last vertex is one joined to all others, which adds no equation; or else one with the fewest
    parents if `way` is 1, and the most if it is -1.
    """
    essential = essential_graph(g)
    left, peeled = {v: set(g.adjacent(v)) for v in reversed(g.topological_order())}, []

    def may_be_last(v: str) -> bool:
        lines = left[v].intersection(essential.neighbours_of[v])
        childless = left[v].isdisjoint(essential.children_of[v])
        return childless and all(left[v] - {u} <= left[u] for u in lines)

    while left:
        last = min(
            filter(may_be_last, left),
            key=lambda v: (len(left[v]) < len(left) - 1, way * len(left[v])),
        )
        peeled.append((last, left.pop(last)))
        for u in peeled[-1][1]:
            left[u].remove(last)
    return dict(reversed(peeled))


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
