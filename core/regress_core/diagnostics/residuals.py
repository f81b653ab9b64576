"""Each row's residual and influence, on the scale on which the model was fitted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.contract.loss import Residuals
from regress_core.fitting.fit import Fit
from regress_core.fitting.held_out import held_out_values
from regress_core.host.guard import checked_residuals

NO_SLACK = 1e-10  # a leverage this close to 1 is 1
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class RowDiagnostics:
    """The residual and influence of each used row; `rows` are their places in the table.

    With a transformed target, all are on its transformed scale. With e = y − fitted, weights w
    scaled to a mean of 1, leverage h and s² = Σwe² / (n − Σh):

    - `weighted` = e√w, or the model's own kind of residual, which then stands for e√w throughout
    - `standardized` = e√w / (s√(1 − h)), with h = 0 if the model gives no leverage
    - `cooks_distance` = standardized² × h / ((1 − h) Σh)

    The last two are NaN for a row of leverage 1, and for a fit that is exact.
    `title` and `normal` are those of the kind of residual.
    """

    title: str
    normal: bool
    rows: Array
    fitted: Array
    weighted: Array
    standardized: Array
    leverage: Array | None = None
    cooks_distance: Array | None = None
    variance_inflation: Mapping[str, float] = field(default_factory=dict)


def residuals_of(fit: Fit, task: Task) -> tuple[Array, Residuals]:
    """The fitted values, and the residuals that the model declares or else e√w.

    Both are held out, if the model would otherwise flatter itself.
    """
    held_out = held_out_values(fit, task.part(0, 0.4))
    if held_out is None:
        fitted = fit.predict_used_transformed(task.part(0.4, 0.8))
        return fitted, residuals_from(fit, fitted, task.part(0.8, 1))
    found = residuals_from(fit, held_out, task.part(0.8, 1))
    return held_out, replace(found, title=f"{found.title}, held out")


def residuals_from(fit: Fit, fitted: Array, task: Task) -> Residuals:
    data = fit.dataset.data
    if declared := checked_residuals(fit.method, fit.model, data, fitted):
        return declared
    residuals, mean_weight = data.y - fitted, data.weights.mean() if data.weighted else 1
    for rows in chunks_of(len(fitted), task) if data.weighted else ():
        residuals[rows] *= np.sqrt(data.weights[rows] / mean_weight)
    title = "Weighted residual" if data.weighted else "Residual"
    if fit.dataset.coding.target.transform:
        title += f" in {data.target}"
    return Residuals(title, residuals, normal=True)


def is_rounding(residuals: Array, fitted: Array) -> bool:
    """Whether the fit is exact."""
    size = math.sqrt(_sum_of_squares(residuals) / len(residuals))
    return bool(size <= ROUNDING * max(fitted.max(), -fitted.min()))


def _sum_of_squares(values: Array) -> float:
    """BLAS would wake its threads for this, which takes longer than the sum."""
    return float(np.einsum("i,i", values, values))


def diagnose_rows(fit: Fit, task: Task, *, with_leverage: bool = True) -> RowDiagnostics:
    fitted, residuals = residuals_of(fit, task.part(0, 0.3))
    title, normal, weighted = residuals.title, residuals.normal, residuals.values
    influence = fit.measure_influence(task.part(0.3, 0.9)) if with_leverage else None
    task.progress(0.9)
    n_parameters = float(influence.leverage.sum()) if influence else 0.0
    freedom = len(weighted) - n_parameters
    scale = math.sqrt(_sum_of_squares(weighted) / freedom) if freedom > 1e-6 else 0.0
    if not scale or is_rounding(weighted, fitted):
        scale = math.nan
    if influence is None:
        return RowDiagnostics(title, normal, fit.dataset.rows, fitted, weighted, weighted / scale)

    standardized, cooks = np.empty(len(weighted)), np.empty(len(weighted))
    for rows in chunks_of(len(cooks), task.part(0.9, 1)):
        leverage = influence.leverage[rows]
        slack = 1 - leverage
        slack[slack < NO_SLACK] = np.nan
        standardized[rows] = weighted[rows] / scale / np.sqrt(slack)
        cooks[rows] = standardized[rows] ** 2 * leverage / slack / (n_parameters or math.nan)
    return RowDiagnostics(
        title,
        normal,
        fit.dataset.rows,
        fitted,
        weighted,
        standardized,
        influence.leverage,
        cooks,
        dict(influence.variance_inflation),
    )
