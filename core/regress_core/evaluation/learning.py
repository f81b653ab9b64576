"""The learning curve: error against the number of training rows."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regress_core.analysis.dataset import Dataset
from regress_core.analysis.fit import Fit
from regress_core.base import Array
from regress_core.errors import InputError, RegressError
from regress_core.evaluation.curves import ErrorCurve, plot_curves, run_trial, split_for_curve
from regress_core.evaluation.folds import Splits, Validation, time_order
from regress_core.evaluation.jobs import run_jobs
from regress_core.evaluation.scores import ROUNDING_SHARE
from regress_core.evaluation.verdict import OVERFIT_RMSE_RATIO, Verdict
from regress_core.formatting import format_number
from regress_core.plugin.method import Method
from regress_core.plugin.task import Task
from regress_core.plugin.views import Axis, Plot
from regress_core.prediction.rows import encode_rows, unusable
from regress_core.tables.table import Table

SIZES = 10
FEWEST_ROWS = 4
WIDEST_RATIO = 100
STILL_FALLING = 0.05


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The curves have an entry for each of `sizes`, the numbers of training rows."""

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
) -> LearningCurve:
    """Refit on ever more of each fold's training rows, and score the same held-out rows."""
    splits = split_for_curve(fit.dataset, validation, test_table)
    most = min(len(splits.training(fold)) for fold in splits.folds)
    fewest = min(most, max(FEWEST_ROWS, most // WIDEST_RATIO, most // 10 if most < 200 else 20))
    sizes = np.unique(np.geomspace(fewest, most, SIZES).round().astype(int))
    job = partial(_learn_fold, fit.dataset, fit.method, fit.setup.params, splits, sizes)
    jobs = [partial(job, validation.seed, fold) for fold in splits.folds]
    by_size = list(zip(*run_jobs(jobs, task or Task(), executor), strict=True))

    reasons = [next((o for o in outcomes if isinstance(o, str)), "") for outcomes in by_size]
    fitted = np.array([not reason for reason in reasons])
    reason = next((reason for reason in reversed(reasons) if reason), "")
    if np.count_nonzero(fitted) < 2:
        raise InputError(f"There are too few rows for a learning curve. {reason}".strip())
    notes = splits.notes
    if reason:
        notes += (f"Skipped sizes up to {sizes[~fitted].max():,} rows. {reason}",)

    figures = np.array([outcomes for outcomes, ok in zip(by_size, fitted, strict=True) if ok])
    sizes = sizes[fitted]
    training = ErrorCurve.over_folds(figures[..., 0])
    held_out = ErrorCurve.over_folds(figures[..., 1], figures[..., 2])
    plot = plot_curves(Axis("Training rows", "log"), sizes * 1.0, training, held_out, splits.label)
    verdict = _judge(sizes, training, held_out, float(fit.dataset.observed.var()))
    return LearningCurve(splits.label, sizes, training, held_out, verdict, notes, plot)


def _learn_fold(
    dataset: Dataset,
    method: Method,
    params: Mapping[str, Any],
    splits: Splits,
    sizes: Array,
    seed: int,
    fold: int,
    task: Task,
) -> list[Sequence[float] | str]:
    """For each size: training MSE, held-out MSE and held-out weight, or the reason for failing."""
    cases, pool = splits.cases, splits.training(fold)
    if splits.scheme == "time-ordered":
        pool = pool[np.argsort(time_order([dataset])[0][pool], kind="stable")[::-1]]
    else:
        pool = np.random.default_rng([seed, fold]).permutation(pool)
    members = np.flatnonzero(cases.fold == fold)
    done = np.concatenate([[0], np.cumsum(sizes)]) / sizes.sum()

    def attempt(size: int, task: Task) -> Sequence[float]:
        training = dataset.subset(np.sort(pool[:size]))
        among = members
        for coder in training.coding.features:
            among = among[~unusable(coder, cases.table.column(coder.name), cases.rows[among])]
        if not len(among):
            raise InputError("Every held-out row has a level that so few rows lack.")
        x = encode_rows(training.coding, cases.table, cases.rows[among])
        trial = run_trial(training, method, params, cases, among, x, task)
        weights = np.ones(len(among)) if cases.weights is None else cases.weights[among]
        mse = np.average(np.square(cases.observed[among] - trial.predicted), weights=weights)
        return trial.training_mse, float(mse), float(weights.sum())

    outcomes: list[Sequence[float] | str] = []
    for index, size in enumerate(sizes):
        try:
            outcomes.append(attempt(size, task.part(done[index], done[index + 1])))
        except RegressError as error:
            outcomes.append(str(error))
    return outcomes


def _judge(sizes: Array, training: ErrorCurve, held_out: ErrorCurve, variance: float) -> Verdict:
    last = held_out.rmse[-1]
    if last**2 <= ROUNDING_SHARE * variance:
        return Verdict("good", "The fit is exact, so more rows would change nothing.")
    half = int(np.argmin(np.abs(np.log(2 * sizes[:-1] / sizes[-1]))))
    earlier = held_out.rmse[half]
    apart = last >= OVERFIT_RMSE_RATIO * training.rmse[-1]
    if last < (1 - STILL_FALLING) * earlier:
        return Verdict(
            "overfit" if apart else "fair",
            f"More rows should help: from {sizes[half]:,} to {sizes[-1]:,} rows, the validation "
            f"RMSE fell from {format_number(earlier, 3)} to {format_number(last, 3)}.",
        )
    if apart:
        return Verdict(
            "overfit",
            "The validation error stays well above the training error, and more rows close the "
            "gap only slowly. A simpler model or a stronger penalty may help sooner.",
        )
    return Verdict(
        "good",
        "The curves have levelled off, so more rows will help little. "
        "To do better, try another model or other predictors.",
    )
