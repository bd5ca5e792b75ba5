"""Tables of results as text, CSV, LaTeX or JSON records. Users' names stay text in each."""

import csv
import io
import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from algstat.algebra.printing import latex_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # what a spreadsheet would evaluate
_PLAIN_WORD = re.compile(r"[A-Za-z0-9.,:;()=/]+")
_LATEX_SIGNS = {
    "_||_": r"\perp\!\!\!\perp",
    "|": r"\mid",
    "<=": r"\le",
    "->": r"\to",
    "<->": r"\leftrightarrow",
    "--": "-",
}
_LONG_CELL = 30


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as JSON takes them, with None for what is missing."""
    return [dict(zip(table.columns, row, strict=True)) for row in _rows(table)]


def text_table(table: pd.DataFrame) -> list[str]:
    """The lines of a table with its columns aligned: numbers to the right, words to the left."""
    columns = []
    for name, cells, numeric in _shown_columns(table):
        width = max(map(len, [name, *cells]))
        columns.append([c.rjust(width) if numeric else c.ljust(width) for c in [name, *cells]])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def csv_table(table: pd.DataFrame) -> str:
    """CSV with all digits. Text that a spreadsheet would run as a formula gets an apostrophe."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for row in [table.columns, *_rows(table)]:
        cells = (_short(cell) if isinstance(cell, dict) else cell for cell in row)
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in cells
        )
    return output.getvalue()


def latex_table(table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A `tabular` for amsmath, with a paragraph for each note."""
    columns, alignment = [], ""
    for name, cells, numeric in _shown_columns(table):
        columns.append([_latex(name), *map(_latex_number if numeric else _latex, cells)])
        long = any(len(cell) > _LONG_CELL for cell in cells)
        alignment += "r" if numeric else r"p{0.3\linewidth}" if long else "l"
    header, *rows = [" & ".join(row) + r" \\" for row in zip(*columns, strict=True)]
    lines = [rf"\begin{{tabular}}{{{alignment}}}", header, r"\hline", *rows, r"\end{tabular}"]
    return "\n\n".join(["\n".join(lines), *map(_latex, notes)])


def _latex_number(cell: str) -> str:
    digits, _, exponent = cell.partition("e")
    return rf"${digits} \cdot 10^{{{int(exponent)}}}$" if exponent else cell and f"${digits}$"


def _latex(text: str) -> str:
    """Text set word by word, so that TeX can break its lines."""
    return " ".join(
        word if _PLAIN_WORD.fullmatch(word) else f"${_LATEX_SIGNS.get(word) or latex_text(word)}$"
        for word in text.split()
    )


def _shown_columns(table: pd.DataFrame) -> list[tuple[str, list[str], bool]]:
    """The name, the short cells and the alignment of each column that is not empty."""
    columns = [
        (str(name), [_short(_plain(cell)) for cell in column], column.dtype.kind in "iuf")
        for name, column in table.items()
    ]
    return [column for column in columns if any(column[1]) or table.empty]


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    return [list(map(_plain, row)) for row in table.itertuples(index=False, name=None)]


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or cell is pd.NA or (isinstance(cell, float) and not math.isfinite(cell)):
        return None
    return cell if isinstance(cell, Real | str | dict | list | tuple) else str(cell)


def _short(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, dict):
        return ", ".join(f"{key}: {value}" for key, value in cell.items()) or "none"
    if isinstance(cell, float):
        return f"{cell:.4g}" if abs(cell) < 1 else f"{cell:.6g}"
    return "".join(c if c.isprintable() else " " for c in str(cell))
