"""Errors on held-out rows, fold by fold, and whether two models differ enough to matter."""

import math
from dataclasses import dataclass

import numpy as np

from regress_core.analysis.metrics import Metrics, mean_square_about
from regress_core.base import Array
from regress_core.evaluation.folds import Cases

PAIRING_GROUPS = 1_000
NEGLIGIBLE_RMSE_RATIO = 1.01
LARGEST_TIED_RMSE_RATIO = 1.2
ROUNDING_SHARE = 1e-20  # of the target's variance: an MSE below it is rounding error


@dataclass(frozen=True, eq=False)
class Scores:
    """`metrics` pool all held-out rows, and `sd` is their standard deviation between folds.

    Every R², a fold's included, is 1 − MSE / `variance`, the variance of all held-out targets.
    `shares` splits the MSE among groups of rows, so that two models can be paired.
    """

    metrics: Metrics
    sd: Metrics
    fold_rows: Array
    fold_mse: Array
    fold_mae: Array
    variance: float
    shares: Array

    @property
    def mse(self) -> float:
        assert self.metrics.mse is not None
        return self.metrics.mse

    def matches(self, best: "Scores") -> bool:
        """Whether this is worse than `best`, on the same rows, by too little to matter."""
        excess = self.mse - best.mse
        if self.mse <= best.mse * NEGLIGIBLE_RMSE_RATIO**2 + ROUNDING_SHARE * self.variance:
            return True
        # One wild miss inflates the standard error as much as the mean, and would pass as chance.
        if self.mse > best.mse * LARGEST_TIED_RMSE_RATIO**2 or len(self.shares) < 2:
            return False
        differences = self.shares - best.shares
        return bool(excess <= 2 * differences.std(ddof=1) * math.sqrt(len(differences)))


def score(cases: Cases, predicted: Array) -> Scores:
    fold, weights = cases.fold, cases.weights
    fold_rows = np.bincount(fold)
    used = fold_rows > 0
    fold_weight = (fold_rows if weights is None else np.bincount(fold, weights))[used]
    miss = cases.observed - predicted
    np.abs(miss, out=miss)
    weighted = miss if weights is None else miss * weights
    absolute = np.bincount(fold, weighted)[used]
    loss = np.multiply(weighted, miss, out=miss)
    squared = np.bincount(fold, loss)[used]

    total = float(fold_weight.sum())
    variance = mean_square_about(cases.observed, weights)
    metrics = Metrics.from_errors(
        float(squared.sum()) / total, float(absolute.sum()) / total, variance
    )
    fold_mse, fold_mae = squared / fold_weight, absolute / fold_weight
    sd = Metrics()
    if len(fold_mse) > 1:
        with np.errstate(over="ignore"):
            mse, rmse, mae = (float(v.std(ddof=1)) for v in (fold_mse, fold_mse**0.5, fold_mae))
        sd = Metrics(mse / variance if variance > 0 else None, mse, rmse, mae)
    groups = min(len(loss), PAIRING_GROUPS)
    shares = np.add.reduceat(loss, np.arange(groups) * len(loss) // groups) / total
    return Scores(metrics, sd, fold_rows[used], fold_mse, fold_mae, variance, shares)
