"""The statistics of a fit whose target is transformed."""

from dataclasses import replace

import numpy as np

from regress_core.contract.data import Data
from regress_core.contract.model import Statistic, Summary
from regress_core.fitting.coding import TRANSFORMS
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.metrics import mean_square_about
from regress_core.project.roles import Transform

CRITERIA = ("aic", "aicc", "bic")


def with_jacobian(summary: Summary, dataset: Dataset) -> Summary:
    """With the criteria of the target itself, so that they compare across transforms.

    For a transform g, that takes 2 Σ log g′(y) from each.
    """
    transform = dataset.coding.target.transform
    if transform is None or not any(each.key in CRITERIA for each in summary.statistics):
        return summary
    shift = -2 * dataset.data.cached(_log_jacobian, transform)

    def moved(figure: Statistic) -> Statistic:
        if figure.key not in CRITERIA or figure.value is None:
            return figure
        return replace(figure, value=figure.value + shift if np.isfinite(shift) else None)

    return replace(summary, statistics=tuple(map(moved, summary.statistics)))


def with_transformed_r_squared(summary: Summary, data: Data, mse: float | None) -> Summary:
    """With R² on the fitted scale, whose `mse` is given, before the adjusted R² of that scale."""
    spread = data.cached(_spread, not summary.through_origin)
    r_squared = Statistic(
        "r_squared_transformed",
        f"R² of {data.target}",
        1 - mse / spread if mse is not None and spread > 0 else None,
        "R² on the scale that was fitted, which is that of the coefficients and their tests.",
    )
    others = (
        replace(each, title=f"{each.title} of {data.target}")
        if each.key == "adjusted_r_squared"
        else each
        for each in summary.statistics
    )
    return replace(summary, statistics=(r_squared, *others))


def _log_jacobian(data: Data, transform: Transform) -> float:
    rule = TRANSFORMS[transform]
    with np.errstate(divide="ignore"):
        return float(np.log(rule.slope(rule.inverse(data.y))).sum())


def _spread(data: Data, centred: bool) -> float:
    return mean_square_about(data.y, data.given_weights, centred=centred)
