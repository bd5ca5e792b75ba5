"""The results of tests: tables that carry their caveats, and simulated p-values."""

from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

__all__ = ["MonteCarloTest", "Report"]


class Report(pd.DataFrame):
    """A DataFrame that prints the sentences of `attrs["notes"]` under its rows."""

    @property
    def _constructor(self) -> type:
        return Report

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.attrs.get("notes", ()))

    def __repr__(self) -> str:
        if self.empty and self.notes:
            return "\n".join(self.notes)
        shown = self.loc[:, [name != "note" or any(self["note"]) for name in self.columns]]
        rows = shown.to_string(max_rows=pd.get_option("display.max_rows"), float_format=_short)
        return "\n".join([rows, *self.notes])

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        return table and table + "".join(f"<p>{escape(note)}</p>" for note in self.notes)


def _short(number: Any) -> str:
    return f"{number:.2f}" if abs(number) >= 100 else f"{number:.4g}"


@dataclass(frozen=True)
class MonteCarloTest:
    """A p-value from `samples` simulated data sets; `standard_error` is its Monte Carlo error."""

    statistic: float
    p_value: float
    standard_error: float
    samples: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        summary = (
            f"statistic {_short(self.statistic)}, p = {self.p_value:.3g} "
            f"(Monte Carlo error {self.standard_error:.2g}, {self.samples:,} samples)"
        )
        return "\n".join([summary, *self.notes])
