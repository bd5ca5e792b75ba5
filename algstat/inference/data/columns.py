"""The columns of a data frame: which belongs to a vertex, and what its values mean."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError, TooLargeError
from algstat.graphs.names import listing, natural_key, quote

MAX_LEVELS = 1000  # of a vertex whose states come from the data
MAX_FRACTIONAL_LEVELS = 20  # past this, a column of fractions is a measurement
MISSING_MARKS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", ".", "?", "-"})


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
            raise _missing(column, bad)
        what = f"the text {value!r}" if isinstance(value, str) else f"{value}, which is not finite,"
        raise AlgstatError(f"{name_of(column)} must hold numbers, but has {what} in row {row + 1}")
    return values


def states(column: pd.Series, declared: int | None) -> tuple[np.ndarray, tuple[Any, ...]]:
    """The state of each row, and the levels that the states stand for.

    Levels are in the order of the categories if the column has them, and otherwise sorted.
    """
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise AlgstatError(f"{name_of(column)} must hold numbers or text") from None
    if codes.min() < 0:
        raise _missing(column, codes < 0)
    _require_few(column, values, declared)
    seen = values.tolist()
    if blank := [i for i, x in enumerate(seen) if not str(x).strip()]:
        raise _missing(column, np.isin(codes, blank))
    if len(seen) == 1:
        raise AlgstatError(f"{name_of(column)} is constant: every row has {seen[0]!r}")
    if len(seen) != declared:
        _require_unambiguous(column, seen)
    levels = _levels(column, seen, declared)
    position = {level: i for i, level in enumerate(levels)}
    recode = np.array([position[x] for x in seen], np.min_scalar_type(len(levels)))
    return recode.take(codes), levels


def _levels(column: pd.Series, seen: list[Any], declared: int | None) -> tuple[Any, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.categories.tolist()
        levels = [x for x in categories if len(categories) == declared or x in seen]
    elif any(isinstance(x, str) for x in seen):
        numeric = all(map(_is_number, seen))
        levels = sorted(seen, key=lambda x: float(x) if numeric else natural_key(str(x)))
    else:
        levels = sorted(seen)
    if declared is None or declared == len(levels):
        return tuple(levels)
    for numbered in range(declared), range(1, declared + 1):
        if all(x in numbered for x in levels):
            return tuple(numbered)
    return (*levels, *(f"(unseen {i + 1})" for i in range(declared - len(levels))))


def _is_number(value: Any) -> bool:
    try:
        return bool(np.isfinite(float(value)))
    except (TypeError, ValueError):
        return False


def _require_few(column: pd.Series, values: pd.Index, declared: int | None) -> None:
    found = f"{name_of(column)} has {len(values):,} levels"
    if declared is not None:
        if len(values) > declared:
            shown = listing(map(str, values[:100]), 8)
            raise AlgstatError(f"{found} ({shown}), but the model gives it {declared} states")
        return
    advice = "group its values, or use a Gaussian model"
    if values.dtype.kind == "f" and len(values) > MAX_FRACTIONAL_LEVELS and any(values % 1):
        raise AlgstatError(f"{found} and looks continuous: {advice}")
    if len(values) > MAX_LEVELS:
        raise TooLargeError(f"{found}, past the limit of {MAX_LEVELS:,}: {advice}")


def _require_unambiguous(column: pd.Series, seen: list[Any]) -> None:
    remedy = f"or give the vertex {len(seen)} states if these are its levels"
    spelling: dict[str, Any] = {}
    for level in seen:
        if (other := spelling.setdefault(folded(level).rstrip("."), level)) is not level:
            raise AlgstatError(
                f"{name_of(column)} has the levels {other!r} and {level!r}, which differ only in "
                f"letter case, spaces, a stop or type: spell them alike, {remedy}"
            )
    text = [x for x in seen if not _is_number(x)]
    if text and len(text) < len(seen) and all(folded(x) in MISSING_MARKS for x in text):
        raise AlgstatError(
            f"{name_of(column)} has {text[0]!r} among numbers, which may be a missing value or a "
            f"level: remove those rows, {remedy}"
        )


def _missing(column: pd.Series, where: np.ndarray) -> AlgstatError:
    return AlgstatError(
        f"{name_of(column)} has a missing value in {where.sum():,} of {len(where):,} rows, first "
        f"in row {where.argmax() + 1}; no row is dropped unasked: remove or fill them"
    )
