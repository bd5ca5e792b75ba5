import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat.errors import AlgstatError, ParseError
from algstat.formats.fourti2 import format_4ti2, parse_4ti2, read_4ti2, write_4ti2

CLEAN = "2 3\n1 1 1\n0 -1 2\n"
matrices = st.integers(1, 4).flatmap(
    lambda n: st.lists(st.lists(st.integers(), min_size=n, max_size=n), min_size=1, max_size=4)
)


@given(matrices)
def test_round_trip(matrix):
    assert parse_4ti2(format_4ti2(matrix)).tolist() == matrix


def test_an_empty_basis_keeps_its_width(tmp_path):
    write_4ti2(np.zeros((0, 3), int), tmp_path / "a.mar")
    assert read_4ti2(tmp_path / "a.mar").shape == (0, 3)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t").rstrip(),
        "\n 2  3 \n\n+1 1 1 \n\n0 -1 2\n\n",
        CLEAN.replace("\n", " "),
        CLEAN.replace(" ", "\n"),
    ],
)
def test_layouts(text, tmp_path):
    (tmp_path / "a.mat").write_bytes(text.encode())
    assert read_4ti2(tmp_path / "a.mat").tolist() == [[1, 1, 1], [0, -1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected the numbers of rows"),
        ("-1 2\n", "line 1: expected the numbers of rows"),
        ("2 3\n1 1 1\n0 1.5 2\n", "line 3, column 3: expected an integer, got '1.5'"),
        ("2 3\n1,1,1\n0,1,2\n", "line 2, column 1"),
        ("2 3\n1 1 1 0\n1 2\n", "line 2: this row has 4 entries"),
        ("2 3\n1 1 1\n", "line 2: .* 6 entries, not 3"),
        (CLEAN + "4 5 6\n", "line 4: .* 6 entries, not 9"),
        ("3 2\n1 1 1\n0 1 2\n", "line 1: .* its lines form one of 2 by 3"),
        ("1 1 1\n0 1 2\n", "line 1: .* announcing a matrix of 1 by 1"),
    ],
)
def test_malformed_files_give_the_place(text, message, tmp_path):
    (tmp_path / "a.mat").write_text(text)
    with pytest.raises(ParseError, match=f"{message}.*a.mat"):
        read_4ti2(tmp_path / "a.mat")


def test_a_missing_file(tmp_path):
    with pytest.raises(AlgstatError, match="cannot read"):
        read_4ti2(tmp_path / "none.mat")


@settings(max_examples=200)
@given(st.integers(0, 16), st.integers(0, 3), st.text("0123-+ \n\t.e_x\0٣\xa0", max_size=5))
def test_a_damaged_file_is_read_as_written_or_refused_with_a_line(start, cut, patch):
    text = CLEAN[:start] + patch + CLEAN[start + cut :]
    try:
        matrix = parse_4ti2(text)
    except ParseError as error:
        assert 1 <= error.line <= text.count("\n") + 1
    else:
        assert [*matrix.shape, *matrix.flat] == list(map(int, text.split()))
