"""Where a model lives: tables or covariance matrices, whose ring is built only when asked for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from algstat.algebra.rationals import exact, fraction
from algstat.errors import AlgstatError
from algstat.ideals.rings import CovarianceRing, TableRing, covariance_ring, table_ring


def _exact(values: Any) -> np.ndarray:
    array = np.asarray(values, dtype=object)
    return np.array([fraction(exact(x)) for x in array.flat], dtype=object).reshape(array.shape)


@dataclass(frozen=True, init=False)
class TableSpace:
    """The tables with the given numbers of states, first vertex slowest."""

    vertices: tuple[str, ...]
    sizes: tuple[int, ...]

    def __init__(self, states: Mapping[str, int]) -> None:
        object.__setattr__(self, "vertices", tuple(states))
        object.__setattr__(self, "sizes", tuple(states.values()))

    @property
    def states(self) -> dict[str, int]:
        return dict(zip(self.vertices, self.sizes, strict=True))

    @cached_property
    def ring(self) -> TableRing:
        return table_ring(self.states)

    def shape(self, vertices: Sequence[str]) -> tuple[int, ...]:
        states = self.states
        return tuple(states[v] for v in vertices)

    def margin(self, values: Any, vertices: Sequence[str]) -> np.ndarray:
        """The exact margin on `vertices`, which are in the order of the table: an axis for each.

        `values` is the whole table or that margin, flat or with one axis a vertex.
        """
        table, shape = _exact(values), self.shape(vertices)
        if table.shape in (shape, (math.prod(shape),)):
            return table.reshape(shape)
        if table.shape not in (self.sizes, (math.prod(self.sizes),)):
            raise AlgstatError(
                f"expected the table of all {len(self.sizes)} vertices or its margin on "
                f"{', '.join(vertices)} of shape {shape}, got values of shape {table.shape}"
            )
        others = tuple(i for i, v in enumerate(self.vertices) if v not in vertices)
        return table.reshape(self.sizes).sum(axis=others, keepdims=True).reshape(shape)

    def symbolic_margin(self, vertices: Sequence[str]) -> np.ndarray:
        """The margin on `vertices` as an array of linear forms."""
        ring, shape = self.ring, self.shape(vertices)
        margin = np.empty(shape, dtype=object)
        for cell in product(*map(range, shape)):
            margin[cell] = ring.margin(dict(zip(vertices, cell, strict=True)))
        return margin


@dataclass(frozen=True)
class CovarianceSpace:
    """The symmetric matrices with a row for each of `vertices`."""

    vertices: tuple[str, ...]

    @cached_property
    def ring(self) -> CovarianceRing:
        return covariance_ring(self.vertices)

    def margin(self, values: Any, vertices: Sequence[str]) -> np.ndarray:
        """The exact covariance matrix of `vertices`, which are in the order of the whole matrix.

        `values` is the whole matrix or that block, square or as its upper triangle row by row.
        """
        values = np.asarray(values, dtype=object)
        for labels in (tuple(vertices), self.vertices):
            n = len(labels)
            if values.shape == (n, n):
                matrix = values
            elif values.shape == (n * (n + 1) // 2,):
                matrix = np.empty((n, n), dtype=object)
                matrix[np.triu_indices(n)] = values
            else:
                continue
            kept = [labels.index(v) for v in vertices]
            block = matrix[np.ix_(kept, kept)]
            return _exact(np.where(np.tri(len(kept), dtype=bool), block.T, block))
        raise AlgstatError(
            f"expected the covariance matrix of all {len(self.vertices)} vertices or of "
            f"{', '.join(vertices)}, square or as its upper triangle; got shape {values.shape}"
        )

    def symbolic_margin(self, vertices: Sequence[str]) -> np.ndarray:
        """The covariance matrix of `vertices` as an array of variables."""
        sigma = self.ring.sigma(vertices, vertices)
        margin = np.empty((len(vertices),) * 2, dtype=object)
        for i, j in np.ndindex(margin.shape):
            margin[i, j] = sigma[i, j]
        return margin
