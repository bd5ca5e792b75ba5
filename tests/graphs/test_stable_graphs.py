from itertools import combinations
from random import Random

import pytest

from algstat import AlgstatError, GaussianModel, Graph
from algstat.graphs import (
    IndependenceModel,
    ancestral_graph,
    generating_dag,
    is_ancestral,
    is_maximal,
    is_ribbonless,
    is_summary,
    markov_statements,
    maximal_ancestral_graph,
    ribbonless_graph,
    summary_graph,
)
from tests.graphs.definitions import (
    ancestral_by_the_rules,
    marked_edges,
    random_graph,
    random_roles,
    ribbonless_by_the_rules,
    separations,
)
from tests.support import graph_of, reference

CLASSES = {
    "ribbonless": (ribbonless_graph, is_ribbonless),
    "summary": (summary_graph, is_summary),
    "ancestral": (ancestral_graph, is_ancestral),
    "maximal_ancestral": (maximal_ancestral_graph, lambda g: is_ancestral(g) and is_maximal(g)),
}


@pytest.mark.parametrize("name", CLASSES)
def test_reference_cases(name):
    for case in reference("stable_graphs"):
        hidden, given = case["marginalize"], case["condition"]
        kept = [v for v in case["vertices"] if v not in hidden + given]
        assert CLASSES[name][0](graph_of(case), hidden, given) == Graph(vertices=kept, **case[name])


@pytest.mark.parametrize("seed", range(40))
def test_outputs_are_in_their_class_and_have_the_model(seed):
    rng = Random(seed)
    g = random_graph(rng, 7, 0.3, arcs=0.1 * (seed % 2))
    hidden, given = random_roles(rng, g)
    truth = separations(g, hidden, given)
    for construct, test in CLASSES.values():
        result = construct(g, hidden, given)
        assert test(result) and separations(result) == truth
        assert construct(g.replace(latent=hidden, selected=given)) == result
        assert construct(generating_dag(result)) == result


@pytest.mark.parametrize("seed", range(100))
def test_two_steps_equal_one(seed):
    rng = Random(seed)
    g = random_graph(rng, 12, 0.22)
    hidden, given = random_roles(rng, g, 0.35, 0.15)
    assert marked_edges(ribbonless_graph(g, hidden, given)) == ribbonless_by_the_rules(
        g, hidden, given
    )
    for construct, _ in CLASSES.values():
        half = construct(g, hidden[::2], given[1::2])
        assert construct(half, hidden[1::2], given[::2]) == construct(g, hidden, given)


@pytest.mark.parametrize("seed", range(20))
def test_ancestral_graphs_of_larger_dags_follow_the_rules(seed):
    g = random_graph(Random(seed), 35, 0.12)
    roles = random_roles(Random(seed), g, 0.35, 0.04)
    expected = ancestral_by_the_rules(summary_graph(g, *roles))
    assert marked_edges(ancestral_graph(g, *roles)) == expected


def test_any_ribbonless_graph_is_an_input_and_nearly_any_an_output():
    for seed in range(400):
        rng = Random(seed)
        g = random_graph(rng, 4, arcs=0.2, lines=0.35, back=0.2)
        if is_ribbonless(g):
            hidden, given = random_roles(rng, g)
            result = ribbonless_graph(g, hidden, given)
            assert is_ribbonless(result) and separations(result) == separations(g, hidden, given)
            assert marked_edges(result) == ribbonless_by_the_rules(g, hidden, given)
            two_cycles = {frozenset((u, v)) for u, v in g.directed if (v, u) in g.directed}
            if two_cycles & g.bidirected - g.undirected:
                assert generating_dag(g) is None
            else:
                assert generating_dag(g).is_acyclic and ribbonless_graph(generating_dag(g)) == g


@pytest.mark.parametrize("seed", range(60))
def test_maximal_means_that_every_missing_edge_is_a_separation(seed):
    g = random_graph(Random(seed), 5, 0.35, arcs=0.3)
    separable = {(a, b) for a, b, _ in separations(g)}
    missing = {(a, b) for a, b in combinations(g.vertices, 2) if b not in g.adjacent(a)}
    assert bool(is_maximal(g)) == (separable == missing)


def test_undirected_and_bidirected_graphs_are_stable():
    assert ancestral_graph(Graph("1 -- 2 -- 3 -- 4 -- 5"), 2, 4) == Graph("1 -- 3, 5")
    assert ancestral_graph(Graph("1 <-> 2 <-> 3 <-> 4 <-> 5"), 2, 4) == Graph("1, 3 <-> 5")


def test_hiding_and_selecting_leave_the_dags():
    hidden = Graph("1 -> 2 <- m -> 3 <- 4, m [latent]")
    assert ribbonless_graph(hidden) == Graph("1 -> 2 <-> 3 <- 4")
    selected = Graph("1 -> 2 -> 3 -> s <- 4 <- 1, s [selected]")
    assert ribbonless_graph(selected) == Graph("4 <- 1 -> 2 -> 3, 3 -- 4")
    assert summary_graph(selected) == ancestral_graph(selected) == Graph("1 -- 2 -- 3 -- 4 -- 1")
    assert IndependenceModel(hidden).dag() is IndependenceModel(selected).dag() is None


def test_the_verma_graph_is_a_summary_graph_but_not_ancestral():
    g, verma = Graph("1 -> 2 -> 3 -> 4, 2 <- u -> 4"), Graph("1 -> 2 -> 3 -> 4, 2 <-> 4")
    assert ribbonless_graph(g, "u") == summary_graph(g, "u") == verma and not is_ancestral(verma)
    assert ancestral_graph(g, "u") == Graph("1 -> 2 -> 3 -> 4, 1 -> 4, 2 -> 4")


def test_the_example_of_the_ggm_manual():
    g = Graph(
        "3 -> {1 2}, 5 -> 4, 6 -> {2 5}, 9 -> {7 8}, 10 -> 8, 11 -> {5 7 9 10}, 12 -> 1,"
        "13 -> {10 12}, 15 -> {1 14}, 16 -> {12 14}, {3 5 6 15 16} [latent], {4 7} [selected]"
    )
    text = "2 <-> 1 <-> 14 <-> 12, 9 -- 11 -> {2 10}, {9 10} -> 8, 13 -> {10 12}, 12 -> 1"
    assert summary_graph(g) == ancestral_graph(g) == Graph(text)
    assert ribbonless_graph(g) == Graph(f"{text}, 11 -> 9")


def test_selection_on_a_descendant():
    g = Graph("a -> s, b -> s, s -> t, b -> c, u -> c, u -> d")
    assert maximal_ancestral_graph(g, ["u", "s"], "t") == Graph("a -- b, b -> c, c <-> d")
    assert maximal_ancestral_graph(g, ["u", "s", "t"]) == Graph("a, b -> c, c <-> d")


def test_an_endpoint_identical_edge_unties_a_ribbon():
    assert "h -> i <-> j" in is_ribbonless(Graph("h -> i <-> j, i -- k, j -> h")).witness
    assert is_ribbonless(Graph("h -> i <-> j, i -- k, h -> j"))


@pytest.mark.parametrize(
    ("construct", "text", "roles", "words"),
    [
        (ribbonless_graph, "1 -> 3 <- 2, 3 -> 4 -- 5", (), "1 -> 3 <- 2 .the descendant 4"),
        (summary_graph, "1 -> 2 -> 1", (), "1 -> 2 -> 1"),
        (ancestral_graph, "1 <-> 2 -- 3", (), "1 <-> 2 -- 3"),
        (summary_graph, "1 -> 2", (2, 2), "vertex 2 is in both"),
        (summary_graph, "1 -> 2 [latent]", ((), 2), "vertex 2 is in both"),
        (summary_graph, "1 [fixed] -> 2", (1,), "1 is marked fixed"),
        (maximal_ancestral_graph, "1 -> 2", (7,), "unknown vertex 7"),
    ],
)
def test_bad_input_shows_the_vertex_or_the_witness(construct, text, roles, words):
    with pytest.raises(AlgstatError, match=words):
        construct(Graph(text), *roles)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("construct", [summary_graph, ancestral_graph])
def test_summary_and_ancestral_graphs_are_gaussian_models(construct, seed):
    dag = random_graph(Random(seed), 7)
    g = construct(dag, *random_roles(Random(seed), dag, 0.25, 0.2))
    model = GaussianModel(g)
    point = model.sample_point(seed)
    for s in markov_statements(g, "global"):
        block = model.sigma(sorted(s.a | s.given), sorted(s.b | s.given))
        assert not any(f.evaluate(point) for f in block.minors(len(s.given) + 1))
