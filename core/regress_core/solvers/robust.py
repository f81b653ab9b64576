"""Regression that outliers in the target cannot drag far: M-estimation.

Solve Σ ψ(rᵢ/s) φᵢ = 0 for the weighted residuals r, with the scale s = median|r| / 0.6745,
by iteratively reweighted least squares with the weights ψ(u)/u.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import ndtri

from regress_core.base import Array, Frozen
from regress_core.formatting import count, format_number
from regress_core.plugin.data import Data
from regress_core.plugin.model import Statistic
from regress_core.plugin.task import Task
from regress_core.plugin.views import NEUTRAL, Axis, Layer, Line, Plot, Points, View
from regress_core.solvers import linear

LossName: TypeAlias = Literal["huber", "tukey"]

EFFICIENT_TUNING = {"huber": 1.345, "tukey": 4.685}  # 95% as precise as least squares, if normal
NORMAL_MAD = float(ndtri(0.75))
FLAGGED_WEIGHT = 0.5
ROUNDING = 1e-13
MAX_ITERATIONS = 5_000
DAMPED_AFTER = 50
TOLERANCE, DRAFT_TOLERANCE = 1e-10, 1e-4  # of the scale


class Loss(Frozen):
    name: LossName
    tuning: float

    def weights(self, scaled: Array) -> Array:
        """ψ(u)/u."""
        size = np.abs(scaled) / self.tuning
        if self.name == "huber":
            return np.asarray(1 / np.maximum(size, 1))
        return np.asarray((1 - np.minimum(size, 1) ** 2) ** 2)

    def slopes(self, scaled: Array) -> Array:
        """ψ′(u)."""
        squares = np.square(np.minimum(np.abs(scaled) / self.tuning, 1))
        return np.asarray(
            squares < 1 if self.name == "huber" else (1 - squares) * (1 - 5 * squares)
        )


class RobustModel(linear.LinearModel):
    """`least_squares` holds the coefficients that treating every row alike would give."""

    loss: Loss
    scale: float
    least_squares: Array

    def predict_guides(self, x: Array) -> Mapping[str, Array]:
        return {"least squares": self.design.predict(x, self.least_squares)}

    def flag_rows(self, data: Data) -> Mapping[str, Array]:
        return {"down-weighted": self.loss.weights(self._scaled(data)) < FLAGGED_WEIGHT}

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        scaled = self._scaled(data)
        weights = self.loss.weights(scaled)
        flagged = weights < FLAGGED_WEIGHT
        reach = math.asinh(max(np.abs(scaled).max(), 1.2 * self.loss.tuning))
        grid = np.sinh(np.linspace(-reach, reach, 601))
        layers: list[Layer] = [
            Line(grid, self.loss.weights(grid), color=NEUTRAL),
            Points(scaled[~flagged], weights[~flagged]),
            Points(scaled[flagged], weights[flagged], "down-weighted", color=2, marker="ring"),
        ]
        view = View(
            "Robust weights",
            [Plot(Axis("residual / robust scale"), Axis("weight"), layers)],
            "The further a row is from the fit, the less it counts. "
            "Rows that count for less than half are ringed, here and on the fit.",
        )
        return [view, *super().build_views(data, task)]

    def _scaled(self, data: Data) -> Array:
        return _residuals(data, self.design, self.coefficients) / self.scale


@dataclass(frozen=True, eq=False)
class Estimate:
    """`exact`: most rows lie on the fit, so that `scale` is only the size of rounding."""

    coefficients: Array
    scaled: Array
    scale: float
    exact: bool
    converged: bool


def fit_robust(
    data: Data, basis: linear.Basis, name: LossName, tuning: float | None, task: Task
) -> RobustModel:
    """Tukey's loss has many minima, so its search starts from Huber's fit, which has one."""
    loss = Loss(name=name, tuning=tuning or EFFICIENT_TUNING[name])
    plain = linear.fit_least_squares(
        data, basis, task.part(0, 0.1, draft=task.draft or basis.linear)
    )
    factor = linear.factor_of(data, basis, task.part(0.1, 0.1))
    start = plain.coefficients
    if name == "tukey":
        huber = Loss(name="huber", tuning=EFFICIENT_TUNING["huber"])
        start = _reweight(data, plain, huber, start, task.part(0.1, 0.4, draft=True)).coefficients
    found = _reweight(data, plain, loss, start, task.part(0.4, 1))

    weights = loss.weights(found.scaled)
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
    elif plain.uncertainty:
        uncertainty = _uncertainty(plain.uncertainty, loss, found)
    estimates = factor.design.to_terms() @ found.coefficients
    estimates[list(plain.dropped)] = 0
    return RobustModel.of(
        factor,
        found.coefficients,
        estimates=estimates,
        uncertainty=uncertainty,
        dropped=plain.dropped,
        loss=loss,
        scale=found.scale,
        least_squares=plain.coefficients,
        name=f"Robust, {name.capitalize()}" + ("" if basis.linear else f", {basis.label.lower()}"),
        statistics=(
            Statistic(
                "robust_scale",
                "Robust scale",
                0.0 if found.exact else found.scale,
                "The standard deviation of the noise, judged from the median residual, "
                "which outliers do not inflate.",
            ),
            Statistic(
                "down_weighted",
                "Down-weighted rows",
                n_flagged,
                "How many rows are so far from the fit that they count for less than half.",
            ),
        ),
        warnings=tuple(warnings),
        notes=(
            f"{count(n_flagged, 'row')} of {len(data.y):,} counted for less than half. R² and the "
            "errors include every row, whereas the bands describe the ordinary ones.",
        ),
        chosen={} if tuning else {"tuning": loss.tuning},
    )


def _residuals(data: Data, design: linear.Design, coefficients: Array) -> Array:
    residuals: Array = data.y - design.predict(data.x, coefficients)
    return residuals * np.sqrt(data.weights) if data.weighted else residuals


def _rounding(data: Data) -> float:
    """The size of a residual that is nothing but rounding."""
    sizes = np.abs(data.y * np.sqrt(data.weights))[data.y != 0]
    return ROUNDING * float(np.median(sizes)) if sizes.size else ROUNDING


def _reweight(
    data: Data, plain: linear.LeastSquaresModel, loss: Loss, coefficients: Array, task: Task
) -> Estimate:
    design, rounding = plain.design, data.cached(_rounding)
    tolerance = DRAFT_TOLERANCE if task.draft else TOLERANCE
    scale, converged = math.inf, False
    for iteration in range(MAX_ITERATIONS + 1):
        residuals = _residuals(data, design, coefficients)
        measured = max(float(np.median(np.abs(residuals))) / NORMAL_MAD, rounding)
        # A median jumps from row to row, which can set up a cycle. Damping the scale ends it.
        scale = measured if iteration < DAMPED_AFTER else scale**0.8 * measured**0.2
        if converged or measured == rounding or iteration == MAX_ITERATIONS:
            break
        part = task.part(1 - 0.8**iteration, 1 - 0.8 ** (iteration + 1))
        step = _step(data, plain, residuals, loss.weights(residuals / scale), part)
        coefficients = coefficients + plain.root @ step
        movement = np.linalg.norm(step) / math.sqrt(len(data.y))
        converged = bool(movement <= tolerance * scale + 0.01 * rounding)
    exact = measured == rounding
    scale = 1_000 * rounding if exact else scale
    return Estimate(coefficients, residuals / scale, scale, exact, converged or exact)


def _step(
    data: Data, plain: linear.LeastSquaresModel, residuals: Array, weights: Array, task: Task
) -> Array:
    """The weighted least-squares correction, for the orthonormal columns Z · `plain.root`.

    In those, the normal equations lose no digits however collinear the predictors are.
    """
    design, size = plain.design, plain.root.shape[1]
    gram, moment = np.zeros((size, size)), np.zeros(size)
    with linear.threads_for(design.width):
        for rows in linear.row_chunks(len(data.y), design.width, task):
            roots = np.sqrt(weights[rows])
            columns = plain.root.T @ design.matrix(data.x[rows]).T
            columns *= roots * np.sqrt(data.weights[rows]) if data.weighted else roots
            gram += columns @ columns.T
            moment += columns @ (roots * residuals[rows])
    return np.linalg.lstsq(gram, moment)[0]


def _uncertainty(
    plain: linear.Uncertainty, loss: Loss, found: Estimate
) -> linear.Uncertainty | None:
    """Huber's K² · s² · (Σψ²/df) / mean(ψ′)² · (ΦᵀWΦ)⁻¹, where K corrects for a small sample."""
    slopes = loss.slopes(found.scaled)
    if (mean_slope := slopes.mean()) <= 0:
        return None
    correction = 1 + plain.root.shape[1] / len(slopes) * slopes.var() / mean_slope**2
    pulls = found.scaled * loss.weights(found.scaled)
    variance = (correction * found.scale / mean_slope) ** 2 * (pulls @ pulls) / plain.df
    return plain.model_copy(update={"variance": float(variance)})
