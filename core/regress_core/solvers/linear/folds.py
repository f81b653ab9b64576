"""Cross-validation in about one pass over the rows.

Each fold is factorised once, and a training set's factor is pooled from those of its folds. The
folds share working columns, but a polynomial's nodes decide only how it rounds, not what it can
fit. Centres and knots do matter, so a fold that holds an end of their range is refitted.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from regress_core.base import Array
from regress_core.plugin.data import Data
from regress_core.plugin.task import Task
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.blocks import Bumps, Splines
from regress_core.solvers.linear.chunks import MANY_ROWS
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.factor import Factor, factorize, pool, target_offset
from regress_core.solvers.linear.learning import learn_design
from regress_core.solvers.linear.least_squares import check_determined, fit_least_squares, solve
from regress_core.solvers.linear.model import LinearModel
from regress_core.solvers.linear.penalty import Penalty, decompose
from regress_core.solvers.linear.rank import drop_collinear, find_collinear
from regress_core.solvers.linear.ridge import EXACT_ROWS, choose_alpha, fit_ridge, solve_ridge

MAX_FOLDS = 100


def least_squares_folds(data: Data, basis: Basis, fold_of_row: Array, task: Task) -> Array | None:
    """`Method.predict_folds` for `fit_least_squares`."""
    check_determined(data, basis)

    def solve_fold(training: Factor, part: Task) -> Array:
        return solve(training, drop_collinear(training, part))

    def refit(training: Data, part: Task) -> LinearModel:
        return fit_least_squares(training, basis, part)

    return _predict_folds(data, basis, fold_of_row, solve_fold, refit, task)


def ridge_folds(
    data: Data, basis: Basis, penalty: Penalty, alpha: float | None, fold_of_row: Array, task: Task
) -> Array | None:
    """`Method.predict_folds` for `fit_ridge`. Scaling and α come from the training folds alone."""
    if alpha is None and len(data.y) - np.bincount(fold_of_row).max() <= EXACT_ROWS:
        return None  # exact leave-one-out needs a pass over each training set

    def solve_fold(training: Factor, part: Task) -> Array:
        spectrum = decompose(training, penalty, part)
        chosen = choose_alpha(spectrum, data, part) if alpha is None else alpha
        return solve_ridge(spectrum, chosen, part).coefficients

    def refit(training: Data, part: Task) -> LinearModel:
        return fit_ridge(training, basis, penalty, alpha, part)

    return _predict_folds(data, basis, fold_of_row, solve_fold, refit, task)


def _predict_folds(
    data: Data,
    basis: Basis,
    fold_of_row: Array,
    solve_fold: Callable[[Factor, Task], Array],
    refit: Callable[[Data, Task], LinearModel],
    task: Task,
) -> Array | None:
    sizes = np.bincount(fold_of_row)
    if len(data.y) <= MANY_ROWS or len(sizes) > MAX_FOLDS:
        return None
    order = np.argsort(fold_of_row.astype(np.uint8), kind="stable")
    grouped = _reordered(data, order, task.part(0, 0.2))
    places = [slice(*ends) for ends in pairwise([0, *np.cumsum(sizes[sizes > 0])])]
    folds = [grouped.take(place) for place in places]

    design = learn_design(data, basis, task.part(0.2, 0.3))
    offset, share = target_offset(data, design), 0.35 / len(folds)
    factors = [
        factorize(design, fold, offset, task.part(0.3 + index * share, 0.3 + (index + 1) * share))
        for index, fold in enumerate(folds)
    ]
    kept = find_collinear(pool(factors), task.part(0.65, 0.65))[0]
    holds_an_end = _folds_holding_an_end(design, folds)
    predicted = np.empty(len(data.y))
    for index, (fold, place) in enumerate(zip(folds, places, strict=True)):
        part = task.part(0.65 + index * share, 0.65 + (index + 1) * share)
        part.progress(0)
        if index in holds_an_end:
            training = _reordered(data, np.delete(order, place), part.part(0, 0))
            predicted[order[place]] = refit(training, part).predict(fold.x)
            continue
        others = pool(factors[:index] + factors[index + 1 :])
        if find_collinear(others, part.part(0, 0))[0] != kept:
            return None  # only this fold supports some term, such as a rare level
        predicted[order[place]] = design.predict(fold.x, solve_fold(others, part))
    return predicted


def _reordered(data: Data, rows: Array, task: Task) -> Data:
    """Like `data.take(rows)`, but a column at a time, which is faster and keeps them contiguous."""
    x = np.empty((len(rows), data.x.shape[1]), order="F")
    for column in range(x.shape[1]):
        task.progress(column / x.shape[1])
        np.take(data.x[:, column], rows, out=x[:, column], mode="clip")
    weights = data.weights[rows] if data.weighted else None
    return Data(
        x, data.y[rows], weights, names=data.names, target=data.target, categories=data.categories
    )


def _folds_holding_an_end(design: Design, folds: list[Data]) -> set[int]:
    """The folds without which the range of some predictor's centres or knots would shrink."""
    found = set()
    for block in design.blocks:
        if isinstance(block, Bumps | Splines):
            for end in (block.low, block.high):
                holders = [i for i, fold in enumerate(folds) if end in fold.x[:, block.column]]
                if len(holders) == 1:
                    found.add(holders[0])
    return found
