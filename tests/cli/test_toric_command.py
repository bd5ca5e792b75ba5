import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from algstat.cli.main import main
from algstat.formats.fourti2 import parse_4ti2, read_4ti2
from tests.support import needs


@pytest.fixture(autouse=True)
def cubic(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cubic.mat").write_text("2 4\n1 1 1 1\n0 1 2 3\n")


def toric(*arguments):
    return CliRunner().invoke(main, ["toric", *arguments])


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        (["cubic.mat"], (3, 4)),
        (["cubic", "--basis", "graver"], (5, 4)),
        (["cubic", "--basis", "kernel"], (2, 4)),
        (["cubic", "--order", "lex"], (3, 4)),
        (["cubic", "--order", "1,3,0,0"], (4, 4)),
        (["--facets", "1 2, 2 3, 3 4, 1 4"], (16, 16)),
        (["--facets", "[[0,1],[0,2],[1,2]]", "--states", "3"], (81, 27)),
        (["--facets", "[a b][a c][b c]", "--states", "2,3,4"], (42, 24)),
        (["--facets", "a; b", "--states", "b=4", "--basis", "matrix"], (6, 8)),
    ],
)
def test_each_basis(arguments, shape):
    assert parse_4ti2(toric(*arguments).stdout).shape == shape


def test_formats():
    assert json.loads(toric("cubic", "--format", "json").stdout)["moves"][0] == [0, 1, -2, 1]
    assert "x1*x4" in toric("cubic", "--format", "binomials").stdout
    assert "p_0_0*p_1_1" in toric("--facets", "a, b", "--format", "binomials").stdout
    assert "ideal" in toric("cubic", "--format", "macaulay2").stdout
    assert r"\langle" in toric("cubic", "--format", "latex").stdout


@needs("4ti2-graver")
def test_4ti2_reads_our_matrix_and_finds_our_basis():
    model = ["--facets", "a, b", "--states", "3,4"]
    assert (
        toric(*model, "-o", "theirs.mat").exit_code
        == toric(*model, "-o", "ours.gra").exit_code
        == 0
    )
    subprocess.run(["4ti2-graver", "-q", "theirs"], check=True, capture_output=True)
    ours, theirs = read_4ti2("ours.gra"), read_4ti2("theirs.gra")
    assert sorted(ours.tolist()) == sorted(max(u.tolist(), (-u).tolist()) for u in theirs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a matrix file or facets"),
        (["missing.mat"], "cannot read missing.mat"),
        (["a b, b c"], "put --facets before them"),
        (["cubic", "-o", "cubic.mat"], "would overwrite"),
        (["cubic", "--states", "3"], "--states is for --facets"),
        (["cubic", "--basis", "graver", "--order", "lex"], "--order is for a Gröbner basis"),
        (["cubic", "--order", "1,2"], "4 whole weights"),
        (["--facets", "a b,, c"], "facet 2 is empty"),
        (["--facets", "[a b] c"], "outside the brackets"),
        (["--facets", "[12][23]"], "one variable or several"),
        (["--facets", "a b", "--states", "c=3"], "in no facet"),
        (["--facets", "0 1, 1 2", "--states", "3,3"], "facet 2 names 2"),
        (["--facets", "a b, b c", "--states", "3,3"], "2 numbers, but the facets name a, b, c"),
    ],
)
def test_bad_input(arguments, message):
    result = toric(*arguments)
    assert result.exit_code != 0 and message in result.output
