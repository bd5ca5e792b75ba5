"""Tables of data, as people and spreadsheets save them."""

import os
import unicodedata
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError, ParseError, TooLargeError
from algstat.files import PathLike, read_text
from algstat.formats.table_layout import (
    MISSING,
    NUMBER,
    NUMBERS_BY_MARK,
    Layout,
    decimal_mark,
    find_layout,
)
from algstat.graphs.names import natural_key
from algstat.inference.data.columns import TOTAL_NAMES

__all__ = ["read_table"]

MAX_TABLE_BYTES = 8_000_000_000
MAX_LINE_LENGTH = 5_000_000

_SAMPLED_LINES = 500
_CELLS_AT_ONCE = 5_000_000
_FENCE = "```"  # it closes a table copied from Markdown; the opening one passes as a title


def read_table(path: PathLike, decimal: str | None = None) -> pd.DataFrame:
    """The table in a text file: one row a case, cases with a count column, or a covariance matrix.

    The separator, the decimal mark and the header's row are told from the file. Columns of numbers
    are numeric, and there an empty cell or a code such as NA is NaN. Other columns are categorical,
    and only an empty cell is missing: NA and None are levels. No row is dropped unless it is blank.
    A covariance matrix, whole or as a triangle, comes back with its names as the index too.

    `decimal` is "." or ",", for a file in which numbers like 1,234 leave that open.
    """
    if decimal not in (None, ".", ","):
        raise AlgstatError(f'decimal must be "." or ",", got {decimal!r}')
    try:
        if os.path.getsize(path) > MAX_TABLE_BYTES:
            raise TooLargeError(f"{path} is larger than the limit of {MAX_TABLE_BYTES:,} bytes")
        return _as_matrix(_read(path, decimal))
    except ParseError as error:
        raise ParseError(f"{error.reason} (in {path})", error.line) from None
    except (OSError, UnicodeDecodeError):
        read_text(path, MAX_TABLE_BYTES)  # meets the same fault, and names its cause and line
        raise


def _read(path: PathLike, decimal: str | None) -> pd.DataFrame:
    layout = find_layout(_first_lines(path))
    numeric = [j for j, cells in enumerate(layout.columns) if all(map(NUMBER.fullmatch, cells))]
    decimal = decimal or decimal_mark([layout.columns[j] for j in numeric], layout.separator)
    # Reading codes such as NA as missing keeps the parser fast, but hides which rows were blank.
    frame = _parse(path, layout, decimal, coded=numeric)
    if _blank_rows(frame).any():
        frame = _parse(path, layout, decimal, coded=[])
        frame = frame[~_blank_rows(frame)].reset_index(drop=True)
    last = frame.iloc[-1, 0]
    if str(last).strip() == _FENCE and len(frame) > 1:
        frame, last = frame.iloc[:-1], frame.iloc[-2, 0]
    if str(last).strip().casefold() in TOTAL_NAMES and (frame[0] == last).sum() == 1:
        raise ParseError(f"the last row, {last}, looks like a sum of the others; delete it")
    names = [_tidy(name) for name in layout.names]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise ParseError(f"the header has the column {repeated[0]} twice", layout.skipped)
    columns = {
        name or f"Unnamed: {j}": _typed(frame.pop(j), decimal, layout.separator)
        for j, name in enumerate(names)
        if name or frame[j].notna().any()
    }
    table = pd.DataFrame(columns, copy=False)
    _require_one_header(table[[name for name in names if name]])
    return table


def _require_one_header(table: pd.DataFrame) -> None:
    """Files joined end to end repeat the header, which would add a level to each column."""
    if table.shape[1] < 2 or any(dtype.kind != "O" for dtype in table.dtypes):
        return
    again = np.logical_and.reduce([table[name] == name for name in table])
    if again.any():
        raise ParseError(f"row {again.argmax() + 1} repeats the header; delete it")


def _first_lines(path: PathLike) -> list[str]:
    with open(path, encoding="utf-8-sig") as file:
        if not file.seekable():
            raise AlgstatError(f"cannot read a table from the pipe {path}; save it to a file")
        lines = list(islice(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), _SAMPLED_LINES))
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise TooLargeError(f"line {number} of {path} has over {MAX_LINE_LENGTH:,} characters")
        if "\0" in line:
            raise ParseError("this is not UTF-8 text; save the table as CSV in UTF-8", number)
    return lines


def _parse(path: PathLike, layout: Layout, decimal: str | None, coded: list[int]) -> pd.DataFrame:
    """The rows below the header, in columns numbered from 0."""
    positions = range(len(layout.names))
    worded = [j for j in positions if not any(map(NUMBER.fullmatch, layout.columns[j]))]
    pieces: list[list[pd.Series]] = [[] for _ in positions]
    try:
        with pd.read_csv(
            path,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            header=None,
            names=positions,
            skiprows=layout.skipped,
            skipinitialspace=True,
            decimal=decimal if decimal and decimal != layout.separator else ".",
            keep_default_na=False,
            na_values={j: ["", *MISSING] if j in coded else [""] for j in positions},
            dtype={j: "category" for j in worded if layout.columns[j]},
            encoding="utf-8-sig",
            compression=None,
            chunksize=max(_SAMPLED_LINES, _CELLS_AT_ONCE // len(positions)),
            low_memory=False,
        ) as chunks:
            for chunk in chunks:
                for j, column in chunk.items():
                    pieces[j].append(_compact(column))
    except pd.errors.ParserError as error:
        raise ParseError(str(error).rpartition("error: ")[2].strip()) from None
    columns = {j: pd.concat(pieces.pop(0), ignore_index=True) for j in positions}
    return pd.DataFrame(columns, copy=False)


def _compact(column: pd.Series) -> pd.Series:
    """Small integers in a byte each, so that a table and its pieces fit in memory together."""
    small = column.dtype.kind == "i" and column.min() >= -128 and column.max() <= 127
    return column.astype(np.int8) if small else column


def _blank_rows(frame: pd.DataFrame) -> np.ndarray:
    blank = np.ones(len(frame), dtype=bool)
    for j in frame:
        blank &= frame[j].isna().to_numpy()
        if not blank.any():
            break
    return blank


def _typed(column: pd.Series, decimal: str | None, separator: str) -> Any:
    """A column as integers, floats or levels. Text is tidied once for each distinct cell."""
    values = column.to_numpy() if column.dtype.kind in "iuf" else None
    if values is None:
        codes, distinct = pd.factorize(column)
        cells = [_tidy(cell) if isinstance(cell, str) else cell for cell in distinct]
        numbers = _numbers(cells, decimal, separator)
        if numbers is None:
            levels = sorted(set(map(str, cells)) - {""}, key=natural_key)
            factor = pd.Categorical([str(cell) or None for cell in cells], categories=levels)
            return factor.take(codes, allow_fill=True)
        values = np.append(numbers, np.nan)[codes]
    whole = values.dtype.kind == "i" or (np.all(np.abs(values) < 2**53) and not np.any(values % 1))
    return values.astype(np.int64, copy=False) if whole else values


def _numbers(cells: list[Any], decimal: str | None, separator: str) -> list[float] | None:
    """The values of cells that are numbers in some spelling or missing; None if one is not."""
    present = [cell for cell in cells if cell != "" and cell not in MISSING]
    spelt = [cell for cell in present if isinstance(cell, str)]
    if not all(map(NUMBER.fullmatch, spelt)) or any(isinstance(cell, bool) for cell in present):
        return None
    point = decimal or decimal_mark([spelt], separator) or "."
    if not all(map(NUMBERS_BY_MARK[point].fullmatch, spelt)):
        return None
    plain = str.maketrans({".": None, ",": None, " ": None, "−": "-"} | {point: "."})
    values = {cell: float(cell.translate(plain)) for cell in spelt}
    return [values.get(cell, np.nan) if isinstance(cell, str) else cell for cell in cells]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _as_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` labelled on both sides if it is a covariance matrix, and otherwise as it is."""
    size, width = frame.shape
    if not 2 <= size <= width:
        return frame
    labels = _row_labels(frame)
    if labels is None and size < width:
        return frame
    names = [name for name in frame.columns if labels is None or name in labels]
    matrix = frame.set_axis(labels or names).loc[names, names]
    if any(dtype.kind not in "iuf" for dtype in matrix.dtypes):
        return matrix if labels else frame
    values = matrix.to_numpy(dtype=float)
    if any(np.isnan(half[np.triu_indices(size, 1)]).all() for half in (values, values.T)):
        values = np.where(np.isnan(values), values.T, values)
    if labels or (np.array_equal(values, values.T) and np.all(values.diagonal() > 0)):
        return pd.DataFrame(values, index=matrix.index, columns=matrix.columns)
    return frame


def _row_labels(frame: pd.DataFrame) -> list[str] | None:
    """The names of other columns, if some column gives each row one of its own."""
    spelling = {name.casefold(): name for name in frame} | {name: name for name in frame}
    for j, name in enumerate(frame):
        # Numbers are labels only in front of a square, as the vertices 1, 2 and 3 would be.
        if frame[name].dtype.kind == "O" or (j == 0 and frame.shape[1] == len(frame) + 1):
            cells = map(str, frame[name])
            labels = [spelling.get(cell) or spelling.get(cell.casefold(), name) for cell in cells]
            if len(set(labels) - {name}) == len(frame):
                return labels
    return None
