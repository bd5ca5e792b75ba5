"""The columns of a data frame: which belongs to a vertex, and which holds counts."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError
from algstat.graphs.names import listing, quote

MISSING_MARKS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", ".", "?", "-"})
COUNT_NAMES = frozenset({"count", "counts", "freq", "frequency"})
TOTAL_NAMES = frozenset({"total", "totals", "grand total", "sum"})


def folded(label: Any) -> str:
    """A label without its letter case, its letters' width and the spaces around it."""
    return unicodedata.normalize("NFKC", str(label)).strip().casefold()


def match_columns(labels: Sequence[Any], vertices: Sequence[str]) -> dict[str, int]:
    """The position of each vertex's column: by its name or, failing that, in another case."""
    names = [str(label) for label in labels]
    found = {v: [i for i, name in enumerate(names) if name == v] for v in vertices}
    free = [(i, folded(name)) for i, name in enumerate(names) if name not in found]
    for v in vertices:
        found[v] = found[v] or [i for i, name in free if name == folded(v)]
    if missing := [v for v in vertices if not found[v]]:
        shown = ", ".join(map(quote, names[:60])) + (", ..." if len(names) > 60 else "")
        raise AlgstatError(
            f"no column for {'vertex' if len(missing) == 1 else 'vertices'} "
            f"{listing(missing, 20)}; the columns found are: {shown or 'none'}. "
            "A vertex that was not measured must be marked latent"
        )
    owner: dict[int, str] = {}
    for v, (i, *others) in found.items():
        if others:
            rivals = listing(names[j] for j in found[v])
            raise AlgstatError(f"vertex {quote(v)} matches more than one column: {rivals}")
        if owner.setdefault(i, v) != v:
            rivals = listing([owner[i], v])
            raise AlgstatError(f"column {quote(names[i])} matches more than one vertex: {rivals}")
    return {v: i for i, v in owner.items()}


def name_of(column: pd.Series) -> str:
    return f"column {quote(str(column.name))}"


def numbers(column: pd.Series) -> np.ndarray:
    """The values of a column that must hold finite numbers."""
    if column.dtype.kind in "mMc":
        raise AlgstatError(f"{name_of(column)} must hold real numbers, not {column.dtype}")
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    bad = ~np.isfinite(values)
    if bad.any():
        row = int(bad.argmax())
        value = column.iloc[row]
        if pd.isna(value) or folded(value) in MISSING_MARKS | {""}:
            raise missing_values(column, bad)
        what = f"the text {value!r}" if isinstance(value, str) else f"{value}, which is not finite,"
        raise AlgstatError(f"{name_of(column)} must hold numbers, but has {what} in row {row + 1}")
    return values


def count_column(frame: pd.DataFrame, taken: Collection[int]) -> pd.Series | None:
    """The column that is named as counts are, unless it belongs to a vertex."""
    names = {i: str(name) for i, name in enumerate(frame.columns) if i not in taken}
    found = [i for i, name in names.items() if folded(name) in COUNT_NAMES]
    if len(found) > 1:
        rivals = listing(names[i] for i in found)
        raise AlgstatError(f"more than one column could hold the counts: {rivals}")
    return frame.iloc[:, found[0]] if found else None


def counts_in(column: pd.Series) -> np.ndarray:
    counts = numbers(column)
    if counts.min() < 0:
        raise AlgstatError(
            f"{name_of(column)} has a negative count, {counts.min():g}, "
            f"in row {counts.argmin() + 1}"
        )
    return counts


def same_labels(rows: Sequence, names: Sequence) -> bool:
    return len(rows) == len(names) and sorted(map(folded, rows)) == sorted(map(folded, names))


def missing_values(column: pd.Series, where: np.ndarray) -> AlgstatError:
    return AlgstatError(
        f"{name_of(column)} has a missing value in {where.sum():,} of {len(where):,} rows, first "
        f"in row {where.argmax() + 1}; no row is dropped unasked: remove or fill them"
    )
