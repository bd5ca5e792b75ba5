import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from algstat import Graph, read_graph
from algstat.cli.main import main

VERMA = "1 -> 2 -> 3 -> 4, 2 <- u -> 4, u [latent]"


def project(*arguments):
    return CliRunner().invoke(main, ["project", *arguments])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["u -> {1 2 3}", "--hide", "u"], "<->(1, 2, 3)"),
        (["u -> {1 2 3}", "-m", "u", "--to", "admg"], "1 <-> 2 <-> 3 <-> 1"),
        (["<->(1, 2, 3)", "--to", "canonical-dag"], "u1 [latent] -> {1 2 3}"),
        (["a -> b -> s <- c", "-c", "s", "--to", "ribbonless"], "a -> b -- c"),
        (["a -> b -> s <- c", "-c", "s"], "a -- b -- c"),
        ([VERMA, "--to", "summary"], "1 -> 2 -> 3 -> 4, 2 <-> 4"),
        ([VERMA, "--to", "ancestral"], "1 -> 2 -> 3 -> 4, {1 2} -> 4"),
        ([VERMA, "-m", "1,3", "--to", "maximal-ancestral"], "2 -> 4"),
        (['a -> "b, c" -> d -> e', "-m", "b, c", "-m", "d"], "a -> e"),
    ],
)
def test_each_kind_of_graph(arguments, expected):
    assert Graph(project(*arguments).output) == Graph(expected)


def test_json_holds_the_keywords_of_graph():
    output = project(VERMA, "--to", "canonical-dag", "--format", "json").output
    assert Graph(**json.loads(output)) == Graph(VERMA.replace("u", "u1"))


@pytest.mark.parametrize("format", ["text", "dagitty", "dot"])
def test_files_read_back(format, tmp_path):
    project(VERMA, "--format", format, "-o", str(tmp_path / "graph"))
    assert read_graph(tmp_path / "graph") == Graph("1 -> 2 -> 3 -> 4, 2 <-> 4")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-m", "9"], "unknown vertex 9"),
        (["-c", "u"], "vertex u is in both"),
        (["-c", "4", "--to", "mdag"], "4 is marked selected"),
    ],
)
def test_bad_requests_name_the_vertex(arguments, words):
    result = project(VERMA, *arguments)
    assert result.exit_code == 1 and words in result.output


@pytest.mark.parametrize("command", ["project", "dimension", "constraints"])
def test_a_question_about_a_graph_loads_no_heavy_library(command):
    script = (
        "import sys; from algstat.cli.main import main\n"
        f"main([{command!r}, {VERMA!r}], standalone_mode=False)\n"
        "print({'numba', 'sympy', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split()[-1] == b"set()"
