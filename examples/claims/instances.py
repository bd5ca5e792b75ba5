"""Graphs that several talks use, and seeded instances for their theorems."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import Any

from algstat import DiscreteModel, GaussianModel, Graph, Statement
from algstat.graphs import canonical_dag, latent_projection
from algstat.ideals import ci_polynomials

DAG5 = Graph("2 -> 3 -> 5, 1 -> 4, 2 -> 4 -> 5")
VERMA = Graph("1 -> 2 -> 3 -> 4, 2 <-> 4")
INSTRUMENT = Graph("Z -> X -> Y, X <-> Y", vertices=list("ZXY"))
TRIANGLE = Graph("1 <-> 2 <-> 3 <-> 1")
HYPER_EDGE = Graph("<->(1, 2, 3)")


def random_dags(size: int, count: int, density: float = 0.45) -> Iterator[Graph]:
    """DAGs on the vertices 1 to `size`, each in a random topological order."""
    for seed in range(count):
        rng = Random(seed)
        order = rng.sample(range(1, size + 1), size)
        arrows = [pair for pair in combinations(order, 2) if rng.random() < density]
        yield Graph(vertices=sorted(order), directed=arrows)


def random_mdags(size: int, count: int) -> Iterator[Graph]:
    """What is left of random DAGs when their first two vertices are hidden."""
    for dag in random_dags(size + 2, count):
        yield latent_projection(dag, dag.topological_order()[:2])


def with_finite_latents(g: Graph, states: int) -> DiscreteModel:
    """The margins of the canonical DAG when each latent has this many states."""
    dag = canonical_dag(g)
    return DiscreteModel(dag, dict.fromkeys(dag.latent, states))


def elementary_statements(vertices: Sequence[str]) -> Iterator[Statement]:
    """Each statement about two vertices given some of the others."""
    for a, b in combinations(vertices, 2):
        rest = [v for v in vertices if v not in (a, b)]
        for size in range(len(rest) + 1):
            yield from (Statement(a, b, given) for given in combinations(rest, size))


def holds(statement: Statement, model: DiscreteModel | GaussianModel, point: Any) -> bool:
    """Whether an independence holds exactly at a point in the model's coordinates."""
    return not any(f.evaluate(point) for f in ci_polynomials(statement, model.ring))


def satisfies(point: Any, model: DiscreteModel) -> bool:
    """Whether a table satisfies all the equations of a model."""
    return not any(any(constraint.evaluate(point)) for constraint in model.constraints())


def statements(*texts: str) -> set[Statement]:
    return set(map(Statement, texts))


def independences(constraints: Iterable[Any]) -> set[Statement]:
    return {c.statement for c in constraints if c.kind == "independence"}
