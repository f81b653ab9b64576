"""A robust fit, with its errors and its views."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import count, format_number
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Statistic
from regress_core.contract.span import Span
from regress_core.contract.views import NEUTRAL, Axis, Layer, Line, Plot, Points, View
from regress_core.solvers import linear
from regress_core.solvers.linear.chunks import MANY_ROWS
from regress_core.solvers.linear.span import linear_spans
from regress_core.solvers.robust.reweighting import (
    MAX_ITERATIONS,
    Reweighting,
    RobustLoss,
    RobustSolution,
    weighted_residuals,
)
from regress_core.solvers.robust.s_estimate import SEstimate, find_s_estimate

LossName: TypeAlias = Literal["mm", "huber", "tukey"]

TITLES = {"mm": "MM", "huber": "Huber", "tukey": "Tukey"}
# 95% as precise as least squares, if the noise is normal
EFFICIENT_TUNING = {"mm": 4.685061, "huber": 1.345, "tukey": 4.685}
FLAGGED_WEIGHT = 0.5


class RobustModel(linear.LinearModel):
    """A linear model fitted with a robust loss.

    `least_squares` holds the coefficients that treating every row alike would give.
    """

    loss: RobustLoss
    scale: float
    least_squares: Array

    def name_estimator(self, data: Data) -> str:
        kind = "MM" if self.name.startswith(f"Robust, {TITLES['mm']}") else "M"
        loss = "Huber's loss" if self.loss.name == "huber" else "Tukey's biweight"
        return f"robust {kind}-estimation with {loss} (threshold {format_number(self.loss.tuning)})"

    def predict_guides(self, x: Array) -> Mapping[str, Array]:
        return {"Least squares": self.design.predict(x, self.least_squares)}

    def flag_rows(self, data: Data) -> Mapping[str, Array]:
        return {"Down-weighted": self.loss.weights(self._scaled(data)) < FLAGGED_WEIGHT}

    def measure_spans(self, data: Data, task: Task) -> Sequence[Span]:
        return linear_spans(self, data, task, repr(self.loss), None)

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        scaled = self._scaled(data)
        weights = self.loss.weights(scaled)
        flagged = weights < FLAGGED_WEIGHT
        reach = math.asinh(max(np.abs(scaled).max(), 1.2 * self.loss.tuning))
        grid = np.sinh(np.linspace(-reach, reach, 601))
        layers: list[Layer] = [
            Line(grid, self.loss.weights(grid), color=NEUTRAL),
            Points(scaled[~flagged], weights[~flagged]),
            Points(scaled[flagged], weights[flagged], "Down-weighted", color=2, marker="ring"),
        ]
        view = View(
            "Robust weights",
            [Plot(Axis("Residual / robust scale"), Axis("Weight"), layers)],
            "The further a row is from the fit, the less it counts. "
            "Rows that count for less than half are ringed, here and on the fit.",
            id="robust-weights",
        )
        return [view, *super().build_views(data, task)]

    def _scaled(self, data: Data) -> Array:
        return weighted_residuals(data, self.design, self.coefficients) / self.scale


def fit_robust(
    data: Data,
    basis: linear.Basis,
    name: LossName,
    tuning: float | None,
    task: Task,
    errors: linear.ErrorChoice = "classical",
) -> RobustModel:
    """Tukey's loss has many minima, so where its search starts matters.

    `tukey` starts from Huber's fit, which has one. `mm` from an S-estimate, whose scale it keeps.
    """
    shape: Literal["huber", "tukey"] = "huber" if name == "huber" else "tukey"
    loss = RobustLoss(name=shape, tuning=tuning or EFFICIENT_TUNING[name])
    # The plain fit is only a start, and needs no polish. A draft of many rows has its own design.
    draft = task.draft or basis.linear or len(data.y) <= MANY_ROWS
    plain = data.cached(_plain_fit, basis, draft, task=task.part(0, 0.1))
    factor = linear.factor_of(data, basis, task.quiet())
    design, start, axes, scale = plain.design, plain.coefficients, plain.root, None
    with linear.threads_for(design.width):
        if name == "mm":
            best = data.cached(_start_of, basis, draft, task.seed, task=task.part(0.1, 0.4))
            start, axes, scale = best.coefficients, best.root, best.scale
        problem = Reweighting(data, design, axes, task.quiet())
        if name == "tukey":
            huber = RobustLoss(name="huber", tuning=EFFICIENT_TUNING["huber"])
            start = problem.solve(huber, start, task.part(0.1, 0.4, draft=True)).coefficients
        found = problem.solve(loss, start, task.part(0.4, 0.95), scale)
        weights = loss.weights(found.scaled)
        root = None if task.predictions_only else axes
        if name == "mm" and root is not None:  # rejected rows far out would narrow the errors
            root = problem.kept_root(weights, task.quiet())

    n_flagged = int(np.count_nonzero(weights < FLAGGED_WEIGHT))
    warnings, uncertainty = list(plain.warnings), None
    if not found.converged:
        warnings.append(f"The fit did not converge in {MAX_ITERATIONS:,} rounds of reweighting.")
    if found.exact and plain.uncertainty:
        warnings.append(
            "At least half of the rows lie exactly on the fit, so the noise cannot be estimated "
            "and every other row counts as an outlier."
        )
    elif 2 * n_flagged > len(data.y):
        warnings.append(
            f"A threshold of {format_number(loss.tuning)} treats most rows as outliers, "
            "so there are no standard errors. Raise it."
        )
    elif plain.uncertainty and root is not None:
        uncertainty = _uncertainty(plain.uncertainty, root, loss, found)
    estimates = factor.design.to_terms() @ found.coefficients
    estimates[list(plain.dropped)] = 0

    def score(residuals: Array) -> tuple[Array, Array]:
        scaled = residuals / found.scale
        return found.scale * loss.pulls(scaled), loss.slopes(scaled)

    return RobustModel.of(
        factor,
        found.coefficients,
        estimates=estimates,
        uncertainty=uncertainty,
        dropped=plain.dropped,
        converged=bool(found.converged),
        loss=loss,
        scale=found.scale,
        least_squares=plain.coefficients,
        name=f"Robust, {TITLES[name]}" + ("" if basis.linear else f", {basis.inner_label}"),
        statistics=(
            Statistic(
                "robust_scale",
                "Robust scale",
                0.0 if found.exact else found.scale,
                "The standard deviation of the noise, judged from the smaller residuals, "
                "so that outliers hardly inflate it.",
            ),
            Statistic(
                "down_weighted",
                "Down-weighted rows",
                n_flagged,
                "How many rows are so far from the fit that they count for less than half.",
            ),
        ),
        warnings=tuple(warnings),
        notes=(_note_outliers(n_flagged, len(data.y)),),
        chosen={} if tuning else {"tuning": loss.tuning},
    ).with_errors(data, errors, task.quiet(), score)


def _plain_fit(
    data: Data, basis: linear.Basis, draft: bool, task: Task
) -> linear.LeastSquaresModel:
    return linear.fit_least_squares(data, basis, task.part(0, 1, draft=draft))


def _start_of(data: Data, basis: linear.Basis, draft: bool, seed: int, task: Task) -> SEstimate:
    """Cached, so that a new threshold needs no search."""
    part = task.part(0, 0.1, draft=draft)
    plain = data.cached(_plain_fit, basis, draft, task=part)
    return find_s_estimate(data, linear.factor_of(data, basis, part), plain, task.part(0.1, 1))


def _note_outliers(n_flagged: int, n_rows: int) -> str:
    if not n_flagged:
        return "No row is far enough from the fit to be treated as an outlier."
    return (
        f"Outliers, given less than half weight: {n_flagged:,} of {count(n_rows, 'row')}. "
        "R² and the errors include them, whereas the bands describe the other rows."
    )


def _uncertainty(
    plain: linear.Uncertainty, root: Array, loss: RobustLoss, found: RobustSolution
) -> linear.Uncertainty | None:
    """Huber's K² · s² · (Σψ²/df) / mean(ψ′)² · (ΦᵀWΦ)⁻¹, where K corrects for a small sample."""
    slopes = loss.slopes(found.scaled)
    if (mean_slope := slopes.mean()) <= 0:
        return None
    correction = 1 + plain.root.shape[1] / len(slopes) * slopes.var() / mean_slope**2
    pulls = loss.pulls(found.scaled)
    variance = (correction * found.scale / mean_slope) ** 2 * (pulls @ pulls) / plain.df
    return plain.model_copy(update={"variance": float(variance), "root": root})
