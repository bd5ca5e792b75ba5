"""Hyper-edges, parallel edges, cycles and marks all at once, against the definitions."""

from itertools import combinations
from random import Random

import pytest

from algstat.graphs import (
    IndependenceModel,
    fix,
    is_fixable,
    is_separated,
    latent_projection,
    markov_statements,
    reachable_closure,
    separator,
)
from tests.graphs.definitions import random_graph, random_roles, separations, subsets

SEEDS = range(25)


def with_hyperedges(rng, n, back=0.0):
    g = random_graph(rng, n, 0.25, back=back)
    return g.replace(bidirected=[rng.sample(g.vertices, size) for size in (2, 3)])


@pytest.mark.parametrize("seed", SEEDS)
def test_all_ways_to_ask_agree_with_the_paths(seed):
    rng = Random(seed)
    g = with_hyperedges(rng, 6, back=0.1)
    latent, selected = random_roles(rng, g, hide=0.15)
    g = g.replace(latent=latent, selected=selected)
    truth, listed = separations(g), markov_statements(g, "global")
    for a, b in combinations(g.observed, 2):
        givens = list(subsets([v for v in g.observed if v not in (a, b)]))
        separating = [set(c) for c in givens if (a, b, c) in truth]
        assert [set(c) for c in givens if is_separated(g, int(a), b, iter(c))] == separating
        across = [s for s in listed if {a, b} & s.a and {a, b} & s.b]
        implied = [set(c) for c in givens if any(s.given <= set(c) <= s.vertices for s in across)]
        assert implied == separating
        minimal = [c for c in separating if not any(other < c for other in separating)]
        assert separator(g, a, b) in (minimal or [None])
    dag = IndependenceModel(g).dag()
    assert dag is None or separations(dag) == truth


@pytest.mark.parametrize("seed", SEEDS)
def test_projection_removes_one_vertex_at_a_time(seed):
    rng = Random(seed)
    g = left = with_hyperedges(rng, 8)
    hidden = rng.sample(g.vertices, 3)
    for u in hidden:
        below = left.children(u)
        edges = [below, *(e - {u} | below if u in e else e for e in left.bidirected)]
        left = left.replace(
            directed=[*left.directed, *((a, b) for a in left.parents(u) for b in below)],
            bidirected=[edge for edge in edges if len(edge) > 1],
        ).subgraph(set(left.vertices) - {u})
    assert latent_projection(g, map(int, hidden)) == left


@pytest.mark.parametrize("seed", SEEDS)
def test_the_closure_is_what_greedy_fixing_leaves(seed):
    rng = Random(seed)
    g = left = with_hyperedges(rng, 7)
    kept = rng.sample(g.vertices, rng.randint(1, 3))

    def fixable(v):
        district = {v}
        while not left.siblings(district) <= district:
            district |= left.siblings(district)
        answer = v not in left.fixed and left.descendants(v) & district == {v}
        assert is_fixable(left, v) == answer
        return answer

    while found := [v for v in g.vertices if v not in kept and fixable(v)]:
        left = fix(left, found[0])
    assert reachable_closure(g, kept) == set(g.vertices) - left.fixed
