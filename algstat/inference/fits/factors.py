"""Laws that are products of small tables: margins and samples with no need of the whole table."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from algstat.inference.data.samples import MAX_CELLS, Cases, require_small
from algstat.inference.fits.estimates import Estimate, Levels, Parameter, assignment


class Factor(NamedTuple):
    """A table with one axis for each vertex of `scope`."""

    scope: tuple[str, ...]
    table: np.ndarray

    def over(self, scope: Sequence[str]) -> np.ndarray:
        """The table, arranged to broadcast against one with the axes `scope`."""
        size = dict(zip(self.scope, self.table.shape, strict=True))
        axes = [self.scope.index(v) for v in scope if v in size]
        return self.table.transpose(axes).reshape([size.get(v, 1) for v in scope])


def _sizes(factors: Iterable[Factor]) -> dict[str, int]:
    return {v: k for f in factors for v, k in zip(f.scope, f.table.shape, strict=True)}


def multiply(factors: Sequence[Factor], scope: Sequence[str]) -> np.ndarray:
    require_small(scope, math.prod(_sizes(factors).values()))
    return math.prod((f.over(scope) for f in factors), start=np.ones([1] * len(scope)))


def elimination_order(factors: Sequence[Factor]) -> list[str]:
    """Each vertex in turn is the one whose summing out leaves the smallest table."""
    size, order = _sizes(factors), []
    near = {v: {u for f in factors if v in f.scope for u in f.scope} for v in size}
    while near:
        v = min(near, key=lambda v: math.prod(size[u] for u in near[v]))
        order.append(v)
        joined = near.pop(v) - {v}
        for u in joined:
            near[u] = (near[u] | joined) - {v}
    return order


def eliminate(factors: Sequence[Factor], order: Iterable[str]) -> tuple[list[Factor], list[Factor]]:
    """What is left after summing out `order`, and the products summed, each on its last axis.

    Koller and Friedman (2009), Probabilistic Graphical Models, chapter 9.
    """
    left, summed = list(factors), []
    for v in order:
        touching = [f for f in left if v in f.scope]
        rest = tuple(u for u in _sizes(touching) if u != v)
        summed.append(Factor((*rest, v), multiply(touching, (*rest, v))))
        left = [f for f in left if v not in f.scope] + [Factor(rest, summed[-1].table.sum(-1))]
    return left, summed


def margin(factors: Sequence[Factor], scope: Sequence[str], order: Sequence[str]) -> np.ndarray:
    return multiply(eliminate(factors, (v for v in order if v not in scope))[0], scope)


def normalized(table: np.ndarray) -> np.ndarray:
    """Scaled to sum to 1 along the last axis; uniform where it is all 0."""
    totals = table.sum(-1, keepdims=True)
    return np.divide(table, totals, out=np.full(table.shape, 1 / table.shape[-1]), where=totals > 0)


class TableEstimate(Estimate):
    """A fitted law that is the product of `factors`, summed over any hidden vertices."""

    sample: Cases
    factors: list[Factor]

    def conditionals(self) -> list[Factor]:
        """The law of each vertex, on the last axis and up to scale, given some earlier ones."""
        return eliminate(self.factors, elimination_order(self.factors))[1][::-1]

    @cached_property
    def _law(self) -> np.ndarray:
        vertices = self.sample.vertices
        require_small(vertices, self.sample.cells(vertices))
        return margin(self.factors, vertices, elimination_order(self.factors))

    def fitted(self) -> np.ndarray:
        return self.sample.n * self._law

    def irregularities(self, dimension: int) -> Iterator[str]:
        cells, n = self.sample.cells(self.sample.vertices), self.sample.n
        if cells > n:
            yield f"the table is sparse ({n:g} cases in {cells:,} cells)"
        elif cells <= MAX_CELLS:
            expected = self.fitted()
            if (empty := (expected < 1e-4).sum()) > 0:
                yield f"the estimate is on the boundary ({empty} of {cells} fitted counts are 0)"
            elif is_sparse(expected):
                few = (expected < 5).sum()
                yield f"the table is sparse ({few} of {cells} fitted counts are below 5)"

    def resample(self, rng: np.random.Generator) -> Cases:
        levels, n = self.sample.levels, round(self.sample.n)
        if self.sample.cells(levels) <= min(16 * n, MAX_CELLS):
            law = self._law.clip(0)
            counts = rng.multinomial(n, law.ravel() / law.sum())
            return Cases.from_table(levels, counts.reshape(law.shape))
        codes: dict[str, np.ndarray] = {}
        for (*given, v), table in self.conditionals():
            bounds = normalized(table).cumsum(-1)[..., :-1][tuple(codes[u] for u in given)]
            codes[v] = (rng.random((n, 1)) >= bounds).sum(axis=1)
        return Cases(levels, {v: codes[v] for v in levels}, None, n)


def is_sparse(expected: np.ndarray) -> bool:
    """The rule of Cochran (1954): no expected count below 1, and at most a fifth below 5."""
    return bool(expected.min() < 1 or (expected < 5).mean() > 0.2)


class Conditional:
    """The closed-form estimate of p(vertex | parents), the vertex being last in `scope`."""

    converged = True

    def __init__(self, scope: tuple[str, ...], sample: Cases) -> None:
        self.levels, self.counts = sample.levels, sample.margin(scope)
        self.factor = Factor(scope, normalized(self.counts))
        filled = self.counts > 0
        self.loglik = float(self.counts[filled] @ np.log(self.factor.table[filled]))

    def parameters(self) -> Iterator[Parameter]:
        seen = np.repeat(self.counts.sum(-1).ravel() > 0, self.counts.shape[-1] - 1)
        names = table_names(self.levels, self.factor.scope)
        return zip(names, self.factor.table[..., :-1].ravel(), seen, strict=True)


def conditional_name(letter: str, levels: Levels, head: Mapping, tail: Mapping) -> str:
    condition = f" | {assignment(levels, tail)}" if tail else ""
    return f"{letter}({assignment(levels, head)}{condition})"


def table_names(levels: Levels, scope: tuple[str, ...]) -> Iterator[str]:
    """The free entries of p(vertex | parents) in table order: all but the vertex's last state."""
    *parents, v = scope
    for *given, state in np.ndindex(*(len(levels[u]) - (u == v) for u in scope)):
        yield conditional_name("p", levels, {v: state}, dict(zip(parents, given, strict=True)))
