"""Varieties built one layer of coordinates at a time, as a Bayesian network is vertex by vertex.

Each layer is linear in a few new parameters, so its ring is a Rees algebra over the ring so far.
Eliminating those few parameters never leaves the prime ideals, and so needs no saturation.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from algstat.groebner.f4 import Basis
from algstat.groebner.operations import substitute
from algstat.groebner.polys import (
    Polys,
    finest_grading,
    grevlex,
    multidegree_tags,
    orthogonal_weights,
)


class Layer(NamedTuple):
    """New coordinates, each a sum of `parameter * older coordinate`, or zero if it has no term."""

    coordinates: np.ndarray
    terms: np.ndarray  # one row (coordinate, parameter, older coordinate) for each product


class Shear(NamedTuple):
    """A change of coordinates: for each row (a, b), subtract coordinate b from coordinate a."""

    pairs: np.ndarray


Steps = tuple[Layer | Shear, ...]


def sample(
    steps: Steps, variables: int, count: int, rng: np.random.Generator, p: int
) -> np.ndarray:
    """Random points. Coordinates that no layer defines are free."""
    points = rng.integers(p, size=(variables, count))
    for step in steps:
        if isinstance(step, Shear):
            np.subtract.at(points, step.pairs[:, 0], points[step.pairs[:, 1]])
        else:
            new, parameter, old = step.terms.T
            values = rng.integers(p, size=(parameter.max(initial=-1) + 1, count))
            points[step.coordinates] = 0
            np.add.at(points, new, values[parameter] * points[old] % p)
        points %= p
    return points


def renumbered(steps: Steps, position: np.ndarray) -> Steps:
    """The same tower with coordinate i at `position[i]`."""

    def moved(step: Layer | Shear) -> Layer | Shear:
        if isinstance(step, Shear):
            return Shear(position[step.pairs])
        new, parameter, old = step.terms.T
        terms = np.column_stack((position[new], parameter, position[old]))
        return Layer(position[step.coordinates], terms)

    return tuple(map(moved, steps))


def grading(steps: Steps, variables: int) -> np.ndarray:
    """Weights under which every step is homogeneous, for suitable weights of the parameters."""
    unit, rows = np.eye(variables, dtype=np.int16), [np.empty((0, variables), np.int16)]
    for step in steps:
        if isinstance(step, Shear):
            rows.append(unit[step.pairs[:, 0]] - unit[step.pairs[:, 1]])
        else:
            new, parameter, old = step.terms.T
            weights = unit[new] - unit[old]
            _, first, which = np.unique(parameter, return_index=True, return_inverse=True)
            rows.append(weights - weights[first[which]])
    return orthogonal_weights(np.concatenate(rows))


def sheared(polys: Polys, steps: Steps, p: int) -> Polys:
    """The same equations after the changes of coordinates among `steps`."""
    n = polys.variables
    for step in steps:
        if isinstance(step, Shear) and polys.size:
            images = np.eye(n, dtype=np.int64)
            images[step.pairs[:, 0], step.pairs[:, 1]] = 1
            rows, columns = np.nonzero(images)
            ones = np.ones(len(rows), np.uint32)
            forms = Polys.of(np.eye(n, dtype=np.int16)[columns], np.bincount(rows), ones)
            polys = substitute(polys, forms, p)
    return polys


def ideals(steps: Steps, variables: int, p: int) -> Iterator[tuple[Polys, np.ndarray]]:
    """After each step: minimal generators, and monomials with the same Hilbert series."""
    generators = Polys.empty(variables)
    basis, leads = generators, generators.leads
    for previous, step in zip((None, *steps), steps, strict=False):
        if isinstance(step, Shear):
            generators = sheared(generators, (step,), p)
        else:
            if isinstance(previous, Shear) and generators.size:
                basis = Basis(generators, grevlex(variables), p).complete().elements()
            new, basis = _extended(generators, basis, step, p)
            generators, leads = Polys.join([generators, new]), basis.leads
        yield generators, leads


def _extended(generators: Polys, basis: Polys, layer: Layer, p: int) -> tuple[Polys, Polys]:
    """The minimal generators that a layer adds, and the grevlex basis of the whole ideal."""
    n, k = basis.variables, int(layer.terms[:, 1].max(initial=-1)) + 1
    unit = np.eye(k + n, dtype=np.int16)
    new, parameter, old = layer.terms[np.argsort(layer.terms[:, 0], kind="stable")].T
    coordinates = unit[k + np.sort(layer.coordinates)]
    lengths = np.bincount(new, minlength=n)[np.sort(layer.coordinates)]
    sums = Polys.of(unit[parameter] + unit[k + old], lengths, np.full(len(new), p - 1, np.uint32))
    graph, known = sums.led_by(coordinates), basis.padded(k, 0)
    parameters = (np.arange(k + n) < k).astype(np.int64)
    elimination = Basis(
        graph,
        np.vstack((1 + coordinates.sum(axis=0), parameters)),
        p,
        tags=multidegree_tags(finest_grading(Polys.join([generators.padded(k, 0), graph]))),
        known=known,
        target=np.vstack((coordinates, known.leads)),
        eliminating=parameters,
    ).complete()
    added = Polys.join(elimination.minimal)
    store = elimination.store
    whole = store.polys.take(store.reducers[store.leads @ parameters == 0])
    return added.over(added.monomials[:, k:]), whole.over(whole.monomials[:, k:])
