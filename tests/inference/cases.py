"""Data and laws for the tests, made from definitions and not from the code under test."""

import itertools

import numpy as np
import pandas as pd
from scipy.stats import binom

# Evans and Richardson (2019), the Wisconsin Longitudinal Study; the axes are X, E, M, Y.
WISCONSIN = np.reshape(
    [241, 162, 53, 39, 82, 176, 13, 16, 161, 148, 33, 29, 113, 364, 16, 30], (2, 2, 2, 2)
)


def count_frame(table, names):
    cells = pd.DataFrame(np.ndindex(table.shape), columns=list(names))
    return cells.assign(count=table.ravel())


def case_frame(table, names):
    frame = count_frame(table, names)
    return frame.loc[frame.index.repeat(frame.pop("count"))].reset_index(drop=True)


def _network(graph, states, seed):
    """A DAG with a binary hidden parent for each bidirected edge: (vertex, parents, table)."""
    rng = np.random.default_rng(seed)
    hidden = {f"hidden {i}": edge for i, edge in enumerate(graph.edges("bidirected"))}
    size = dict.fromkeys([*hidden, *graph.vertices], 2) | states
    for v in [*hidden, *graph.topological_order()]:
        parents = [*graph.parents_of.get(v, ()), *(h for h in hidden if v in hidden[h])]
        table = rng.dirichlet(np.ones(size[v]), [size[u] for u in parents])
        yield v, parents, 0.7 * table + 0.3 / size[v]


def random_law(graph, seed, **states):
    """The observed margin of a random Bayesian network."""
    axis, operands = {}, []
    for v, parents, table in _network(graph, states, seed):
        axis[v] = len(axis)
        operands += [table, [axis[u] for u in (*parents, v)]]
    return np.einsum(*operands, [axis[v] for v in graph.observed])


def random_cases(graph, n, seed, law=0):
    rng, columns = np.random.default_rng(seed), {}
    for v, parents, table in _network(graph, {}, law):
        columns[v] = (rng.random(n) < table[(*(columns[u] for u in parents), 1)]).astype(np.int8)
    return pd.DataFrame({v: columns[v] for v in graph.observed})


def random_sigma(graph, seed):
    """The observed block of (I − Λ)⁻ᵀ Ω (I − Λ)⁻¹ with sizeable coefficients."""
    rng, at = np.random.default_rng(seed), graph.position
    coefficients, omega = np.zeros((len(at), len(at))), np.eye(len(at))
    for a, b in graph.edges("directed"):
        coefficients[at[a], at[b]] = rng.choice([-1, 1]) * rng.uniform(0.5, 0.9)
    for a, b in graph.edges("bidirected"):
        omega[at[a], at[b]] = omega[at[b], at[a]] = rng.uniform(0.3, 0.45)
    paths = np.linalg.inv(np.eye(len(at)) - coefficients.T)[[at[v] for v in graph.observed]]
    return paths @ omega @ paths.T


def random_graph(size, seed, bidirected=0):
    """Each vertex has up to two parents among the six before it."""
    from algstat import Graph

    rng = np.random.default_rng(seed)
    arrows = {(int(u), v) for v in range(1, size) for u in rng.integers(max(v - 6, 0), v, 2)}
    pairs = [p for p in itertools.combinations(range(size), 2) if p[1] - p[0] < 5]
    arcs = [pairs[i] for i in rng.permutation(len(pairs)) if pairs[i] not in arrows]
    return Graph(vertices=range(size), directed=arrows, bidirected=arcs[:bidirected])


def draw(law, n, rng):
    return rng.multinomial(n, law.ravel()).reshape(law.shape)


def assert_level(p_values, at_most=False):
    """Rejections at 5%, 20% and 50% are as many as a binomial law allows."""
    for level in 0.05, 0.2, 0.5:
        low, high = binom.interval(0.9998, len(p_values), level)
        rejections = (np.asarray(p_values) <= level).sum(axis=0)
        assert np.all(rejections <= high), (level, rejections / len(p_values))
        assert at_most or np.all(rejections >= low), (level, rejections / len(p_values))
