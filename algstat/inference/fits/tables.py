"""What the fits of discrete models share: a law as a product of tables, and its closed forms."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from algstat.inference.data.samples import Cases
from algstat.inference.fits.estimates import Estimate, Levels, Parameter, assignment
from algstat.models.factors import (
    MAX_CELLS,
    Factor,
    conditionals,
    draw,
    normalized,
    require_cells,
    sum_product,
)


class TableEstimate(Estimate):
    """A fitted law that is the product of `factors`, summed over any hidden vertices."""

    sample: Cases
    factors: list[Factor]

    def conditionals(self) -> list[Factor]:
        """The law of each vertex, on the last axis and up to scale, given some earlier ones."""
        return conditionals(self.factors)

    @cached_property
    def _law(self) -> np.ndarray:
        vertices = self.sample.vertices
        require_cells(vertices, self.sample.cells(vertices))
        return sum_product(self.factors, vertices)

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
        codes = draw(self.conditionals(), n, rng)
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
