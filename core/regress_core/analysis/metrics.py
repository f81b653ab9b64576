"""How far predictions are from observations."""

import math
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array


@dataclass(frozen=True)
class Metrics:
    """With weights, each is a weighted mean, so that all stay in the target's units."""

    r_squared: float | None = None
    mse: float | None = None
    rmse: float | None = None
    mae: float | None = None

    @classmethod
    def from_errors(cls, mse: float, mae: float | None, spread: float) -> "Metrics":
        """R² = 1 − mse / spread, and does not apply to a target with no spread."""
        return cls(1 - mse / spread if spread > 0 else None, mse, math.sqrt(mse), mae)


METRIC_TITLES = {"r_squared": "R²", "rmse": "RMSE", "mae": "MAE", "mse": "MSE"}
METRIC_DESCRIPTIONS = {
    "r_squared": "The share of the target's variation that the model explains: 1 is all of it, "
    "and 0 is no better than guessing the mean.",
    "rmse": "Root mean squared error: the typical size of a miss, in the target's units.",
    "mae": "Mean absolute error: the average size of a miss, less swayed by outliers than RMSE.",
    "mse": "Mean squared error: the average of the squared misses.",
}


def mean_square_about(observed: Array, weights: Array | None, *, centred: bool = True) -> float:
    """The error of always guessing the mean or, if not `centred`, zero."""
    if not centred:
        return float(np.average(np.square(observed), weights=weights))
    deviation = observed - observed[0]  # so that a constant target gives exactly zero
    deviation -= np.average(deviation, weights=weights)
    return float(np.average(np.square(deviation, out=deviation), weights=weights))


def measure(
    observed: Array, predicted: Array, weights: Array | None = None, *, centred: bool = True
) -> Metrics:
    miss = observed - predicted
    mae = float(np.average(np.abs(miss, out=miss), weights=weights))
    mse = float(np.average(np.square(miss, out=miss), weights=weights))
    return Metrics.from_errors(mse, mae, mean_square_about(observed, weights, centred=centred))
