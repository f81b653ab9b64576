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
    Series,
    Trial,
    gather,
    plot_curves,
    run_trial,
    split_for_curve,
)
from regress_core.evaluation.folds import Splits, Validation
from regress_core.evaluation.grids import Grid, sweepable
from regress_core.evaluation.jobs import run_jobs
from regress_core.evaluation.scores import Scores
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

    `best` has the lowest validation error, unless a simpler model dips about as low. The verdict's
    kind is that of the current value. `failures` gives the reason for each value that was skipped.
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

    def plot_at(self, current: float | None) -> Plot:
        """`plot`, with a mark at the value that is now in use."""
        if current is None or current == self.best or (self.grid.log and current <= 0):
            return self.plot
        return replace(self.plot, layers=[*self.plot.layers, Rule("x", current, "Current")])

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
    series = gather(run_jobs([partial(job, f) for f in splits.folds], task, executor), splits.cases)
    failures = {
        v: why for v, why in zip(grid.values, series.failures, strict=True) if why is not None
    }
    if not series.scores:
        raise InputError(f"No value of “{grid.title}” could be fitted. {series.failures[0]}")

    grid = replace(grid, values=tuple(value for value in grid.values if value not in failures))
    training, held_out = series.training, series.validation
    kinds = _classify(series)
    best = _choose_best(series, kinds)
    marks: list[Layer] = [Rule("x", grid.values[best], "Best", color=2)]
    axis = Axis(grid.title, "log" if grid.log else "linear")
    return Sweep(
        grid,
        splits.label,
        training,
        held_out,
        kinds,
        grid.values[best],
        _judge(grid, kinds, held_out, best, current),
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
        values = grid.values
        if current is not None and (current > 0 or not grid.log):
            values += (current,)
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
    try:
        training = dataset.subset(splits.training(fold), task.part(0, 0))
    except InputError as error:
        return [str(error)] * len(settings)
    cases = splits.cases.in_fold(fold)
    x = encode_rows(training.coding, cases.table, cases.rows)
    outcomes: list[Trial | str] = []
    for index, params in enumerate(settings):
        part = task.part(index / len(settings), (index + 1) / len(settings))
        try:
            outcomes.append(run_trial(training, method, params, cases, x, part))
        except RegressError as error:
            outcomes.append(str(error))
    return outcomes


def _classify(series: Series) -> tuple[Kind, ...]:
    """A value that predicts worse than the lowest overfits if it trains better, else underfits."""
    lowest = int(np.argmin(series.validation.rmse))
    # Where both interpolate, the training errors differ by rounding alone.
    dividing_line = series.training.rmse[lowest] + 1e-6 * series.validation.rmse[lowest]

    def kind(scores: Scores, training_rmse: float) -> Kind:
        if scores.matches(series.scores[lowest]):
            return "good"
        return "underfit" if training_rmse > dividing_line else "overfit"

    return tuple(map(kind, series.scores, series.training.rmse))


def _choose_best(series: Series, kinds: Sequence[Kind]) -> int:
    """Of the curve's dips that tie with the lowest, the simplest: the one that trains worst.

    Among many values, a wild model can dip lowest by luck.
    """
    errors = np.pad(series.validation.rmse, 1, constant_values=np.inf)
    dips = np.flatnonzero((errors[1:-1] <= errors[:-2]) & (errors[1:-1] <= errors[2:]))
    tied = [index for index in dips.tolist() if kinds[index] == "good"]
    return int(tied[np.argmax(series.training.rmse[tied])])


def _judge(
    grid: Grid, kinds: Sequence[Kind], held_out: ErrorCurve, best: int, current: Any
) -> Verdict:
    names = [format_number(value) for value in grid.values]
    good = [index for index, kind in enumerate(kinds) if kind == "good"]
    if len(good) == len(kinds):
        return Verdict("good", f"{grid.title}: no difference that matters over this range.")
    first, last, lowest = good[0], good[-1], int(np.argmin(held_out.rmse))
    sentences = [f"{grid.title} {names[best]} is best."]
    if held_out.rmse[lowest] < held_out.rmse[best]:
        sentences.append(f"The error is lowest at {names[lowest]}, but by too little to matter.")
    elif len(good) > 1:
        others = listing([names[index] for index in good if index != best], limit=4)
        sentences.append(f"{others} {'does' if len(good) == 2 else 'do'} about as well.")
    elif best in (0, len(kinds) - 1):
        sentences.append("That is the end of the range tried.")
    if first > 0:
        sentences.append(f"At {names[first - 1]} and below, {_describe(kinds[:first])}.")
    if last < len(kinds) - 1:
        sentences.append(f"At {names[last + 1]} and above, {_describe(kinds[last + 1 :])}.")
    kind = kinds[grid.values.index(current)] if current in grid.values else "fair"
    return Verdict(kind, " ".join(sentences))


def _describe(kinds: Sequence[Kind]) -> str:
    commonest = max(kinds, key=kinds.count)
    return f"the model {'' if len(set(kinds)) == 1 else 'mostly '}{commonest}s"


def _note_failures(failures: Mapping[float, str]) -> list[str]:
    if not failures:
        return []
    names = [format_number(value) for value in failures]
    return [f"Skipped {listing(names)}. At {names[0]}: {next(iter(failures.values()))}"]
