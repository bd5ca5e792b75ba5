import copy
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat import AlgstatError, Graph
from algstat.errors import ParseError, TooLargeError
from algstat.graphs import Statement

FULL = Graph('a -> b -> "c d", b <-> a, <->(a, e, f), e -- g, u [latent], a [exposure, fixed]')


@pytest.mark.parametrize(
    "text",
    [
        "1 -> 2 <- 3, 2 <-> 4, 4 -- 5, 6",
        "{1 3} -> 2; 6; 5--4<->2",
        "\ufeff1 → 2 ← 3, 2 ↔ 4 -- 5, 6",
        '\n  {1, "3"}->2  # two parents\r\n<->(2, 4)\n\n4 -- 5,\n6,,',
    ],
)
def test_spellings_of_one_graph(text):
    expected = Graph(
        vertices=range(1, 7), directed=[(1, 2), (3, 2)], bidirected=[(4, 2)], undirected=[{4, 5}]
    )
    assert Graph(text) == expected and hash(Graph(text)) == hash(expected)


def test_order_of_vertices():
    assert Graph("x10 -> x2, 10, 9, b").vertices == ("9", "10", "b", "x2", "x10")
    assert Graph("a -> b", vertices=["b", "c", "a"]).vertices == ("b", "c", "a")
    assert Graph(vertices={"x10", "x2"}).vertices == ("x2", "x10")
    assert Graph(directed=np.array([[2, 1]])).vertices == ("1", "2")


def test_names_in_any_script_and_like_keywords_need_no_quotes():
    assert Graph("आयु -> Größe -> 身長").vertices == ("Größe", "आयु", "身長")
    assert Graph("latent [fixed] -> fixed").fixed == {"latent"}


def test_a_hyperedge_is_not_its_pairs_and_absorbs_them():
    assert Graph("<->(1, 2, 3)") != Graph("1 <-> 2 <-> 3 <-> 1")
    assert Graph("<->(1, 2, 3), 1 <-> 2") == Graph("<->(1 2 3)")


def test_relatives():
    g = Graph("2 -> 3 -> 5, 1 -> 4, 2 -> 4 -> 5, <->(1, 2, 3), 5 -- 6")
    assert (g.parents(4), g.children([2, 3])) == ({"1", "2"}, {"3", "4", "5"})
    assert (g.ancestors(5), g.descendants(1)) == (set("12345"), set("145"))
    assert (g.siblings(1), g.neighbours(5)) == ({"2", "3"}, {"6"})
    assert g.subgraph([1, 2, 4]) == Graph("1 -> 4 <- 2, 1 <-> 2")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(min_size=1), min_size=3, max_size=3, unique=True))
def test_any_names_survive_the_text(names):
    a, b, c = names
    g = Graph(directed=[(a, b)], bidirected=[names], undirected=[(b, c)], latent=c)
    assert Graph(str(g)) == g
    assert Statement(str(Statement(a, b, c))) == Statement(b, a, c)


def test_copies_keep_order_and_states():
    g = FULL.replace(vertices=FULL.vertices[::-1], states={"a": 3})
    for other in (
        pickle.loads(pickle.dumps(g)),
        copy.deepcopy(g),
        Graph.from_networkx(g.to_networkx()),
    ):
        assert (other, other.vertices, other.states) == (g, g.vertices, {"a": 3})
    with pytest.raises(AttributeError):
        g.latent = frozenset()


def test_plain_graphs_are_plain_in_networkx():
    assert nx.is_directed_acyclic_graph(Graph("1 -> 2").to_networkx())
    assert type(Graph("1 -- 2").to_networkx()) is nx.Graph
    assert Graph.from_networkx(nx.path_graph(3)) == Graph("0 -- 1 -- 2")
    assert Graph.from_networkx(nx.DiGraph([("a", "b")])) == Graph("a -> b")
    with pytest.raises(AlgstatError, match="1 more than once"):
        Graph.from_networkx(nx.DiGraph([(1, "1x"), ("1", 2)]))


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("a -> b\nb => c", 2, 3, "'='"),
        ("a ->", 1, 5, "the text ends"),
        ("a --> b", 1, 5, "the edges are"),
        ("a ->\nb", 1, 5, "the line ends"),
        ("a b", 1, 3, "found 'b'"),
        ("a -> -> b", 1, 6, "expected a name"),
        ('a -> "b', 1, 6, "not closed"),
        ("a, u [hidden]", 1, 7, "unknown mark hidden"),
        ("a -> a", 1, 3, "itself"),
        ("{} -> a", 1, 4, "each end"),
        ("<->(a)", 1, 1, "two or more"),
        ('""', 1, 1, "empty"),
        (r'"a\q"', 1, 1, "backslash"),
    ],
)
def test_syntax_errors_show_their_place(text, line, column, words):
    with pytest.raises(ParseError, match=words) as caught:
        Graph(text)
    assert (caught.value.line, caught.value.column) == (line, column)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"vertices": ["a"], "directed": [("a", "b")]}, "unknown vertex b"),
        ({"directed": [("a", "b")], "latent": "u"}, "unknown vertex u"),
        ({"directed": ["ab"]}, "pair"),
        ({"directed": [{"a", "b"}]}, "ordered"),
        ({"undirected": [(1, 2, 3)]}, "pair"),
        ({"text": "a", "states": 3}, "dict"),
        ({"vertices": [1.5]}, "1.5"),
        ({"text": "u [latent, selected]"}, "u is in both"),
        ({"text": [("a", "b")]}, "takes text"),
    ],
)
def test_bad_fields_are_named(fields, words):
    with pytest.raises(AlgstatError, match=words):
        Graph(**fields)


def test_too_many_edges_are_refused_before_they_are_made():
    left, right = (" ".join(f"{side}{i}" for i in range(3000)) for side in "ab")
    with pytest.raises(TooLargeError):
        Graph(f"{{{left}}} -> {{{right}}}")


@pytest.mark.parametrize(
    ("text", "cycle"),
    [
        ("1 -> 2, 1 -> 3, 2 -> 3, 3 -> 2", "2 -> 3 -> 2"),
        ("1 -> 2, 1 -> 3, 1 -> 4, 2 -> 3, 3 -> 4, 4 -> 2", "2 -> 3 -> 4 -> 2"),
    ],
)
def test_a_cycle_below_a_common_parent_is_shown(text, cycle):
    with pytest.raises(AlgstatError, match=cycle):
        Graph(text).topological_order()


def test_statements():
    s = Statement("{1 2}_||_x_1|3, 4")
    assert (s.a, s.b, s.given) == ({"1", "2"}, {"x_1"}, {"3", "4"})
    assert pickle.loads(pickle.dumps(s)) == s != Statement("1, 2 ⊥ x_1")
    with pytest.raises(AlgstatError, match="vertex 1"):
        Statement("1 _||_ 2 | 1")
    with pytest.raises(ParseError, match="column 3"):
        Statement("1 | 2")


def test_a_question_about_a_graph_loads_no_heavy_library():
    script = (
        "import sys; from algstat.graphs import Graph, markov_statements, markov_equivalent\n"
        "g = Graph('1 -> 2 <-> 3'); markov_statements(g, 'global'); markov_equivalent(g, g)\n"
        "print(*{'numba', 'sympy', 'pandas', 'scipy', 'networkx'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
