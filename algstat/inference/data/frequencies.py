"""Discrete data: a row a case, rows with a count column, or an array of counts."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError
from algstat.graphs.names import listing, quote
from algstat.inference.data import columns
from algstat.inference.data.samples import Cases

COUNT_NAMES = frozenset({"count", "counts", "freq", "frequency"})
MAX_TOTAL = 10**12  # past this, rounding error shows in a deviance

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


def require_total(total: float, n: float | None) -> None:
    if n is not None and not math.isclose(n, total):
        raise AlgstatError(f"n is {n:g}, but the data hold {total:g} cases; leave n out")
    if total > MAX_TOTAL:
        raise AlgstatError(f"the counts add up to {total:g}, past the limit of {MAX_TOTAL:g}")


def count_column(frame: pd.DataFrame, taken: Collection[int]) -> pd.Series | None:
    """The column that is named as counts are, unless it belongs to a vertex."""
    names = {i: str(name) for i, name in enumerate(frame.columns) if i not in taken}
    found = [i for i, name in names.items() if columns.folded(name) in COUNT_NAMES]
    if len(found) > 1:
        rivals = listing(names[i] for i in found)
        raise AlgstatError(f"more than one column could hold the counts: {rivals}")
    return frame.iloc[:, found[0]] if found else None


def counts_in(column: pd.Series) -> np.ndarray:
    counts = columns.numbers(column)
    if counts.min() < 0:
        raise AlgstatError(
            f"{columns.name_of(column)} has a negative count, {counts.min():g}, "
            f"in row {counts.argmin() + 1}"
        )
    return counts


def _from_frame(frame: pd.DataFrame, declared: Declared) -> tuple[Cases, list[str]]:
    position = columns.match_columns(frame.columns, list(declared))
    if len(frame) < 2:
        raise AlgstatError(f"too few rows: the table has {len(frame)}")
    codes, levels, notes = {}, {}, []
    for v, size in declared.items():
        codes[v], levels[v] = columns.states(frame.iloc[:, position[v]], size)
        if marks := [x for x in levels[v] if columns.folded(x) in columns.MISSING_MARKS]:
            notes.append(f"{marks[0]!r} is read as a level of {quote(v)}, not as a missing value.")
    cases = Cases(levels, codes, None, float(len(frame)))
    column = count_column(frame, position.values())
    if column is None:
        column = _unnamed_counts(frame, position.values(), cases)
    if column is not None:
        counts = counts_in(column)
        filled = counts > 0
        codes = {v: code[filled] for v, code in codes.items()}
        cases = Cases(levels, codes, counts[filled], float(counts.sum()))
        if columns.folded(column.name) != "count":
            notes.append(f"The counts are read from {columns.name_of(column)}.")
    return cases, notes


def _unnamed_counts(frame: pd.DataFrame, taken: Collection[int], cases: Cases) -> pd.Series | None:
    """Catch a table of counts whose count column has another name, lest each cell count once."""
    spare = [frame.iloc[:, i] for i in range(frame.shape[1]) if i not in taken]
    spare = [column for column in spare if column.dtype.kind in "iuf"]
    called_n = [column for column in spare if columns.folded(column.name) == "n"]
    if not spare or not (called_n or cases.rows == cases.cells(cases.vertices)):
        return None
    distinct = cases.groups(cases.vertices).max() + 1 == cases.rows
    if called_n and distinct:
        return called_n[0]
    if distinct or (called_n and not frame.drop(columns=called_n[0].name).duplicated().any()):
        raise AlgstatError(
            f"no two rows are alike, so {columns.name_of((called_n or spare)[-1])} may hold "
            "counts: name it `count` if it does, and drop it if it does not"
        )
    return None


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
