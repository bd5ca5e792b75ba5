"""Bayesian networks of discrete variables."""

from typing import TYPE_CHECKING

import numpy as np

from algstat.graphs.undirected import moralize, skeleton
from algstat.models.constraints import Constraints, Independence
from algstat.models.equations.independences import independences
from algstat.models.families.hierarchical import UndirectedTableFamily
from algstat.models.families.networks import NetworkFamily

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal
    from algstat.algebra.layered import Tower


class DiscreteDagFamily(NetworkFamily):
    """The tables that factorize along a DAG with no latent vertex."""

    def dimension(self) -> int:
        return sum(map(self.free_parameters, self.graph.vertices))

    def constraints(self) -> Constraints:
        statements = independences(self.graph)
        return Constraints((Independence(s, self.space) for s in statements), complete=True)

    def vanishing_ideal(self, max_degree: int | None = None) -> "Ideal":
        from algstat.algebra.implicitization import ideal_of

        lines = skeleton(self.graph)
        if moralize(self.graph) == lines:  # a decomposable model, whose quadrics are known
            return UndirectedTableFamily(lines, self.states).vanishing_ideal(max_degree)
        return ideal_of(self._tower(), max_degree)

    def _tower(self) -> "Tower":
        """A vertex adds the margins p(earlier, x_v) = θ(x_v | x_pa) p(earlier).

        Until a vertex is needed as a parent, its last state stands for the sum over its states,
        as in Garcia, Stillman and Sturmfels (2005), Algebraic geometry of Bayesian networks.
        """
        from algstat.algebra.layered import Plan, Tower
        from algstat.groebner.towers import Layer, Shear

        g, ring = self.graph, self.ring
        order = g.topological_order()
        cells = np.arange(len(ring)).reshape(self.space.sizes)
        cells = cells.transpose([g.position[v] for v in order])

        def unsummed(v: str) -> Shear:
            return Shear.along(cells, order.index(v))

        steps: list[Layer | Shear] = []
        summed = list(order)
        for k, v in enumerate(order):
            parents = g.parents_of[v]
            if len(parents) < k:
                steps += [unsummed(u) for u in summed if u in parents]
                summed = [u for u in summed if u not in parents]
                margin = cells.reshape(*cells.shape[: k + 1], -1)[..., -1]
                margin = np.moveaxis(margin, [order.index(u) for u in parents], range(len(parents)))
                # One parameter at a time: together, their products would swell the basis.
                for row in np.ndindex(margin.shape[: len(parents)]):
                    *states, old = margin[row].reshape(-1, self.sizes[v]).T
                    steps += [Layer(new, np.column_stack((new, 0 * new, old))) for new in states]
        return Tower(ring, [Plan(tuple(steps), cells.T.ravel())], tuple(map(unsummed, summed)))
