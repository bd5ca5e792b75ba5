"""From what the user has to a sample for a model. Every check of the data is made from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from algstat.errors import AlgstatError
from algstat.graphs.names import quote
from algstat.inference.data.covariances import read_covariance
from algstat.inference.data.frequencies import read_cases
from algstat.inference.data.samples import Sample
from algstat.models.discrete import DiscreteModel
from algstat.models.gaussian import GaussianModel
from algstat.models.model import Model


@dataclass(frozen=True)
class Problem:
    """A model, with its states settled, and its sample. `notes` say how the data were read."""

    model: Any
    sample: Any
    notes: tuple[str, ...]


def prepare(model: Model, data: Any, n: float | None) -> Problem:
    if not isinstance(model, Model):
        raise AlgstatError(
            f"expected a GaussianModel, a DiscreteModel or a ToricModel, got {type(model).__name__}"
            "; write, for example, fit(DiscreteModel(graph), data)"
        )
    if n is not None and (isinstance(n, bool) or not isinstance(n, Real) or not 0 < n < np.inf):
        raise AlgstatError(f"n must be a positive number of cases, got {n!r}")
    table = _frame_or_array(data)
    sample: Sample
    if isinstance(model, GaussianModel):
        sample, notes = read_covariance(table, model.observed, n)
    elif isinstance(model, DiscreteModel):
        declared = model.declared_states
        sample, notes = read_cases(table, {v: declared.get(v) for v in model.observed}, n)
        states = model.states | sample.states
        assumed = model.states
        if changed := [f"{quote(v)} has {k}" for v, k in states.items() if k != assumed[v]]:
            notes.append(f"States taken from the data: {', '.join(changed)}.")
            model = DiscreteModel(model.graph, states, model.markov)
    else:
        sample, notes = read_cases(table, model.family.states, n)  # type: ignore[attr-defined]
    return Problem(model, sample, tuple(notes))


def _frame_or_array(data: Any) -> pd.DataFrame | np.ndarray:
    if isinstance(data, str | PathLike):
        raise AlgstatError("the data must be a table, not a path: use read_table(path)")
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series) and None not in data.index.names:
        return data.rename("count").reset_index()
    try:
        return pd.DataFrame(data) if isinstance(data, Mapping) else np.asarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise AlgstatError(
            f"the data must be a DataFrame or an array of numbers: {error}"
        ) from None
