"""Training and validation error along a series of fits: the shared part of sweeps and learning."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.method import Method
from regress_core.contract.views import Axis, Band, Layer, Line, Plot, Points
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.fitting.loss import LossFunction, training_loss
from regress_core.fitting.metrics import mean_square_about
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.solvers.jobs import fits_at_once, run_jobs
from regress_core.validation.cases import Cases
from regress_core.validation.folds import Splits, split
from regress_core.validation.held_out import predict_cases
from regress_core.validation.scores import Scores, pool, score

MAX_FOLDS = 50
DRAFT_ROWS = 20_000  # above it, polish that no curve would show takes most of the time
LOG_AXIS_RATIO = 10


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The error at each point of a series: the RMSE, or else the declared loss.

    `sd` is its standard deviation between folds, and 0 for a single fold.
    """

    error: Array
    sd: Array


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One fit's mean loss on its own rows, and its scores on the rows held out from it."""

    training_loss: float
    scores: Scores


@dataclass(frozen=True, eq=False)
class Series:
    """The results of a series of fits, pooled over folds.

    `failures` has each point's reason for failing, if any; the rest cover the other points.
    `title` names the error that the curves show.
    """

    failures: list[str | None]
    scores: list[Scores]
    training_loss: Array
    title: str
    training: ErrorCurve
    validation: ErrorCurve

    @property
    def fitted(self) -> Array:
        return np.array([failure is None for failure in self.failures])


Outcome: TypeAlias = FoldResult | str  # or the reason for failing
Show: TypeAlias = Callable[[Callable[[], "CurvesSoFar"]], None]


@dataclass(frozen=True, eq=False)
class CurvesSoFar:
    """The curves over the folds that are `done`, or else as far as the first has got."""

    plot: Plot | None
    done: int
    total: int

    def __str__(self) -> str:
        if self.done:
            return f"{self.done:,} of {self.total:,} folds so far…"
        return f"Working on the first of {self.total:,} folds…" if self.total > 1 else "Working…"


def run_series(
    fit: Fit,
    outcomes_of: Callable[[int, Task], Iterator[Outcome]],
    axis: Axis,
    at: Array,
    splits: Splits,
    loss: LossFunction | None,
    task: Task,
    executor: Executor | None,
    show: Show,
) -> Series:
    """`outcomes_of` each fold, one for each point `at`. `show` is offered them as they arrive.

    A fold runs through all its points before the next begins. So only its own caches are held,
    and the curves have their shape early.
    """
    by_fold: list[list[Outcome]] = [[] for _ in splits.folds]
    offered = taken = 0

    def so_far() -> CurvesSoFar:
        done = [outcomes for outcomes in by_fold if len(outcomes) == len(at)]
        series, plot = _gather(done or [by_fold[0].copy()], splits.cases, loss), None
        if series.scores:
            plot = plot_curves(axis, at[np.flatnonzero(series.fitted)], series, splits.label)
        return CurvesSoFar(plot, len(done), len(by_fold))

    def advance(fraction: float) -> None:
        nonlocal offered
        if (arrived := len(by_fold[0]) + taken) > offered:
            offered = arrived
            show(so_far)
        task.progress(fraction)

    def take(results: Sequence[list[Outcome]]) -> None:
        nonlocal taken
        taken = len(results)
        by_fold[:taken] = results  # another process has filled only a copy

    jobs = [
        partial(_fill, outcomes, partial(outcomes_of, fold))
        for outcomes, fold in zip(by_fold, splits.folds, strict=True)
    ]
    at_once = fits_at_once(fit.method, fit.dataset.data)
    run_jobs(jobs, task.detached(advance), executor, at_once=at_once, on_results=take)
    return _gather(by_fold, splits.cases, loss)


def _fill(
    outcomes: list[Outcome], source: Callable[[Task], Iterator[Outcome]], task: Task
) -> list[Outcome]:
    for outcome in source(task):
        outcomes.append(outcome)
    return outcomes


def _gather(
    by_fold: Sequence[Sequence[Outcome]], cases: Cases, loss: LossFunction | None
) -> Series:
    """Pool each point's results. A point that failed in any fold is left out."""
    variance = mean_square_about(cases.observed, cases.weights)
    baseline = loss.baseline(cases.observed, cases.weights) if loss else variance
    failures, scores, training_losses = [], [], []
    for outcomes in zip(*by_fold, strict=True):
        failures.append(next((outcome for outcome in outcomes if isinstance(outcome, str)), None))
        if failures[-1] is None:
            scores.append(pool([result.scores for result in outcomes], variance, baseline))
            training_losses.append([result.training_loss for result in outcomes])

    def as_error(losses: Array) -> Array:
        return losses if loss else np.sqrt(losses)

    losses = np.reshape(training_losses, (len(scores), len(by_fold)))
    means, sd = losses.mean(axis=1), as_error(losses).std(axis=1, ddof=min(len(by_fold) - 1, 1))
    held_out = ErrorCurve(
        as_error(np.array([s.loss.mean for s in scores])),
        np.array([(s.loss.sd if loss else s.sd.rmse) or 0.0 for s in scores]),
    )
    title = loss.title if loss else "RMSE"
    return Series(failures, scores, means, title, ErrorCurve(as_error(means), sd), held_out)


def split_for_curve(dataset: Dataset, validation: Validation, test_table: Table | None) -> Splits:
    """The chosen splits, unless they have too many folds to refit at every point of a curve."""
    splits = split([dataset], validation, test_table)
    if splits.cases.fold.max() < MAX_FOLDS:
        return splits
    if splits.scheme == "time-ordered":
        return split([dataset], Validation(scheme="time-ordered"))
    return split([dataset], validation.changed(scheme="k-fold", folds=10))


def fit_and_score(
    training: Dataset,
    method: Method,
    params: Mapping[str, Any],
    cases: Cases,
    x: Array,
    loss: LossFunction | None,
    task: Task,
) -> FoldResult:
    """Fit `training`, and predict `x`: the `cases` in its coding."""
    task.progress(0)
    draft = len(training.data.y) > DRAFT_ROWS
    fit = fit_dataset(training, method, params, task.part(0, 1, draft=draft).for_predictions())
    with np.errstate(over="ignore"):
        own = training_loss(fit, fit.predict_used(task.quiet()), loss)
    return FoldResult(own, score(cases, predict_cases(fit, cases, x), loss, part=True))


def plot_curves(
    axis: Axis,
    at: Array,
    series: Series,
    label: str,
    marks: Sequence[Layer] = (),
) -> Plot:
    training, validation = series.training, series.validation
    lowest = validation.error.min()
    log = lowest > 0 and validation.error.max() > LOG_AXIS_RATIO * lowest
    floor = lowest / 100  # an exact fit would stretch a log axis down to rounding error
    bands: list[Layer] = []
    lines: list[Layer] = []
    for color, (name, curve) in enumerate([("Training", training), (label, validation)]):
        error = np.maximum(curve.error, floor) if log else curve.error
        upper = error + curve.sd
        if curve.sd.any():
            lower = error**2 / upper if log else np.maximum(error - curve.sd, 0)
            bands.append(Band(at, lower, upper, color=color, faint=True))
        lines += [Line(at, error, name, color), Points(at, error, color=color)]
    return Plot(axis, Axis(series.title, "log" if log else "linear"), [*bands, *lines, *marks])
