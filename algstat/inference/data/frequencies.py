"""Discrete data: a row a case, rows with a count column, or an array of counts."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import accumulate
from operator import mul

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError
from algstat.graphs.names import quote
from algstat.inference.data import columns
from algstat.inference.data.levels import read_levels
from algstat.inference.data.samples import Cases, require_total

MAX_LISTED_CELLS = 2**16  # longer tables with no count column are taken to list cases

Declared = Mapping[str, int | None]  # the number of states of each vertex, where it was stated


def read_cases(
    data: pd.DataFrame | np.ndarray, declared: Declared, n: float | None
) -> tuple[Cases, list[str]]:
    """The cases, and notes on how they were read."""
    if isinstance(data, pd.DataFrame):
        cases, notes = _from_frame(data, declared)
    else:
        cases, notes = _from_array(data, declared), []
    if n is not None and cases.counts is not None and math.isclose(cases.n, 1, abs_tol=1e-6):
        cases = replace(cases, counts=cases.counts * n / cases.n, n=float(n))
    require_total(cases.n, n)
    if cases.n < 2:
        raise AlgstatError(
            f"too few cases: the counts add up to {cases.n:g}. With proportions, give n"
        )
    if cases.rows > 16 * cases.cells(declared):
        cases = cases.distinct(cases.vertices)
    return cases, notes


def _from_frame(frame: pd.DataFrame, declared: Declared) -> tuple[Cases, list[str]]:
    if indexed := [v for v in frame.index.names if v in declared and v not in frame]:
        frame = frame.reset_index(indexed)  # as groupby leaves them
    position = columns.match_columns(frame.columns, list(declared))
    if len(frame) < 2:
        raise AlgstatError(f"too few rows: the table has {len(frame)}")
    if frame.index.dtype.kind == "O" and columns.same_labels(frame.index, frame.columns):
        raise AlgstatError(
            "the rows are named as the columns are: a covariance matrix needs a Gaussian model "
            "(--gaussian)"
        )
    coded = {v: read_levels(frame.iloc[:, position[v]], size) for v, size in declared.items()}
    levels, codes = {v: c.levels for v, c in coded.items()}, {v: c.codes for v, c in coded.items()}
    notes = [note for c in coded.values() for note in c.notes]
    cases = Cases(levels, codes, None, float(len(frame)))
    column = columns.count_column(frame, position.values())
    if column is None:
        column = _unnamed_counts(frame, position.values(), cases)
    if column is not None:
        counts = columns.counts_in(column)
        _require_no_totals(cases, counts)
        filled = counts > 0
        codes = {v: code[filled] for v, code in codes.items()}
        cases = Cases(levels, codes, counts[filled], float(counts.sum()))
        if columns.folded(column.name) != "count":
            notes.append(f"The counts are read from {columns.name_of(column)}.")
    elif cases.rows == cases.cells(levels) and _all_differ(cases):
        notes.append("Each cell occurs exactly once: is the column of counts missing?")
    return cases, notes


def _require_no_totals(cases: Cases, counts: np.ndarray) -> None:
    """Refuse margins among the cells, as from R's addmargins: they would count each case again."""
    for v, levels in cases.levels.items():
        for i, level in enumerate(levels):
            if len(levels) > 2 and columns.folded(level) in {*columns.TOTAL_NAMES, "all"}:
                strata = cases.groups([u for u in cases.vertices if u != v])
                gaps = np.bincount(strata, np.where(cases.codes[v] == i, counts, -counts))
                if abs(gaps).max() < 1e-9 * counts.sum():
                    raise AlgstatError(
                        f"the rows in which {quote(v)} is {level!r} hold the sums of the others; "
                        "delete them"
                    )


def _unnamed_counts(frame: pd.DataFrame, taken: Collection[int], cases: Cases) -> pd.Series | None:
    """Catch a table of counts whose count column has another name, lest each cell count once."""
    spare = [i for i, dtype in enumerate(frame.dtypes) if i not in taken and dtype.kind in "iuf"]
    called_n = [i for i in spare if columns.folded(frame.columns[i]) == "n"]
    if called_n and _all_differ(cases):
        return frame.iloc[:, called_n[0]]
    whole = cases.rows == cases.cells(cases.vertices) and _all_differ(cases)
    # Counts come last or first, or beside other numbers such as percentages.
    whole_numbers = [i for i in spare if frame.dtypes.iloc[i].kind != "f"]
    guesses = [(i, [i]) for i in called_n or spare[-1:] + spare[:1]]
    for i, dropped in guesses + [(i, spare) for i in whole_numbers[-1:] if not called_n]:
        rest = frame.iloc[:, [j for j in range(frame.shape[1]) if j not in dropped]]
        if whole or _lists_cells(rest, math.inf if called_n else 2 * len(frame)):
            raise AlgstatError(
                f"no two rows are alike, so {columns.name_of(frame.iloc[:, i])} may hold counts: "
                "name it `count` if it does, and drop it if it does not"
            )
    return None


def _all_differ(cases: Cases) -> bool:
    return cases.groups(cases.vertices).max() + 1 == cases.rows


def _lists_cells(frame: pd.DataFrame, most: float) -> bool:
    """Whether the rows are distinct cells of a table that has fewer than `most`."""
    if len(frame) > MAX_LISTED_CELLS:
        return False
    sizes = (column.astype(str).nunique() for _, column in frame.items())
    small = all(cells < most for cells in accumulate(sizes, mul))
    return small and not frame.astype(str).duplicated().any()


def _from_array(table: np.ndarray, declared: Declared) -> Cases:
    shape = tuple(size or 2 for size in declared.values())
    if table.ndim == len(shape):
        shape = tuple(k or max(m, 2) for k, m in zip(declared.values(), table.shape, strict=True))
    elif table.shape == (math.prod(shape),):
        table = table.reshape(shape)
    if table.shape != shape and (len(shape) > 1 or table.size != shape[0]):
        raise AlgstatError(
            f"an array of counts for {', '.join(map(quote, declared))} must have the shape "
            f"{shape} or be flat, but it has the shape {table.shape}; give cases as a DataFrame"
        )
    for bad, what in (~np.isfinite(table), "missing or infinite"), (table < 0, "negative"):
        if bad.any():
            cell = tuple(np.argwhere(bad)[0].tolist())
            raise AlgstatError(f"the count in cell {cell} is {what}: {table[cell]:g}")
    levels = {v: range(k) for v, k in zip(declared, shape, strict=True)}
    return Cases.from_table(levels, table.reshape(shape))
