import csv
import random

import numpy as np
import pandas as pd
import pytest

from algstat import AlgstatError, ParseError, TooLargeError, read_table
from algstat.formats import tables

CLEAN = "arm,dose,count\nlow,0.5,12\nhigh,2.25,7\nlow,-1.5,1300\nhigh,4,0\n"
EXPECTED = {"arm": ["low", "high"] * 2, "dose": [0.5, 2.25, -1.5, 4], "count": [12, 7, 1300, 0]}
MATRIX = pd.DataFrame([[2, 0.5, 0], [0.5, 1, -0.25], [0, -0.25, 3]], list("abc"), list("abc"))


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv", **options)

    return read


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces": " " + CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "A trial, second site\n\n" + CLEAN,
    "title in a sheet": "A trial,,\nDate:,2020,\n,,\n" + CLEAN,
    "comment": "# by site, arm, dose\n" + CLEAN,
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "quoted": "\n".join('"' + row.replace(",", '","') + '"' for row in CLEAN.split()),
    "thousands": CLEAN.replace("1300", '"1,300"'),
    "minus sign": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_however_it_was_saved(read, text):
    assert read(text).to_dict("list") == EXPECTED
    pd.testing.assert_frame_equal(read(text), read(CLEAN))


def test_numbers_as_names_and_the_row_labels_of_r(read):
    assert read("1,2\n0,1\n1,1\n1,0\n").to_dict("list") == {"1": [0, 1, 1], "2": [1, 1, 0]}
    for text in '"x" "y"\n"1" 5 6\n"2" 7 8\n', '"","x","y"\n"1",5,6\n"2",7,8\n':
        assert read(text)[["x", "y"]].to_numpy().tolist() == [[5, 6], [7, 8]]


def test_na_is_a_level_among_words_and_missing_among_numbers(read):
    table = read("region,pain,age\nNA,None,31\nEU,mild,NA\nNA,,\nNA,NA,NA\n")
    assert list(table["region"]) == ["NA", "EU", "NA", "NA"]
    assert list(table["pain"].dropna()) == ["None", "mild", "NA"]
    assert list(table["age"].isna()) == [False, True, True, True]
    assert len(read("x,y\n1,2\nNA,NA\n,\n3,4\n")) == 3


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,2,0.5,0\nb,0.5,1,-0.25\nc,0,-0.25,3\n",
        "a,b,c\n2,0.5,0\n0.5,1,-0.25\n0,-0.25,3\n",
        "name;a;b;c\nC;0;-0,25;3\nA;2;0,5;0\nB;0,5;1;-0,25\n",
        "a b c\na 2 0.5 0\nb 0.5 1 -0.25\nc 0 -0.25 3\n",
        "164\na b c\n2\n .5 1\n 0 -.25 3",
        ",a,b,c\na,2,0.5,0\nb,,1,-0.25\nc,,,3\n",
    ],
)
def test_a_covariance_matrix_is_labelled(read, text):
    pd.testing.assert_frame_equal(read(text), MATRIX)


def test_an_ambiguous_mark_must_be_named(read):
    for text in "x\tcount\na\t1,234\nb\t56\n", "x;count\na;1,234\nb;56\n":
        with pytest.raises(ParseError, match="1,234 may part decimals or thousands"):
            read(text)
        assert list(read(text, decimal=".")["count"]) == [1234, 56]
        assert list(read(text, decimal=",")["count"]) == [1.234, 56]


def test_other_columns_do_not_mislead_about_the_mark(read):
    table = read("day\tticked\tx\n01.02.2024\t1,2\t1.250\n03.02.2024\t3\t2.500\n")
    assert list(table["x"]) == [1.25, 2.5]
    assert list(table["day"]) == ["01.02.2024", "03.02.2024"]
    assert list(read("x;y\n1.250;0,5\n30;2\n")["x"]) == [1250, 30]


def test_surprises_far_down_the_file(read, monkeypatch):
    monkeypatch.setattr(tables, "_CELLS_AT_ONCE", 1000)
    top = "x;y\n" + "1;2\n3;4\n" * 400
    assert read(top + "5;6,5\n")["y"].iloc[-1] == 6.5
    assert read(top + "5;six\n")["y"].iloc[-1] == "six"
    assert list(read(top + "5;1000\n")["y"].iloc[-2:]) == [4, 1000]
    for rows in 800, 1000:  # inside a chunk, and at the start of one
        with pytest.raises(ParseError, match=f"line {rows + 2}"):
            read("x;y\n" + "1;2\n" * rows + "5;6;7\n1;2\n")
    with pytest.raises(ParseError, match=r"line 20002.*not UTF-8"):
        read("x;y\n" + "1;2\n" * 20_000 + "é;1\n", "latin-1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("x,y\n", "no rows"),
        ("x,y\n\n,kg\na,1\nb,2\n", "line 3: the row ,kg .* units"),
        ("x,y\n(y/n),[code]\ny,a\nn,b\n", "line 2: .* units"),
        (",x,y\n0,a,1\n1,b,0\n,x,y\n0,a,0\n", "row 3 repeats the header"),
        ("x,x\n1,2\n", "column x twice"),
        ("x,y\n1,2\n3,4,5\n6,7\n8,9\n1,1\n", "line 3: 3 fields"),
        ("x,count\n0,5\n1,6\nTotal,11\n", "sum of the others"),
        ('x,y\n1,2\n3,"4\n', "inside string"),
    ],
)
def test_bad_tables(read, text, cause):
    with pytest.raises(ParseError, match=cause):
        read(text)


def test_limits(read, monkeypatch, tmp_path):
    for path in tmp_path, tmp_path / "absent.csv":
        with pytest.raises(AlgstatError, match="cannot read"):
            read_table(path)
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 10)
    with pytest.raises(TooLargeError):
        read(CLEAN)


@pytest.mark.parametrize("separator", ",;\t|")
def test_what_pandas_writes_reads_back(read, separator):
    rng = np.random.default_rng(ord(separator))
    words = ["yes", "no, never", 'a "b"', "NA", "x;y", "New York", "é"]
    for rows in rng.integers(6, 40, 10):
        table = pd.DataFrame(
            {
                "two words": ["yes", *rng.choice(words, rows - 1)],
                "k": rng.integers(0, 3, rows),
                "x": rng.normal(size=rows).round(5),
            }
        ).iloc[:, rng.permutation(3)]
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
        text = table.to_csv(
            sep=separator, decimal=rng.choice([*".,"]), index=False, quoting=quoting
        )
        assert read(text).to_dict("list") == table.to_dict("list")


def test_damaged_tables_give_a_table_or_a_clear_error(read):
    rng = random.Random(0)
    for _ in range(250):
        text = list(rng.choice([*SAVED.values(), MATRIX.to_csv()]))
        for _ in range(rng.randint(1, 5)):
            i = rng.randrange(len(text) + 1)
            text[i : i + rng.choice([0, 1, 9])] = rng.choice([*',;\t "\n.-e1', "", "NA"])
        try:
            table = read("".join(text))
        except ParseError as error:
            assert "table.csv" in str(error)
        else:
            assert len(table) and table.columns.is_unique
