"""Trying a range of values for one parameter, on the same folds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError, RegressError
from regress_core.base.formatting import format_number, listing, quoted
from regress_core.base.task import Task
from regress_core.contract.method import Method
from regress_core.contract.views import Axis, Layer, Plot, Rule
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.loss import LossFunction, declared_loss
from regress_core.prediction.rows import encode_rows
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.validation.curves import (
    ErrorCurve,
    Outcome,
    Series,
    Show,
    fit_and_score,
    plot_curves,
    run_series,
    split_for_curve,
)
from regress_core.validation.folds import Splits
from regress_core.validation.scores import Scores
from regress_core.validation.sweep_values import SweepValues, sweepable
from regress_core.validation.verdict import Kind, Verdict

UNDERFIT_TRAINING_SHARE = 0.1  # of the rise in validation loss, which training must show too
LEVEL = 1e-3  # of the error: a smaller step from one value to the next is level ground


@dataclass(frozen=True, eq=False)
class Sweep:
    """The errors across a range of one parameter.

    The curves and `kinds` have an entry for each of `grid.values`: those that could be fitted.

    `best` has the lowest validation error, unless a simpler model dips about as low. The verdict's
    kind is that of the current value, or "weak" if even `best` does not beat the mean.
    `failures` gives the reason for each value that was skipped.
    """

    grid: SweepValues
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
    show: Show = lambda _: None,
) -> Sweep:
    """Vary the parameter `name` of `fit`, over `values` or else its grid and its current value."""
    task = task or Task()
    grid, current = _choose_grid(fit, name, values)
    splits = split_for_curve(fit.dataset, validation, test_table)
    settings = [{**fit.param_values, name: value} for value in grid.values]
    loss = declared_loss(fit)  # one measure for all values, even of a parameter that changes it
    outcomes_of = partial(_sweep_fold, fit.dataset, fit.method, settings, splits, loss)
    whole = all(isinstance(value, int) for value in grid.values)
    axis, at = (
        Axis(grid.title, "log" if grid.log else "linear", whole=whole),
        np.array(grid.values, float),
    )
    series = run_series(fit, outcomes_of, axis, at, splits, loss, task, executor, show)
    failures = {
        v: why for v, why in zip(grid.values, series.failures, strict=True) if why is not None
    }
    if not series.scores:
        raise InputError(f"No value of “{grid.title}” could be fitted. {series.failures[0]}")

    grid = replace(grid, values=tuple(value for value in grid.values if value not in failures))
    training, held_out = series.training, series.validation
    kinds = _classify(series)
    best = _choose_best(series, kinds)
    if series.scores[best].loss.weak:
        verdict, mark = _judge_weak(series.scores[best]), "Least bad"
    else:
        verdict, mark = _judge(grid, kinds, held_out, best, current), "Best"
    marks: list[Layer] = [Rule("x", grid.values[best], mark, color=2)]
    return Sweep(
        grid,
        splits.label,
        training,
        held_out,
        kinds,
        grid.values[best],
        verdict,
        failures,
        (*splits.remarks, *_note_failures(failures)),
        plot_curves(axis, at[series.fitted], series, splits.label, marks),
    )


def _choose_grid(fit: Fit, name: str, values: Sequence[float] | None) -> tuple[SweepValues, Any]:
    params = fit.param_values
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
    loss: LossFunction | None,
    fold: int,
    task: Task,
) -> Iterator[Outcome]:
    """Each setting's result or reason for failing. They share one `Data`, and so its cache."""
    try:
        training = dataset.subset(splits.training(fold), task.quiet())
    except InputError as error:
        yield from [str(error)] * len(settings)
        return
    cases = splits.cases.in_fold(fold)
    x = encode_rows(training.coding, cases.table, cases.rows)
    for index, params in enumerate(settings):
        part = task.part(index / len(settings), (index + 1) / len(settings))
        try:
            yield fit_and_score(training, method, params, cases, x, loss, part)
        except RegressError as error:
            yield str(error)


def _classify(series: Series) -> tuple[Kind, ...]:
    """A value that predicts worse than the lowest underfits if its training error explains that."""
    lowest = int(np.argmin(series.validation.error))
    best, best_training = series.scores[lowest].loss, series.training_loss[lowest]

    def kind(scores: Scores, training_loss: float) -> Kind:
        if scores.loss.matches(best):
            return "good"
        rise = training_loss - best_training
        explained = rise > min(UNDERFIT_TRAINING_SHARE * (scores.loss.mean - best.mean), best.mean)
        return "underfit" if explained else "overfit"

    return tuple(map(kind, series.scores, series.training_loss))


def _choose_best(series: Series, kinds: Sequence[Kind]) -> int:
    """Of the curve's dips that tie with the lowest, the simplest: the one that trains worst.

    Among many values, a wild model can dip lowest by luck. One that does no better than the mean
    never displaces the lowest.
    """
    lowest = int(np.argmin(series.validation.error))
    dips = _find_dips(series.validation.error)
    rivals = (i for i in dips if kinds[i] == "good" and not series.scores[i].loss.weak)
    tied = sorted({lowest, *rivals})
    return tied[np.argmax(series.training.error[tied])]


def _find_dips(errors: Array) -> list[int]:
    """The places from which the curve rises both ways, at once or after some level ground."""
    steps = np.diff(errors)
    slopes = np.flatnonzero(np.abs(steps) > LEVEL * errors[1:])
    rises = np.array([False, *(steps[slopes] > 0), True])
    before = np.searchsorted(slopes, np.arange(len(errors)))
    return [int(place) for place in np.flatnonzero(~rises[before] & rises[before + 1])]


def _judge(
    grid: SweepValues, kinds: Sequence[Kind], held_out: ErrorCurve, best: int, current: Any
) -> Verdict:
    names = [format_number(value) for value in grid.values]
    good = [index for index, kind in enumerate(kinds) if kind == "good"]
    if len(good) == len(kinds):
        return Verdict("good", f"{grid.title}: no difference that matters over this range.")
    lowest, reservation = int(np.argmin(held_out.error)), ""
    if held_out.error[lowest] < held_out.error[best]:
        reservation = f"; the error is lower at {names[lowest]}, but by too little to matter"
    elif len(good) > 1:
        others = listing([names[index] for index in good if index != best], limit=4)
        reservation = f"; {others} {'does' if len(good) == 2 else 'do'} about as well"
    elif best in (0, len(kinds) - 1):
        reservation = ", at the end of the range tried"
    below, above = slice(good[0]), slice(good[-1] + 1, None)
    sides = [
        _describe_side(names[below][::-1], kinds[below], "below"),
        _describe_side(names[above], kinds[above], "above"),
    ]
    text = f"{grid.title} {names[best]} is best{reservation}."
    if any(sides):
        text += f" The model {', and '.join(filter(None, sides))}."
    return Verdict(kinds[grid.values.index(current)] if current in grid.values else "fair", text)


def _describe_side(names: Sequence[str], kinds: Sequence[Kind], direction: str) -> str:
    """'overfits at 9 and above', from the `names` of values that lead away from the best."""
    if not kinds:
        return ""
    verb = f"{'' if len(set(kinds)) == 1 else 'mostly '}{max(kinds, key=kinds.count)}s"
    return f"{verb} at {names[0]}" + (f" and {direction}" if len(names) > 1 else "")


def _judge_weak(best: Scores) -> Verdict:
    text = f"No value predicts held-out rows much better than {best.loss.baseline_name}."
    return Verdict("weak", f"{text} Try another method or other predictors.")


def _note_failures(failures: Mapping[float, str]) -> list[str]:
    """With the first one's cause, but not its remedy: nobody asked for that value."""
    if not failures:
        return []
    names = [format_number(value) for value in failures]
    cause = next(iter(failures.values())).partition(". ")[0].removesuffix(".")
    where = f"At {names[0]}: " if len(names) > 1 else ""
    return [f"Skipped {listing(names, limit=4)}. {where}{cause}."]
