"""A test of each constraint of a model. No model is fitted, and the whole table is never built."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from algstat.errors import TooLargeError
from algstat.graphs.graph import Graph
from algstat.graphs.separation import separator
from algstat.graphs.statements import Statement
from algstat.inference.checks import covariances, tables
from algstat.inference.checks.outcomes import Outcome, remarks, untested
from algstat.inference.checks.verma import verma
from algstat.inference.data.problems import Problem, prepare
from algstat.inference.data.samples import Cases, Covariance
from algstat.inference.reports import Report
from algstat.jobs import checkpoint, supervise
from algstat.models.constraints import Constraint, Independence, RankConstraint
from algstat.models.equations.binomials import BinomialConstraint, NoInteraction
from algstat.models.equations.verma import VermaConstraint
from algstat.models.inequalities.inequality import Inequality
from algstat.models.linear.identifiability import HalfTrekEquation
from algstat.models.model import Model

__all__ = ["check"]

CASES_PER_CELL = 10  # with fewer on average, the data do not fill a table
MAX_WHOLE_CELLS = {"independence": 2**12, "verma": 2**10, "flattening": 2**9}
BATCH_CELLS = 2**13  # constraints whose joint margin is no larger share one pass over the rows


def check(model: Model, data: Any, n: float | None = None) -> Report:
    """A DataFrame with a row for each constraint and inequality of a model, and its test.

    `p_adjusted` allows for the number of tests (Holm 1979): the data contradict the model at level
    α if any is below α. A constraint with more cells than the data can fill is replaced by its
    low-order consequences. `attrs["complete"]` says whether the rows test all the model's
    equations, and `attrs["notes"]`, printed under them, what was left out.

    >>> from algstat import DiscreteModel
    >>> check(DiscreteModel("x, y"), [[10, 5], [4, 12]])
      constraint          kind  statistic  df  p_value  p_adjusted
    0   x _||_ y  independence      5.594   1  0.01802     0.01802
    """
    problem = prepare(model, data, n)
    return supervise("check", lambda: _check(problem))


def _check(problem: Problem) -> Report:
    model, sample, gaps = problem.model, problem.sample, []
    try:
        equations = model.constraints()
        if not equations.complete:
            gaps.append("the model may have other equations, which vanishing_ideal() finds")
    except TooLargeError as error:
        if not hasattr(model, "graph"):
            raise
        gaps.append(f"only independences are tested, as {error}")
        equations = list(_pairs(model, combinations(model.observed, 2)))
    planned = {c: _consequences(c, model, sample) for c in equations}
    inequalities = model.inequalities()
    tested = [*dict.fromkeys(c for parts in planned.values() for c in parts), *inequalities]

    rows: list[tuple] = []
    reduced = sum(parts != [c] for c, parts in planned.items())
    for constraint, margin in _with_margins(tested, sample):
        checkpoint(f"constraint {len(rows) + 1} of {len(tested)}")
        outcome = _test(constraint, margin)
        reduced += outcome.partial and constraint in planned
        rows.append((str(constraint), constraint.kind, *outcome[:4]))
    if reduced:
        gaps.append(
            f"{reduced} of {len(planned)} constraints span more cells than the data can fill, "
            "so their low-order consequences are tested"
        )
    if idle := sum(not df for _, _, _, df, _, _ in rows):
        gaps.append(f"the data hold nothing to test {idle} of {len(rows)} rows")
    return _report(rows, gaps, [*problem.notes], getattr(inequalities, "complete", True))


def _report(rows: list[tuple], gaps: list[str], notes: list[str], all_inequalities: bool) -> Report:
    types = {"statistic": float, "df": int, "p_value": float}
    report = Report(rows, columns=["constraint", "kind", *types, "note"]).astype(types)
    adjusted = holm(report["p_value"].to_numpy(), int((report["df"] > 0).sum()))
    report.insert(5, "p_adjusted", adjusted)
    if not report["df"].any():
        reason = "the data say nothing on the constraints" if rows else "no constraint was found"
        notes.append(f"Nothing to test: {reason}. This is no evidence for the model.")
    if gaps:
        notes.append(f"This list is incomplete: {'; '.join(gaps)}.")
    if not all_inequalities:
        notes.append("The latents may impose inequalities that are not tested here.")
    report.attrs = {"complete": not gaps, "notes": tuple(notes)}
    return report


def holm(p_values: np.ndarray, tests: int) -> np.ndarray:
    """Holm's step-down adjustment, where all but `tests` of the p-values are idle ones."""
    order = p_values.argsort(kind="stable")
    adjusted = np.empty_like(p_values)
    remaining = np.maximum(tests - np.arange(len(order)), 1)
    adjusted[order] = np.maximum.accumulate(p_values[order] * remaining).clip(max=1)
    return adjusted


def _consequences(constraint: Constraint, model: Any, sample: Any) -> list[Constraint]:
    """The constraint itself if the data fill its table, and otherwise smaller ones."""
    if not isinstance(sample, Cases) or constraint.kind not in MAX_WHOLE_CELLS:
        return [constraint]
    most = min(sample.n / CASES_PER_CELL, MAX_WHOLE_CELLS[constraint.kind])
    if sample.cells(constraint.vertices) <= max(most, 16):
        return [constraint]
    if isinstance(constraint, Independence):
        statement = constraint.statement
        return list(_pairs(model, product(*_sides(constraint, statement.a, statement.b))))
    if isinstance(constraint, VermaConstraint):
        return list(constraint.by_vertex())
    assert isinstance(constraint, RankConstraint)
    sides = _sides(constraint, constraint.rows, constraint.columns)
    blocks = product(*(_blocks(side, constraint.rank, sample) for side in sides))
    return [replace(constraint, rows=rows, columns=columns) for rows, columns in blocks]


def _pairs(model: Any, pairs: Iterable[Sequence[str]]) -> Iterator[Independence]:
    """Each pair that can be separated, given a minimal separator."""
    if hasattr(model, "graph"):
        graph = model.graph
    else:
        lines = {pair for facet in model.facets for pair in combinations(facet, 2)}
        graph = Graph(vertices=model.observed, undirected=lines)
    for pair in pairs:
        checkpoint()
        a, b = graph.ordered(pair)
        if (given := separator(graph, a, b)) is not None:
            yield Independence(Statement(a, b, given), model.family.space)


def _blocks(side: list[str], rank: int, sample: Cases) -> list[frozenset[str]]:
    """Runs of vertices that cover a side, each just long enough to have over `rank` states."""
    blocks, block = [], []
    for v in side:
        block.append(v)
        if sample.cells(block) > rank:
            blocks.append(frozenset(block))
            block = []
    if block:
        for v in (v for v in reversed(side) if v not in block and sample.cells(block) <= rank):
            block.append(v)
        blocks.append(frozenset(block))
    return blocks


def _sides(constraint: Constraint, *sets: frozenset[str]) -> list[list[str]]:
    return [[v for v in constraint.vertices if v in members] for members in sets]


def _with_margins(constraints: list[Constraint], sample: Any) -> Iterator[tuple[Constraint, Any]]:
    """Each constraint with a sample that has its vertices, and few rows where that is possible."""
    batches: list[tuple[dict[str, None], list[Constraint]]] = []
    if not isinstance(sample, Cases) or sample.rows <= 4 * BATCH_CELLS:
        yield from ((constraint, sample) for constraint in constraints)
        return
    for constraint in constraints:
        own = dict.fromkeys(constraint.vertices)
        if not batches or sample.cells(batches[-1][0] | own) > BATCH_CELLS:
            batches.append(({}, []))
        batches[-1][0].update(own)
        batches[-1][1].append(constraint)
    for vertices, members in batches:
        margin = sample.distinct(list(vertices)) if len(members) > 1 else sample
        yield from ((constraint, margin) for constraint in members)


def _test(constraint: Constraint, sample: Any) -> Outcome:
    try:
        if isinstance(sample, Covariance):
            return _test_covariance(constraint, sample)
        return _test_table(constraint, sample)
    except TooLargeError as error:
        return untested(str(error))


def _test_covariance(c: Constraint, sample: Covariance) -> Outcome:
    if isinstance(c, Independence):
        a, b, given = _sides(c, c.statement.a, c.statement.b, c.statement.given)
        return covariances.independence(sample, a, b, given)
    if isinstance(c, RankConstraint):
        rows, columns = _sides(c, c.rows, c.columns)
        return covariances.rank_at_most(sample, rows, columns, c.rank)
    assert isinstance(c, HalfTrekEquation)
    return covariances.half_trek(sample, c)


def _test_table(c: Constraint, sample: Cases) -> Outcome:
    if isinstance(c, Independence):
        given, a, b = _sides(c, c.statement.given, c.statement.a, c.statement.b)
        strata = sample.stratified(given, a, b)
        outcome = tables.independence(strata)
        nominal = sample.cells(given) * (sample.cells(a) - 1) * (sample.cells(b) - 1)
        adjusted = 0 < outcome.df < nominal and f"df adjusted for empty margins (nominal {nominal})"
        return outcome._replace(note=remarks(adjusted, outcome.note))
    if isinstance(c, RankConstraint):
        strata = sample.stratified(*_sides(c, c.given, c.rows, c.columns))
        return tables.rank_at_most(strata, c.rank)
    if isinstance(c, VermaConstraint):
        return verma(c, sample)
    if isinstance(c, NoInteraction):
        return tables.no_interaction(c, sample)
    if isinstance(c, BinomialConstraint):
        return tables.binomial(sample.margin(c.vertices).ravel(), np.array(c.move, float))
    from algstat.inference.checks.inequalities import inequality

    assert isinstance(c, Inequality)
    return inequality(c, sample)
