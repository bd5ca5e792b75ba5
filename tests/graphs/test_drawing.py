from itertools import pairwise
from xml.etree import ElementTree

import pytest

from algstat import AlgstatError, Graph, TooLargeError

SVG = "{http://www.w3.org/2000/svg}"


def groups(g, kind):
    picture = ElementTree.fromstring(g._repr_svg_())
    return [group for group in picture.iter(f"{SVG}g") if group.get("class") == kind]


def test_names_stay_text():
    names = ["<b>x</b>", "<script>", 'a"b', "50%", "%1", "\\N", "a\\", "=1+1", "&lt;", "charset="]
    names += ["a--b", "-->", "\x01x"]
    g = Graph(directed=pairwise(names))
    shown = [node.find(f"{SVG}text").text.strip() for node in groups(g, "node")]
    assert sorted(shown) == sorted(name.strip("\x01") for name in names)


def test_each_mark_has_its_look():
    g = Graph("{u w} -> x -> s, u [latent], w [fixed], s [selected]")
    nodes = {node.find(f"{SVG}text").text: node for node in groups(g, "node")}
    assert [len(nodes[v].findall(f"{SVG}ellipse")) for v in "xusw"] == [1, 1, 2, 0]
    assert [v for v in "xus" if nodes[v].find(f"{SVG}ellipse").get("stroke-dasharray")] == ["u"]


@pytest.mark.parametrize(
    ("text", "heads"),
    [("a -> b, a <-> b, a -- b", [0, 1, 2]), ("<->(1, 2, 3)", [1, 1, 1]), ("a", [])],
)
def test_arrowheads(text, heads):
    edges = groups(Graph(text), "edge")
    assert sorted(len(edge.findall(f"{SVG}polygon")) for edge in edges) == heads


@pytest.mark.parametrize(("name", "start"), [("g.PNG", b"\x89PNG"), ("g.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(tmp_path, name, start):
    assert Graph("a -> b").draw(tmp_path / name) == (tmp_path / name).read_bytes()
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_large_graph_is_drawn_whole():
    g = Graph(directed=[(i // 2, i) for i in range(1, 520)])
    assert len(groups(g, "edge")) == 519


def test_refusals_leave_the_old_file(tmp_path):
    path = tmp_path / "g.svg"
    path.write_text("old")
    with pytest.raises(AlgstatError, match="svg, png, pdf"):
        Graph("a").draw(path, "bmp")
    with pytest.raises(TooLargeError):
        Graph(vertices=range(6000)).draw(path)
    assert path.read_text() == "old"
