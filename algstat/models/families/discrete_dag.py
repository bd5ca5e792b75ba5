"""Bayesian networks of discrete variables."""

from algstat.algebra.stages import Stage
from algstat.models.constraints import Constraints, Independence
from algstat.models.families.networks import NetworkFamily
from algstat.models.independences import independences


class DiscreteDagFamily(NetworkFamily):
    """The tables that factorize along a DAG with no latent vertex."""

    def dimension(self) -> int:
        return sum(map(self.free_parameters, self.graph.vertices))

    def constraints(self) -> Constraints:
        statements = independences(self.graph)
        return Constraints((Independence(s, self.space) for s in statements), complete=True)

    def stages(self) -> list[Stage]:
        """Each vertex's ordered Markov quadrics, over the margins of its parents.

        Where these margins are not zero, the quadrics say p(earlier, v) = p(earlier) p(v | pa),
        so the ideal stays prime. Garcia, Stillman and Sturmfels (2005), Algebraic geometry of
        Bayesian networks, Theorem 8.
        """
        stages = []
        for statement in independences(self.graph):
            quadrics = Independence(statement, self.space).polynomials
            margins = self.space.symbolic_margin(self.graph.ordered(statement.given))
            stages.append(Stage(quadrics, tuple(margins.flat)))
        return stages
