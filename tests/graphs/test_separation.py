from itertools import combinations, product
from math import comb
from random import Random

import pytest

from algstat import AlgstatError, Graph
from algstat.errors import TooLargeError
from algstat.graphs import (
    Statement,
    cliques,
    is_ribbonless,
    is_separated,
    markov_statements,
    maximal_ancestral_graph,
    moralize,
    ribbonless_graph,
    separator,
)
from tests.graphs.definitions import random_graph, random_roles, separations, subsets


def some_graph(seed, n=5):
    """In turn: a DAG, an undirected graph, an ADMG, cycles, a hyper-edge, a ribbonless graph."""
    rng, kind = Random(seed), seed % 6
    if kind == 4:
        return random_graph(rng, n).replace(bidirected=[rng.sample(range(1, n + 1), 3)])
    if kind == 5:
        dag = random_graph(rng, n + 2)
        return ribbonless_graph(dag, 1, 2)
    chances = [{}, {"arrows": 0, "lines": 0.4}, {"arcs": 0.25}, {"back": 0.2, "arcs": 0.1}]
    return random_graph(rng, n, **chances[kind])


def holding(g):
    return {
        (a, b, given)
        for a, b in combinations(g.observed, 2)
        for given in subsets([v for v in g.observed if v not in (a, b)])
        if is_separated(g, a, b, given)
    }


def closure(statements, intersection=False):
    """The statements between single vertices that the semi-graphoid rules derive."""
    known = {
        (x, y, s.given.union(extra))
        for s in statements
        for a, b in product(s.a, s.b)
        for extra in subsets((s.a | s.b) - {a, b})
        for x, y in ((a, b), (b, a))
    }
    while True:
        new = set()
        for (a, b, one), (x, c, two) in product(known, repeat=2):
            if a == x and b != c and two == one | {b} and c not in one:
                new |= {(a, c, one), (a, b, one | {c})}
            if intersection and a == x and c in one and b in two and one - {c} == two - {b}:
                new.add((a, b, one - {c}))
        if new <= known:
            return {(a, b, tuple(sorted(given))) for a, b, given in known if a < b}
        known |= new | {(b, a, given) for a, b, given in new}


@pytest.mark.parametrize("seed", range(90))
def test_separation_and_separators_agree_with_all_paths(seed):
    g = some_graph(seed)
    if seed % 4 == 0:
        latent, selected = random_roles(Random(seed), g, 0.15, 0.15)
        g = g.replace(latent=latent, selected=selected)
    truth = separations(g)
    assert holding(g) == truth
    for a, b in combinations(g.observed, 2):
        sets = [set(given) for x, y, given in truth if (x, y) == (a, b)]
        found = separator(g, a, b)
        assert found in sets and not any(s < found for s in sets) if sets else found is None


def test_lines_beside_arrowheads_are_right_or_refused():
    for seed in range(150):
        g = random_graph(Random(seed), 4, arcs=0.2, lines=0.3, back=0.1)
        if is_ribbonless(g) or not g.undirected:
            assert holding(g) == separations(g)
        else:
            with pytest.raises(AlgstatError, match="ribbon"):
                is_separated(g, 1, 2)
    with pytest.raises(AlgstatError, match="1 -> 3 <- 2"):
        is_separated(Graph("1 -> 3 <- 2, 3 -- 4"), 1, 2)


@pytest.mark.parametrize("seed", range(24))
def test_global_statements_are_the_maximal_separations(seed):
    g = some_graph(seed)
    true = set()
    for roles in product(range(4), repeat=5):
        a, b, c = ([v for v, r in zip(g.vertices, roles, strict=True) if r == k] for k in range(3))
        if a and b and is_separated(g, a, b, c):
            true.add((frozenset(a), frozenset(b), frozenset(c)))
    maximal = {
        Statement(a, b, c)
        for a, b, c in true
        if not any(a <= x and b <= y and z <= c <= x | y | z for x, y, z in true - {(a, b, c)})
    }
    assert markov_statements(g, "global") == sorted(maximal)


@pytest.mark.parametrize("seed", range(12))
def test_weaker_properties_imply_the_global_one(seed):
    rng = Random(seed)
    dag, admg = random_graph(rng, 5, 0.5), random_graph(rng, 5, 0.3, arcs=0.35)
    undirected = random_graph(rng, 5, 0, lines=0.5)
    for g, name in (dag, "local"), (dag, "ordered"), (admg, "ordered"):
        assert closure(markov_statements(g, name)) == holding(g)
    for g, name in (dag, "pairwise"), (undirected, "pairwise"), (undirected, "local"):
        assert closure(markov_statements(g, name), intersection=True) == holding(g)
    mag = maximal_ancestral_graph(random_graph(rng, 8), [1, 2], 3)
    assert all(is_separated(mag, s.a, s.b, s.given) for s in markov_statements(mag, "pairwise"))


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("1 -- 2, 3", "ordered", "1 -- 2"),
        ("1 <-> 2, 3", "local", "mixed"),
        ("1 -> 2 -> 3 -> 4, 2 <-> 4", "pairwise", "1 -> 2 <-> 4"),
        ("1 -> 2 -> 1", "local", "1 -> 2 -> 1"),
        ("1 -> 2", "Global", "pairwise, local, ordered, global"),
        ("w [fixed] -> 2", "global", "w is marked"),
    ],
)
def test_undefined_properties_are_refused(text, name, words):
    with pytest.raises(AlgstatError, match=words):
        markov_statements(Graph(text), name)


def test_statements_leave_out_latent_vertices():
    g = Graph("a -> u -> b -> c, u [latent]")
    for name in "pairwise", "local", "ordered", "global":
        assert markov_statements(g, name) == [Statement("a _||_ c | b")]


def test_global_statements_of_the_longest_path_that_is_listed():
    path = Graph(undirected=[(v, v + 1) for v in range(1, 16)])
    statements = markov_statements(path, "global")
    assert all(is_separated(path, s.a, s.b, s.given) for s in statements)
    # The pieces between the given vertices, none of them empty, go to the two sides in turn.
    assert len(statements) == sum(comb(15 - k, k) for k in range(1, 8))


def test_global_statements_of_a_large_graph_are_refused():
    with pytest.raises(TooLargeError, match="40"):
        markov_statements(Graph(vertices=range(40)), "global")


def test_no_separator_is_not_the_empty_separator():
    g = Graph("a -> b, c -> b, b <-> d")
    assert [separator(g, *pair) for pair in ("ac", "ab", "bd")] == [set(), None, None]


def test_colliders_of_bidirected_edges():
    g = Graph("a -> b, b -> e, b <-> c, c <-> d")
    for a, b, *given in "ac", "ad", "adb", "adc", "ade", "bd":
        assert is_separated(g, a, b, given)
    for a, b, *given in "acb", "ace", "adbc", "adce", "bdc":
        assert not is_separated(g, a, b, given)


def test_declared_confounding_leaves_seven_independences():
    expected = ["adb", "adbc", "bca", "bcad", "cda", "cdb", "cdab"]
    assert holding(Graph("a <-> b, a -> c, b -> d")) == {(a, b, (*c,)) for a, b, *c in expected}


def test_examples_of_the_talks():
    dag = Graph("2 -> 3 -> 5, 1 -> 4, 2 -> 4 -> 5")
    ordered = ["2 _||_ 1", "3 _||_ 1 | 2", "4 _||_ 3 | 1, 2", "5 _||_ 1, 2 | 3, 4"]
    assert markov_statements(dag, "ordered") == [Statement(text) for text in ordered]
    for verma in "1 -> 2 -> 3 -> 4, 2 <-> 4", "1 -> 2 -> 3 -> 4 <- 1, 2 <-> 4":
        assert markov_statements(Graph(verma), "global") == [Statement("1 _||_ 3 | 2")]
    assert not is_separated(Graph("k -> j <- h, j -> i"), "k", "h", "i")
    house = Graph("1 -- 2 -- 3 -- 1, 2 -- 5 -- 4 -- 3")
    assert cliques(house) == [set("123"), set("25"), set("34"), set("45")]


@pytest.mark.parametrize("seed", range(10))
def test_separation_is_separation_in_the_moral_graph_of_the_ancestors(seed):
    g = random_graph(Random(seed), 6, arcs=0.15 * (seed % 2))
    for given in subsets("3456"):
        moral = moralize(g.subgraph(g.ancestors([1, 2, *given])))
        assert is_separated(g, 1, 2, given) == is_separated(moral, 1, 2, given)


def test_marks_are_honoured():
    assert not is_separated(Graph("a -> s <- b, s [selected]"), "a", "b")
    assert is_separated(Graph("a <- w -> b, w [fixed]"), "a", "b")
    assert separator(Graph("a <- u -> b, u [latent]"), "a", "b") is None


@pytest.mark.parametrize(
    ("query", "words"),
    [((1, 9), "unknown vertex 9"), ((1, 1), "vertex 1"), ((1, 2, 2), "vertex 2")],
)
def test_bad_queries_name_the_vertex(query, words):
    with pytest.raises(AlgstatError, match=words):
        is_separated(Graph("1 -> 2"), *query)


def test_long_paths_and_wide_hyperedges():
    n = 10_000
    g = Graph(directed=[(i, i + 1) for i in range(n)], bidirected=[range(n, 2 * n)])
    assert separator(g, 0, n + 1) == set() and not is_separated(g, 0, n + 1, n)
