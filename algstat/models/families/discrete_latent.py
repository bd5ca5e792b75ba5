"""Bayesian networks with finite hidden variables: naive Bayes, hidden Markov models, and kin."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from flint import nmod_mat

from algstat.algebra.stages import Stage
from algstat.graphs.districts import districts_within
from algstat.graphs.mdags import latent_projection
from algstat.graphs.separation import is_separated
from algstat.models.constraints import Constraints, Independence, RankConstraint
from algstat.models.equations.independences import independences, splits
from algstat.models.factors import Factor, derivatives
from algstat.models.families.base import PRIME
from algstat.models.families.nested import NestedFamily
from algstat.models.families.networks import NetworkFamily

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal

MAX_SEARCHED_VERTICES = 12  # in larger graphs, only single latents are tried as cuts
TRIAL = ""  # the axis of the random trials; no vertex has this name


class FiniteLatentFamily(NetworkFamily):
    """The margins, on the observed vertices, of the tables that factorize along a DAG."""

    def dimension(self) -> int:
        """The rank of the Jacobian, which can be less than the number of parameters.

        The table determines the kernel of each set of vertices that latents tie together (Tian
        and Pearl 2002, On the testable implications of causal models with hidden variables), so
        the rank is a sum over these sets.
        """
        g = self.graph
        ties = [edge for edge in g.directed if edge[0] in g.latent]
        parts = districts_within(g.replace(bidirected=ties), g.vertices)
        return sum(self._kernel_rank(g.ordered(part)) for part in parts)

    def _kernel_rank(self, part: Sequence[str]) -> int:
        """The rank for random product forms in the kernel, at a random point modulo a prime."""
        count = sum(map(self.free_parameters, part))
        if len(part) == 1:
            return count
        rng = random.Random(count)

        def draw(size: int) -> list[int]:
            return [rng.randrange(PRIME) for _ in range(size)]

        def conditional(v: str, row: Sequence[int]) -> list[int]:
            head = draw(self.sizes[v] - 1)
            return [*head, 1 - sum(head)]

        g = self.graph
        seen = g.ordered(g.parents(part).union(part) - g.latent)
        trials = min(count, math.prod(self.sizes[v] for v in seen))
        forms = [
            Factor((TRIAL, v), np.array([draw(self.sizes[v]) for _ in range(trials)], object))
            for v in seen
        ]
        slopes = derivatives(self.factors(conditional, part) + forms, [TRIAL], PRIME)
        free = [(d[..., :-1] - d[..., -1:]).reshape(trials, -1) for d in slopes[: len(part)]]
        return nmod_mat(np.hstack(free).tolist(), PRIME).rank()

    def stages(self) -> list[Stage] | None:
        """Those of the nested model, which holds this one, if it has no greater dimension."""
        nested = NestedFamily(latent_projection(self.graph), self.states, "nested")
        return nested.stages() if nested.dimension() == self.dimension() else None

    def vanishing_ideal(self, max_degree: int | None = None) -> "Ideal":
        """From a map with the same image, whose products of free parameters show the grading.

        A table need not sum to 1 if its sums can be absorbed in a parent's table that need not.
        """
        from algstat.algebra.implicitization import implicitize

        g, free = self.graph, set[str]()
        for v in g.topological_order():
            parents = g.parents(v)
            if not parents or any(parents <= g.parents(u) | {u} for u in parents & free):
                free.add(v)
        return implicitize(self.product_map(free), stages=self.stages(), max_degree=max_degree)

    def constraints(self) -> Constraints:
        statements = independences(latent_projection(self.graph))
        found = [Independence(s, self.space) for s in statements]
        return Constraints([*found, *self._flattenings()], complete=False)

    def _flattenings(self) -> list[RankConstraint]:
        """If H and C separate A from B, each slice p(A; B, c) has rank at most the states of H.

        Allman and Rhodes (2008), Phylogenetic ideals and varieties for the general Markov model.
        """
        found: dict[tuple, RankConstraint] = {}
        for hidden, given in self._cuts():
            rank = math.prod(self.sizes[h] for h in hidden)
            for a, b in splits(self.graph, given.union(hidden)):
                smaller = min(math.prod(self.sizes[v] for v in side) for side in (a, b))
                implied = [(a, b, given), (a | given, b, frozenset()), (a, b | given, frozenset())]
                known = [found.get((frozenset((x, y)), c)) for x, y, c in implied]
                bound = min((c.rank for c in known if c), default=smaller)
                if rank < min(bound, smaller) and not is_separated(self.graph, a, b, given):
                    found[frozenset((a, b)), given] = RankConstraint(a, b, rank, self.space, given)
        return list(found.values())

    def _cuts(self) -> Iterator[tuple[Sequence[str], frozenset[str]]]:
        """Some latents, and at most one observed vertex to go with them."""
        g = self.graph
        small, latent = len(g.vertices) <= MAX_SEARCHED_VERTICES, g.ordered(g.latent)
        for given in [(), *combinations(g.observed if small else (), 1)]:
            for size in range(1, len(latent) + 1 if small else 2):
                yield from ((hidden, frozenset(given)) for hidden in combinations(latent, size))
