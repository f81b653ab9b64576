"""Cross-validation of ridge on more columns than rows.

Each training set is decomposed once, and what is kept of it is as small as its rows, so a new α
costs next to nothing. The folds share working columns, whose nodes decide only how they round,
unless a predictor is constant in a training set.
"""

from typing import NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.factor import factorize, penalised_factor
from regress_core.solvers.linear.learning import learn_design
from regress_core.solvers.linear.penalty import Penalty, decompose, ridge_gains
from regress_core.solvers.linear.placing import varying_columns
from regress_core.solvers.linear.ridge_alpha import choose_alpha


class TrainedFold(NamedTuple):
    """The held-out `rows`, the other rows' `Spectrum` at them, and the `alpha` that it chose."""

    rows: Array
    base: Array
    directions: Array
    singular: Array
    shares: Array
    alpha: float


def predict_wide_folds(
    data: Data, basis: Basis, penalty: Penalty, alpha: float | None, fold_of_row: Array, task: Task
) -> Array | None:
    """None if some training set cannot be fitted, so that a refit can say which and why."""
    if not fold_of_row.min() < fold_of_row.max():
        return None
    try:
        folds = data.cached(_train, basis, penalty, tuple(fold_of_row.tolist()), task=task)
    except InputError:
        return None
    predicted = np.empty(len(data.y))
    for fold in folds:
        gains = ridge_gains(fold.singular, fold.shares, np.array([alpha or fold.alpha]))
        predicted[fold.rows] = fold.base + fold.directions @ gains[:, 0]
    return predicted


def _train(
    data: Data, basis: Basis, penalty: Penalty, folds: tuple[int, ...], task: Task
) -> list[TrainedFold]:
    whole, fold_of_row, trained = penalised_factor(data, basis, task.quiet()), np.array(folds), []
    for index, fold in enumerate(numbers := np.unique(fold_of_row)):
        task.progress(index / len(numbers))
        part, rows = task.quiet(), np.flatnonzero(fold_of_row == fold)
        training = data.take(np.flatnonzero(fold_of_row != fold))
        design = whole.design
        if varying_columns(training, True) != data.cached(varying_columns, True):
            design = learn_design(training, basis, part, wide=True)
        factor = factorize(design, training, whole.offset, part, wide=True)
        found, z = decompose(factor, penalty, part), design.matrix(data.x[rows])
        parts = z @ found.base, z @ found.directions, found.singular, found.shares
        trained.append(TrainedFold(rows, *parts, choose_alpha(found, training, part)))
    return trained
