"""Predicting each held-out row from a fit that never saw it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError, PluginError, RegressError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.method import Method
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.host.guard import checked_folds, checked_predict
from regress_core.prediction.rows import encode_rows
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.solvers.jobs import fits_at_once, run_jobs
from regress_core.validation.cases import Cases
from regress_core.validation.folds import Splits, is_series, split
from regress_core.validation.so_far import FoldsSoFar, OnFolds

MAX_REFITS = 2_000
AUTOMATIC_LEAVE_ONE_OUT_ROWS = 100_000
AUTOMATIC_REFITS = 10
# Nearer to a leverage of 1, residual / (1 − leverage) has too few digits left.
SMALLEST_SLACK = 1e-5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions that took refits. `key` stands for the model, its rows and the folds."""

    key: bytes
    predicted: Array


def plan(
    fit: Fit, validation: Validation, test_table: Table | None, task: Task
) -> tuple[Splits, Array | None]:
    """The splits, and the predictions that need no refit.

    Automatic validation leaves rows out one by one where that is allowed and cheap.
    """
    if splits := split_one_by_one([fit.dataset], validation):
        known = shortcut(fit, splits, task)
        if is_cheap(splits, known):
            return splits, known
    splits = split([fit.dataset], validation, test_table)
    return splits, shortcut(fit, splits, task)


def split_one_by_one(datasets: Sequence[Dataset], validation: Validation) -> Splits | None:
    """The splits that automatic validation prefers, if these rows allow them."""
    few = len(datasets[0].data.y) <= AUTOMATIC_LEAVE_ONE_OUT_ROWS
    if validation.scheme == "automatic" and few and not is_series(datasets):
        return split(datasets, validation.changed(scheme="leave-one-out"))
    return None


def is_cheap(splits: Splits, known: Array | None) -> bool:
    return known is not None and len(folds_left(splits, known)) <= AUTOMATIC_REFITS


def hold_out(
    fit: Fit,
    splits: Splits,
    known: Array | None,
    earlier: Sequence[HeldOut],
    task: Task,
    executor: Executor | None = None,
    *,
    every_case: bool = True,
    on_folds: OnFolds | None = None,
) -> tuple[Array, HeldOut | None]:
    """Like `predict_held_out`, unless it was done `earlier`. What took refits is also kept."""
    predict = partial(
        predict_held_out,
        fit,
        splits,
        known,
        task,
        executor,
        every_case=every_case,
        on_folds=on_folds,
    )
    if splits.scheme == "test-table" or (known is not None and np.isfinite(known).all()):
        return predict(), None
    setup = [fit.dataset.roles.model_dump(), fit.method.id, fit.param_values]
    digest = hashlib.sha256(json.dumps(setup, sort_keys=True).encode() + splits.fingerprint)
    digest.update(fit.dataset.rows.tobytes())
    found = next((each for each in earlier if each.key == digest.digest()), None)
    found = found or HeldOut(digest.digest(), predict())
    return found.predicted, found if np.isfinite(found.predicted).all() else None


def shortcut(fit: Fit, splits: Splits, task: Task) -> Array | None:
    """Predictions for the cases without refitting, if the method can; NaN where it cannot."""
    dataset, data = fit.dataset, fit.dataset.data
    if len(data.y) < len(splits.fold_of_row):  # in a comparison, which takes the same rows for all
        _require_every_group(fit)
    if any(coder.has_gaps and not coder.levels for coder in dataset.coding.features):
        return None  # the medians that fill them were learned from the held-out rows too
    if dataset.roles.weight_rule == "1/y^2":
        return None  # the weights were learned from the held-out rows too
    coded = None
    if splits.scheme == "leave-one-out":
        coded = _leave_out_exactly(fit, splits.fold_of_row, task)
    elif splits.scheme == "k-fold":
        coded = checked_folds(fit.method, data, fit.params, splits.fold_of_row, task)
    if coded is None:
        return None
    predicted = np.array(dataset.coding.target.decode(coded)[splits.cases.positions], dtype=float)
    for fold in _folds_coded_differently(dataset, splits.fold_of_row):
        predicted[splits.cases.fold == fold] = np.nan
    return predicted


def _leave_out_exactly(fit: Fit, fold_of_row: Array, task: Task) -> Array | None:
    """fitted − Σhe / (1 − Σh), summed over a fold that is one row or a set of twins."""
    data = fit.dataset.data
    if fold_of_row.max() + 1 < len(fold_of_row) and not _are_twins(data, fold_of_row):
        return None
    influence = fit.measure_influence(task)
    if not (influence and influence.exact_leave_one_out):
        return None
    fitted = checked_predict(fit.method, fit.model, data.x)
    slack = 1 - np.bincount(fold_of_row, influence.leverage)
    pull = np.bincount(fold_of_row, influence.leverage * (data.y - fitted))
    shift = pull / np.where(slack > SMALLEST_SLACK, slack, np.nan)
    return np.asarray(fitted - shift[fold_of_row])


def _are_twins(data: Data, fold_of_row: Array) -> bool:
    one_of_fold = np.empty(fold_of_row.max() + 1, dtype=np.intp)
    one_of_fold[fold_of_row] = np.arange(len(fold_of_row))
    return np.array_equal(data.x, data.x[one_of_fold[fold_of_row]])


def folds_left(splits: Splits, known: Array | None) -> list[int]:
    """The folds that must be refitted, given what `shortcut` found."""
    if known is None:
        return splits.folds
    return [int(fold) for fold in np.unique(splits.cases.fold[~np.isfinite(known)])]


def predict_held_out(
    fit: Fit,
    splits: Splits,
    known: Array | None,
    task: Task,
    executor: Executor | None = None,
    *,
    every_case: bool = True,
    on_folds: OnFolds | None = None,
) -> Array:
    """Each case's prediction in the target's own units: those `known`, and the rest by refit.

    Unless `every_case` is wanted, one whose group has no fit or no finite prediction gets NaN.
    """
    cases, predict = splits.cases, _predict_every_case if every_case else _predict_some_cases
    if splits.scheme == "test-table":
        return predict_cases(fit, cases) if every_case else predict(fit, cases)
    folds = folds_left(splits, known)
    if len(folds) > MAX_REFITS:
        raise InputError(
            f"{splits.label} would fit {fit.method.title} {len(folds):,} times, "
            f"past the limit of {MAX_REFITS:,}. Use fewer folds."
        )
    job = partial(_predict_fold, fit.dataset, fit.method, fit.param_values, predict, splits)
    predicted = np.full(len(cases.rows), np.nan) if known is None else known

    def add(results: Sequence[Array]) -> None:
        predicted[cases.fold == folds[len(results) - 1]] = results[-1]
        if on_folds:
            on_folds(partial(FoldsSoFar.of, splits, len(folds) - len(results), predicted))

    jobs = [partial(job, fold) for fold in folds]
    at_once = fits_at_once(fit.method, fit.dataset.data)
    run_jobs(jobs, task, executor, at_once=at_once, on_results=add)
    return predicted


def predict_cases(fit: Fit, cases: Cases, x: Array | None = None) -> Array:
    """`x` is the cases already coded. To skip one that fails would flatter the model."""
    if x is None:
        x = encode_rows(fit.dataset.coding, cases.table, cases.rows)
    predicted = fit.predict_coded(x)
    with np.errstate(over="ignore"):
        failed = ~np.isfinite(np.square(predicted))
    if failed.any():
        place = cases.table.locate(int(cases.rows[np.argmax(failed)]))
        raise InputError(f"{fit.method.title} has no finite prediction for {place}.")
    return predicted


def _predict_fold(
    dataset: Dataset,
    method: Method,
    params: Mapping[str, Any],
    predict: Callable[[Fit, Cases], Array],
    splits: Splits,
    fold: int,
    task: Task,
) -> Array:
    try:
        training = dataset.subset(splits.training(fold), task.quiet())
        fit = fit_dataset(training, method, params, task.for_predictions())
        return predict(fit, splits.cases.in_fold(fold))
    except RegressError as error:
        kind = PluginError if isinstance(error, PluginError) else InputError
        raise kind(f"Validation failed when fitting {splits.describe(fold)}. {error}") from error


def _predict_every_case(fit: Fit, cases: Cases) -> Array:
    try:
        return predict_cases(fit, cases)
    except InputError:
        _require_every_group(fit)  # which is the likelier cause
        raise


def _predict_some_cases(fit: Fit, cases: Cases) -> Array:
    predicted = fit.predict_coded(encode_rows(fit.dataset.coding, cases.table, cases.rows))
    with np.errstate(over="ignore"):
        return np.where(np.isfinite(np.square(predicted)), predicted, np.nan)


def without_failed_groups(
    fit: Fit, splits: Splits, predicted: Array
) -> tuple[Splits, Array, tuple[str, ...]]:
    """The splits and predictions, less each group with a NaN, and the labels of those groups.

    A group goes whole, since to skip only the rows that failed would flatter its model.
    """
    cases, coding, failed = splits.cases, fit.dataset.coding, np.isnan(predicted)
    if coding.group is None or not failed.any():
        return splits, predicted, ()
    codes = encode_rows(coding, cases.table, cases.rows)[:, -1].astype(np.intp)
    lost = np.unique(codes[failed])
    kept = np.flatnonzero(~np.isin(codes, lost))
    if not len(kept):
        raise InputError("No group can predict all of its held-out rows.")
    labels = tuple(coding.group.levels[code] for code in lost.tolist())
    positions = cases.positions
    if positions is not None:
        positions = np.arange(len(splits.fold_of_row))[positions][kept]
    rest = replace(
        cases.take(kept), positions=positions, skipped=cases.skipped + len(codes) - len(kept)
    )
    return replace(splits, cases=rest), predicted[kept], labels


def note_failed_groups(labels: Sequence[str]) -> tuple[str, ...]:
    if not labels:
        return ()
    return (
        f"Validation leaves out {quoted(labels)}, where some held-out rows cannot be predicted.",
    )


def _require_every_group(fit: Fit) -> None:
    if fit.dataset.counts.unfitted:
        raise InputError(f"{fit.summary.warnings[0]} Exclude its rows to validate the others.")


def _folds_coded_differently(dataset: Dataset, fold_of_row: Array) -> set[int]:
    """Folds that hold the only rows from which some of the coding was learned.

    A shortcut works on the coding of all rows, which those folds' training rows would not give.
    """
    folds: set[int] = set()
    for coder in dataset.coding.features:
        if coder.kind == "number":
            continue
        values = dataset.values(coder)
        # A date's origin, or the level that the others are coded against.
        holders = fold_of_row[values == values.min()]
        if holders.min() == holders.max():
            folds.add(int(holders[0]))
        if coder.fills and coder.levels:  # a level that training lacks is filled
            pairs = np.unique(values.astype(np.int64) * (fold_of_row.max() + 1) + fold_of_row)
            levels, holding = np.divmod(pairs, fold_of_row.max() + 1)
            folds.update(holding[np.bincount(levels)[levels] == 1].tolist())
        if coder.kind == "date":
            last = fold_of_row[np.argmax(values)]
            without = coder.model_copy(update={"high": values[fold_of_row != last].max()})
            if without.time_unit != coder.time_unit:
                folds.add(int(last))
    return folds
