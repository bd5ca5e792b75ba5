"""Sums of products of small tables, by eliminating one vertex at a time.

The entries are Python objects: fractions, polynomials, or integers modulo a prime.
Koller and Friedman (2009), Probabilistic Graphical Models, chapter 9.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algstat.errors import TooLargeError
from algstat.jobs import checkpoint

MAX_CELLS = 2**22

Step = tuple[int, int, tuple[str, ...]]


class Factor(NamedTuple):
    """A table with an axis for each of `vertices`."""

    vertices: tuple[str, ...]
    values: np.ndarray


def sum_product(factors: Sequence[Factor], keep: Sequence[str]) -> np.ndarray:
    """The product of the factors summed over the vertices outside `keep`, with those axes.

    A vertex that is summed must occur in two factors at least.
    """
    tables = list(factors)
    for i, j, vertices in _plan(factors, keep):
        tables.append(Factor(vertices, _multiply(tables[i], tables[j], vertices)))
    return tables[-1].values.transpose([tables[-1].vertices.index(v) for v in keep])


def derivatives(factors: Sequence[Factor], keep: Sequence[str], prime: int) -> list[np.ndarray]:
    """The derivatives of `sum_product` by each factor, with the axes `keep` and then its own."""
    tables, steps = list(factors), _plan(factors, keep)
    for i, j, vertices in steps:
        tables.append(Factor(vertices, _multiply(tables[i], tables[j], vertices) % prime))
    found = {len(tables) - 1: Factor(tables[-1].vertices, np.ones_like(tables[-1].values))}
    for i, j, _ in reversed(steps):
        outer = found.pop(len(tables) - 1)
        for this, other in (i, j), (j, i):
            vertices = tuple(dict.fromkeys([*keep, *tables[this].vertices]))
            found[this] = Factor(vertices, _multiply(outer, tables[other], vertices) % prime)
        tables.pop()
    return [found[i].values for i in range(len(factors))]


def _multiply(f: Factor, g: Factor, vertices: Sequence[str]) -> np.ndarray:
    checkpoint()
    axis = {v: i for i, v in enumerate(dict.fromkeys(f.vertices + g.vertices))}
    left, right, result = ([axis[v] for v in vs] for vs in (f.vertices, g.vertices, vertices))
    return np.asarray(np.einsum(f.values, left, g.values, right, result), dtype=object)


def _plan(factors: Sequence[Factor], keep: Sequence[str]) -> list[Step]:
    """Products of two tables, each appended to the list, with the vertices that stay in it."""
    size = {v: k for f in factors for v, k in zip(f.vertices, f.values.shape, strict=True)}
    live = {i: f.vertices for i, f in enumerate(factors)}
    steps: list[Step] = []

    def cells(indices: Sequence[int]) -> int:
        return math.prod(size[v] for v in {v for i in indices for v in live[i]})

    while len(live) > 1:
        holders = {v: list[int]() for vertices in live.values() for v in vertices}
        for i, vertices in live.items():
            for v in vertices:
                holders[v].append(i)
        buckets = [indices for v, indices in holders.items() if v not in keep]
        i, j = sorted(min(buckets, key=cells, default=live), key=lambda k: cells([k]))[:2]
        if cells([i, j]) > MAX_CELLS:
            raise TooLargeError(f"this needs a table past the limit of {MAX_CELLS:,} cells")
        joined = dict.fromkeys(live.pop(i) + live.pop(j))
        stay = tuple(v for v in joined if v in keep or not set(holders[v]) <= {i, j})
        live[len(factors) + len(steps)] = stay
        steps.append((i, j, stay))
    return steps
