"""The learning curve: error against the number of training rows."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError, RegressError
from regress_core.base.formatting import format_number, listing
from regress_core.base.task import Task
from regress_core.contract.method import Method
from regress_core.contract.views import Axis, Plot
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.loss import LossFunction, declared_loss
from regress_core.prediction.rows import encode_rows, unusable
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.validation.curves import (
    ErrorCurve,
    FoldResult,
    Outcome,
    Series,
    Show,
    fit_and_score,
    plot_curves,
    run_series,
    split_for_curve,
)
from regress_core.validation.folds import Splits, time_order
from regress_core.validation.scores import ROUNDING_SHARE
from regress_core.validation.verdict import Verdict

SIZES = 10
FEWEST_ROWS = 4
STILL_FALLING = 0.05
APART_RMSE_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The training and validation errors at each of `sizes`, the numbers of training rows."""

    label: str
    sizes: Array
    training: ErrorCurve
    validation: ErrorCurve
    verdict: Verdict
    notes: tuple[str, ...]
    plot: Plot


def learning_curve(
    fit: Fit,
    validation: Validation,
    task: Task | None = None,
    test_table: Table | None = None,
    *,
    executor: Executor | None = None,
    show: Show = lambda _: None,
) -> LearningCurve:
    """Refit on ever more of each fold's training rows, and score the same held-out rows."""
    splits = split_for_curve(fit.dataset, validation, test_table)
    most = min(len(splits.training(fold)) for fold in splits.folds)
    fewest = min(most, max(FEWEST_ROWS, round(math.sqrt(most))))
    sizes = np.unique(np.geomspace(fewest, most, SIZES).round().astype(int))
    loss = declared_loss(fit)
    outcomes_of = partial(
        _learn_fold, fit.dataset, fit.method, fit.param_values, splits, loss, sizes, validation.seed
    )
    axis, task = Axis("Training rows", "log", whole=True), task or Task()
    series = run_series(fit, outcomes_of, axis, sizes * 1.0, splits, loss, task, executor, show)

    fitted = series.fitted
    reason = next((failure for failure in reversed(series.failures) if failure), "")
    if len(series.scores) < 2:
        raise InputError(f"There are too few rows for a learning curve. {reason}".strip())
    notes = splits.remarks
    if not fitted.all():
        notes += (
            f"Skipped sizes of {listing([f'{size:,}' for size in sizes[~fitted]])} rows. {reason}",
        )

    sizes, training, held_out = sizes[fitted], series.training, series.validation
    plot = plot_curves(axis, sizes * 1.0, series, splits.label)
    verdict = _judge(sizes, series)
    return LearningCurve(splits.label, sizes, training, held_out, verdict, notes, plot)


def _learn_fold(
    dataset: Dataset,
    method: Method,
    params: Mapping[str, Any],
    splits: Splits,
    loss: LossFunction | None,
    sizes: Array,
    seed: int,
    fold: int,
    task: Task,
) -> Iterator[Outcome]:
    """Each size's result or reason for failing. A larger sample includes the smaller ones."""
    held_out, pool = splits.cases.in_fold(fold), splits.training(fold)
    if splits.scheme == "time-ordered":
        pool = pool[np.argsort(time_order([dataset])[0][pool], kind="stable")[::-1]]
    else:
        pool = np.random.default_rng([seed, fold]).permutation(pool)
    done = np.concatenate([[0], np.cumsum(sizes)]) / sizes.sum()

    def attempt(size: int, task: Task) -> FoldResult:
        training, cases = dataset.subset(np.sort(pool[:size]), task.quiet()), held_out
        for coder in training.coding.features:
            if coder.kind == "category":
                unseen = unusable(coder, cases.table.column(coder.name), cases.rows)
                cases = cases.take(np.flatnonzero(~unseen))
        if not len(cases.rows):
            raise InputError("Every held-out row has a level that so few rows lack.")
        x = encode_rows(training.coding, cases.table, cases.rows)
        return fit_and_score(training, method, params, cases, x, loss, task)

    for index, size in enumerate(sizes):
        try:
            yield attempt(size, task.part(done[index], done[index + 1]))
        except RegressError as error:
            yield str(error)


def _judge(sizes: Array, series: Series) -> Verdict:
    last = series.scores[-1].loss
    if last.mean <= ROUNDING_SHARE * last.baseline:
        return Verdict("good", "The fit is exact, so more rows would change nothing.")
    half = int(np.argmin(np.abs(np.log(2 * sizes[:-1] / sizes[-1]))))
    before, after = series.validation.error[[half, -1]]
    apart = last.mean >= APART_RMSE_RATIO**2 * series.training_loss[-1]
    if after < (1 - STILL_FALLING) * before:
        error = "loss" if series.scores[-1].declared else "RMSE"
        return Verdict(
            "fair",
            f"More rows should help: from {sizes[half]:,} to {sizes[-1]:,} rows, the validation "
            f"{error} fell from {format_number(before, 3)} to {format_number(after, 3)}.",
        )
    if apart:
        return Verdict(
            "fair",
            "The validation error stays well above the training error, and more rows close the "
            "gap only slowly.",
        )
    return Verdict(
        "good",
        "The curves have levelled off, so more rows will help little. "
        "To do better, try another model or other predictors.",
    )
