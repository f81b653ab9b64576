"""Training and validation error along a series of fits: the shared part of sweeps and learning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regress_core.analysis.dataset import Dataset
from regress_core.analysis.fit import fit_dataset
from regress_core.base import Array
from regress_core.evaluation.folds import Cases, Splits, Validation, split
from regress_core.evaluation.held_out import predict_cases
from regress_core.plugin.method import Method
from regress_core.plugin.task import Task
from regress_core.plugin.views import Axis, Band, Layer, Line, Plot, Points
from regress_core.tables.table import Table

MAX_FOLDS = 50
LOG_AXIS_RATIO = 20


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The RMSE at each point, and its standard deviation between folds (0 for a single fold)."""

    rmse: Array
    sd: Array

    @classmethod
    def over_folds(cls, fold_mse: Array, fold_weights: Array | None = None) -> "ErrorCurve":
        """From `fold_mse`, points × folds."""
        pooled = np.average(fold_mse, axis=1, weights=fold_weights)
        return cls(np.sqrt(pooled), np.sqrt(fold_mse).std(axis=1, ddof=fold_mse.shape[1] > 1))


@dataclass(frozen=True, eq=False)
class Trial:
    """One fit's error on its own rows, and its predictions for the rows held out from it."""

    training_mse: float
    predicted: Array


def split_for_curve(dataset: Dataset, validation: Validation, test_table: Table | None) -> Splits:
    """The chosen splits, unless they have too many folds to refit at every point of a curve."""
    splits = split([dataset], validation, test_table)
    if splits.cases.fold.max() < MAX_FOLDS:
        return splits
    if splits.scheme == "time-ordered":
        return split([dataset], Validation(scheme="time-ordered"))
    return split([dataset], Validation(seed=validation.seed))


def run_trial(
    training: Dataset,
    method: Method,
    params: Mapping[str, Any],
    cases: Cases,
    among: Array,
    x: Array,
    task: Task,
) -> Trial:
    """Fit `training`, and predict `x`: the cases `among`, in its coding."""
    task.progress(0)
    fit = fit_dataset(training, method, params, task)
    weights = training.data.weights if training.data.weighted else None
    with np.errstate(over="ignore"):
        mse = np.average(np.square(training.observed - fit.fitted), weights=weights)
    return Trial(float(mse), predict_cases(fit, cases, x, among))


def plot_curves(
    axis: Axis,
    at: Array,
    training: ErrorCurve,
    validation: ErrorCurve,
    label: str,
    marks: Sequence[Layer] = (),
) -> Plot:
    errors = np.concatenate([training.rmse, validation.rmse])
    # An exact fit would stretch a log axis down to rounding error.
    floor = validation.rmse.min() / 100
    log = floor > 0 and validation.rmse.max() > LOG_AXIS_RATIO * validation.rmse.min()
    log = log or bool(errors.min() > floor > 0 and errors.max() > LOG_AXIS_RATIO * errors.min())
    bands: list[Layer] = []
    lines: list[Layer] = []
    for color, (name, curve) in enumerate([("Training", training), (label, validation)]):
        rmse = np.maximum(curve.rmse, floor) if log else curve.rmse
        upper = rmse + curve.sd
        if curve.sd.any():
            lower = rmse**2 / upper if log else np.maximum(rmse - curve.sd, 0)
            bands.append(Band(at, lower, upper, color=color, faint=True))
        lines += [Line(at, rmse, name, color), Points(at, rmse, color=color)]
    return Plot(axis, Axis("RMSE", "log" if log else "linear"), [*bands, *lines, *marks])
