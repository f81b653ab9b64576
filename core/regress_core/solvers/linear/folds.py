"""Cross-validation in about one pass over the rows.

Each fold is factorised once, and a training set's factor is pooled from those of its folds. The
folds share working columns, but a polynomial's nodes decide only how it rounds, not what it can
fit. Centres and knots do matter, so a fold that holds an end of their range is refitted.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.role import SIGMA_X
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.bundled import bundles_of
from regress_core.solvers.linear.chunks import MANY_ROWS, row_chunks, threads_for
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.factor import Factor, factorize, pool, target_offset
from regress_core.solvers.linear.learning import is_wide, learn_design
from regress_core.solvers.linear.least_squares import check_determined, fit_least_squares, solve
from regress_core.solvers.linear.model import LinearModel
from regress_core.solvers.linear.penalty import Penalty, decompose
from regress_core.solvers.linear.rank import drop_collinear, find_collinear
from regress_core.solvers.linear.ridge import fit_ridge, solve_ridge
from regress_core.solvers.linear.ridge_alpha import EXACT_ROWS, choose_alpha
from regress_core.solvers.linear.wide_folds import predict_wide_folds

MAX_FOLDS = 100
ROWS_PER_FOLD = MANY_ROWS * 5 // 4  # enough of one fold for the fast route of `factorize`


def least_squares_folds(data: Data, basis: Basis, fold_of_row: Array, task: Task) -> Array | None:
    """`Method.predict_folds` for `fit_least_squares`."""
    check_determined(data, basis)
    if SIGMA_X.name in data.roles:
        return None

    def solve_fold(training: Factor, part: Task) -> Array:
        return solve(training, drop_collinear(training, part))

    def refit(training: Data, part: Task) -> LinearModel:
        return fit_least_squares(training, basis, part)

    return _predict_folds(data, basis, fold_of_row, solve_fold, refit, task)


def ridge_folds(
    data: Data, basis: Basis, penalty: Penalty, alpha: float | None, fold_of_row: Array, task: Task
) -> Array | None:
    """`Method.predict_folds` for `fit_ridge`. Scaling and α come from the training folds alone."""
    if is_wide(data, basis):
        return predict_wide_folds(data, basis, penalty, alpha, fold_of_row, task)
    if alpha is None and len(data.y) - np.bincount(fold_of_row).max() <= EXACT_ROWS:
        return None  # exact leave-one-out needs a pass over each training set
    if alpha is None and bundles_of(data):
        return None  # as does holding out its clusters
    if basis.terms:
        return None  # the penalty on a product depends on the means that it is centred on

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
    n_folds = int(fold_of_row.max()) + 1
    if len(data.y) <= MANY_ROWS or n_folds > MAX_FOLDS:
        return None
    design = learn_design(data, basis, task.part(0, 0.1))
    factors = _factorize_folds(design, data, fold_of_row, n_folds, task.part(0.1, 0.6))
    kept = find_collinear(pool([*factors.values()]), task.quiet())[0]
    refitted = _folds_holding_an_end(design, data, fold_of_row)
    coefficients = np.zeros((n_folds, design.width))
    for fold in factors.keys() - refitted:
        part = task.quiet()
        part.progress(0)
        others = pool([factor for other, factor in factors.items() if other != fold])
        if find_collinear(others, part)[0] != kept:
            return None  # only this fold supports some term, such as a rare level
        coefficients[fold] = solve_fold(others, part)

    predicted = _predict_by_fold(design, data.x, fold_of_row, coefficients, task.part(0.6, 0.8))
    for fold in refitted:
        held_out, part = fold_of_row == fold, task.quiet()
        model = refit(_gathered(data, np.flatnonzero(~held_out), part), part)
        predicted[held_out] = model.predict(data.x[held_out])
    return predicted


def _factorize_folds(
    design: Design, data: Data, fold_of_row: Array, n_folds: int, task: Task
) -> dict[int, Factor]:
    """Rows are sorted into folds a chunk at a time: fast in the cache, and with no full copy."""
    offset, n_rows = target_offset(data, design), len(data.y)
    n_chunks = max(n_rows // (n_folds * ROWS_PER_FOLD), 1)
    factors_of_fold = defaultdict(list)
    for start, stop in pairwise(np.arange(n_chunks + 1) * n_rows // n_chunks):
        task.progress(start / n_rows)
        part = task.quiet()
        folds = fold_of_row[start:stop].astype(np.uint8)
        chunk = _gathered(data, start + np.argsort(folds, kind="stable"), part)
        for fold, ends in enumerate(pairwise([0, *np.cumsum(np.bincount(folds))])):
            if ends[0] < ends[1]:
                factors_of_fold[fold].append(
                    factorize(design, chunk.take(slice(*ends)), offset, part)
                )
    return {fold: pool(factors) for fold, factors in factors_of_fold.items()}


def _predict_by_fold(
    design: Design, x: Array, fold_of_row: Array, coefficients: Array, task: Task
) -> Array:
    """Each row by the `coefficients` of its fold. One product for all folds beats sorting."""
    predicted = np.empty(len(x))
    with threads_for(design.width):
        for rows in row_chunks(len(x), design.width + len(coefficients), task):
            by_fold = design.matrix(x[rows]) @ coefficients.T
            predicted[rows] = by_fold[np.arange(len(by_fold)), fold_of_row[rows]]
    return predicted


def _gathered(data: Data, rows: Array, task: Task) -> Data:
    """Like `data.take(rows)`, but a column at a time, which is faster and keeps them contiguous."""
    x = np.empty((len(rows), data.x.shape[1]), order="F")
    for column in range(x.shape[1]):
        task.progress(column / x.shape[1])
        np.take(data.x[:, column], rows, out=x[:, column], mode="clip")
    weights = data.weights[rows] if data.weighted else None
    return data.with_values(x, data.y[rows], weights, {k: v[rows] for k, v in data.roles.items()})


def _folds_holding_an_end(design: Design, data: Data, fold_of_row: Array) -> set[int]:
    """The folds without which the range of some predictor's centres or knots would shrink."""
    found = set()
    for block in set(design.spread_blocks):
        for end in (block.low, block.high):
            holders = fold_of_row[data.x[:, block.column] == end]
            if holders.min() == holders.max():
                found.add(int(holders[0]))
    return found
