"""Held-out predictions of the training rows, for a model that would flatter itself on them."""

from functools import partial

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError, PluginError
from regress_core.base.task import Task
from regress_core.contract.model import Model
from regress_core.contract.role import CLUSTER
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import own_fits
from regress_core.host.guard import (
    checked_fit,
    checked_held_out,
    checked_predict,
)
from regress_core.solvers.jobs import fits_at_once, run_jobs

FOLDS = 5
FEWEST_ROWS, MOST_ROWS = 10, 5_000  # for refits
ROWS_PER_COEFFICIENT = 5  # with as many, residuals are at most about a tenth too small


def may_hold_out(fit: Fit) -> bool:
    """Whether `held_out_values` has work to do. This itself takes little."""
    first = own_fits(fit)[0]
    return _overrides(first.model, "predict_held_out") or _needs_refits(first)


def held_out_values(fit: Fit, task: Task) -> Array | None:
    """Each used row's prediction by a fit without it, on the scale of `Data.y`.

    They are the model's own, or else come from refits. None if the fitted values must do.
    """
    return fit.answer(_hold_out, task)


def _hold_out(fit: Fit, task: Task) -> Array | None:
    if not may_hold_out(fit):
        return None
    by_row = np.full(fit.dataset.table.n_rows, np.nan)
    for own in own_fits(fit):
        found = checked_held_out(own.method, own.model, own.dataset.data, task.quiet())
        if found is None and len(own.dataset.data.y) <= MOST_ROWS:
            found = _by_refits(own, task.quiet())
        if found is None:
            return None
        by_row[own.dataset.selection] = found
    return by_row[fit.dataset.selection]


def _overrides(model: Model, name: str) -> bool:
    return getattr(type(model), name) is not getattr(Model, name)


def _needs_refits(fit: Fit) -> bool:
    """Whether the model has many coefficients or is a black box, and has no leverage.

    One that declares its own residuals is judged by those.
    """
    n_rows, summary = len(fit.dataset.data.y), fit.summary
    if not FEWEST_ROWS <= n_rows <= MOST_ROWS or _overrides(fit.model, "measure_residuals"):
        return False
    if not summary.coefficients:
        return not summary.equation and not _overrides(fit.model, "measure_influence")
    used = sum(row.estimate != 0 for row in summary.coefficients)
    return ROWS_PER_COEFFICIENT * used > n_rows and fit.measure_influence(Task()) is None


def _by_refits(fit: Fit, task: Task) -> Array | None:
    method, data = fit.method, fit.dataset.data
    labels = data.roles.get(CLUSTER.name, data.replicates)
    units = np.arange(len(data.y)) if labels is None else np.unique(labels, return_inverse=True)[1]
    if not units.any():
        return None
    fold_of_row = np.random.default_rng(task.seed).permutation(units.max() + 1)[units] % FOLDS
    values = np.empty(len(data.y))

    def refit(fold: int, part: Task) -> None:
        held = fold_of_row == fold
        model = checked_fit(method, data.take(~held), fit.params, part)
        values[held] = checked_predict(method, model, data.x[held], finite=True)

    jobs = [partial(refit, fold) for fold in range(fold_of_row.max() + 1)]
    try:
        run_jobs(jobs, task, at_once=fits_at_once(method, data))
    except (InputError, PluginError):
        return None  # the fit to all rows still stands, and validation reports the failure
    return values
