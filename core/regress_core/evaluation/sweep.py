"""Trying a range of values for one parameter, on the same folds."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regress_core.analysis.dataset import Dataset
from regress_core.analysis.fit import Fit
from regress_core.errors import InputError, RegressError
from regress_core.evaluation.curves import (
    ErrorCurve,
    Trial,
    plot_curves,
    run_trial,
    split_for_curve,
)
from regress_core.evaluation.folds import Splits, Validation
from regress_core.evaluation.grids import Grid, sweepable
from regress_core.evaluation.jobs import run_jobs
from regress_core.evaluation.scores import Scores, score
from regress_core.evaluation.verdict import Kind, Verdict
from regress_core.formatting import format_number, listing, quoted
from regress_core.plugin.method import Method
from regress_core.plugin.task import Task
from regress_core.plugin.views import Axis, Layer, Plot, Rule
from regress_core.prediction.rows import encode_rows
from regress_core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Sweep:
    """The curves and `kinds` have an entry for each of `grid.values`: those that could be fitted.

    `best` has the lowest validation error. The verdict's kind is that of the current value.
    `failures` gives the reason for each value that was skipped.
    """

    grid: Grid
    label: str
    training: ErrorCurve
    validation: ErrorCurve
    kinds: tuple[Kind, ...]
    best: float
    verdict: Verdict
    failures: Mapping[float, str]
    notes: tuple[str, ...]
    plot: Plot

    def nearest(self, position: float) -> float:
        """The value to adopt for a click at `position`, in the parameter's own units."""
        scale = math.log if self.grid.log and position > 0 else float
        return min(self.grid.values, key=lambda value: abs(scale(value) - scale(position)))


def sweep(
    fit: Fit,
    name: str,
    validation: Validation,
    task: Task | None = None,
    test_table: Table | None = None,
    *,
    values: Sequence[float] | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Vary the parameter `name` of `fit`, over `values` or else its grid and its current value."""
    task = task or Task()
    grid, current = _choose_grid(fit, name, values)
    splits = split_for_curve(fit.dataset, validation, test_table)
    settings = [{**fit.setup.params, name: value} for value in grid.values]
    job = partial(_sweep_fold, fit.dataset, fit.method, settings, splits)
    by_fold = run_jobs([partial(job, fold) for fold in splits.folds], task, executor)

    members = [np.flatnonzero(splits.cases.fold == fold) for fold in splits.folds]
    failures, scores, training_mse = {}, [], []
    for value, outcomes in zip(grid.values, zip(*by_fold, strict=True), strict=True):
        task.progress(1)
        if reasons := [outcome for outcome in outcomes if isinstance(outcome, str)]:
            failures[value] = reasons[0]
            continue
        predicted = np.empty(len(splits.cases.rows))
        for among, trial in zip(members, outcomes, strict=True):
            predicted[among] = trial.predicted
        scores.append(score(splits.cases, predicted))
        training_mse.append([trial.training_mse for trial in outcomes])
    if not scores:
        raise InputError(f"No value of “{grid.title}” could be fitted. {failures[grid.values[0]]}")

    grid = replace(grid, values=tuple(value for value in grid.values if value not in failures))
    training = ErrorCurve.over_folds(np.array(training_mse))
    held_out = ErrorCurve(
        np.sqrt([s.mse for s in scores]), np.array([s.sd.rmse or 0.0 for s in scores])
    )
    best = int(np.argmin(held_out.rmse))
    kinds = _classify(scores, training, best)
    marks: list[Layer] = [Rule("x", grid.values[best], "Best", color=2)]
    if current in grid.values and current != grid.values[best]:
        marks.append(Rule("x", current, "Current"))
    axis = Axis(grid.title, "log" if grid.log else "linear")
    return Sweep(
        grid,
        splits.label,
        training,
        held_out,
        kinds,
        grid.values[best],
        _judge(grid, kinds, best, current),
        failures,
        (*splits.notes, *_note_failures(failures)),
        plot_curves(axis, np.array(grid.values, float), training, held_out, splits.label, marks),
    )


def _choose_grid(fit: Fit, name: str, values: Sequence[float] | None) -> tuple[Grid, Any]:
    params = fit.params.model_dump(mode="json")
    grids = {g.name: g for g in sweepable(fit.method.params.model_json_schema(), params)}
    if name not in grids:
        others = f"It has {quoted(list(grids))}." if grids else "It has none."
        raise InputError(f"“{name}” is not a number to tune in {fit.name}. {others}")
    grid = grids[name]
    current = fit.summary.chosen.get(name) if params[name] is None else params[name]
    if not values:
        shown = current is not None and (current > 0 or not grid.log)
        values = [*grid.values, current] if shown else grid.values
    log = grid.log and min(values) > 0
    return replace(grid, values=tuple(sorted(set(values))), log=log), current


def _sweep_fold(
    dataset: Dataset,
    method: Method,
    settings: Sequence[Mapping[str, Any]],
    splits: Splits,
    fold: int,
    task: Task,
) -> list[Trial | str]:
    """Each setting's trial or reason for failing. They share one `Data`, and so its cache."""
    cases = splits.cases
    among = np.flatnonzero(cases.fold == fold)
    training = dataset.subset(splits.training(fold))
    x = encode_rows(training.coding, cases.table, cases.rows[among])
    outcomes: list[Trial | str] = []
    for index, params in enumerate(settings):
        part = task.part(index / len(settings), (index + 1) / len(settings))
        try:
            outcomes.append(run_trial(training, method, params, cases, among, x, part))
        except RegressError as error:
            outcomes.append(str(error))
    return outcomes


def _classify(scores: Sequence[Scores], training: ErrorCurve, best: int) -> tuple[Kind, ...]:
    """A value that predicts worse than the best overfits if it trains better, else underfits."""

    def kind(index: int) -> Kind:
        if scores[index].matches(scores[best]):
            return "good"
        # Where both interpolate, the training errors differ by rounding alone.
        margin = 1e-6 * math.sqrt(scores[best].mse)
        return "underfit" if training.rmse[index] > training.rmse[best] + margin else "overfit"

    return tuple(map(kind, range(len(scores))))


def _judge(grid: Grid, kinds: Sequence[Kind], best: int, current: Any) -> Verdict:
    names = [format_number(value) for value in grid.values]
    if set(kinds) == {"good"}:
        return Verdict("good", f"{grid.title} makes no difference that matters over this range.")
    sentences = [f"{grid.title} {names[best]} predicts best."]
    first = last = best
    while first > 0 and kinds[first - 1] == "good":
        first -= 1
    while last < len(kinds) - 1 and kinds[last + 1] == "good":
        last += 1
    if first < last:
        sentences.append(f"Anything from {names[first]} to {names[last]} does about as well.")
    elif best in (0, len(kinds) - 1):
        sentences.append("That is the end of the range tried.")
    if first > 0:
        sentences.append(f"At {names[first - 1]} and below, {_describe(kinds[:first])}.")
    if last < len(kinds) - 1:
        sentences.append(f"At {names[last + 1]} and above, {_describe(kinds[last + 1 :])}.")
    kind = kinds[grid.values.index(current)] if current in grid.values else "fair"
    return Verdict(kind, " ".join(sentences))


def _describe(kinds: Sequence[Kind]) -> str:
    commonest = max(("underfit", "overfit"), key=list(kinds).count)
    return f"the model {'' if len(set(kinds)) == 1 else 'mostly '}{commonest}s"


def _note_failures(failures: Mapping[float, str]) -> list[str]:
    if not failures:
        return []
    names = [format_number(value) for value in failures]
    return [f"Skipped {listing(names)}. At {names[0]}: {next(iter(failures.values()))}"]
