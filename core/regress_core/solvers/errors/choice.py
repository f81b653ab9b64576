"""Choosing the kind of standard error, and saying why."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import SAMPLE_ROWS
from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.base.task import Task
from regress_core.contract.estimates import row_lengths
from regress_core.contract.role import CLUSTER, SIGMA
from regress_core.solvers.errors.checks import (
    ROUNDING,
    UnevenScatter,
    check_robust_scatter,
    check_serial,
    scatter_sample,
    serial_sample,
)
from regress_core.solvers.errors.covariance import Covariance, ErrorChoice, possible_errors
from regress_core.solvers.errors.known import judge_sigma
from regress_core.solvers.errors.linearized import FULL_LEVERAGE, Linearized
from regress_core.solvers.errors.sandwich import cluster_root, expected_root, hc3_root
from regress_core.solvers.errors.scatter import Scatter, fit_scatter
from regress_core.solvers.errors.serial import serial_errors

MATERIAL_CHANGE = 0.25
FEW_CLUSTERS = 20
DRAFT_ROWS = 20_000
POSTPONED = "The errors take a pass over all the rows, and follow when the slider rests."
NEEDS = {
    "cluster": "Clustered errors need a column with the role “Cluster” (--cluster COLUMN).",
    "known": "Errors from the known σ need a column with the role “σ of y” (--sigma COLUMN).",
    "serial": "Serial errors need a predictor of 12 or more dates, calendar years or Unix times.",
}


def choose_covariance(
    fit: Linearized,
    choice: ErrorChoice,
    task: Task,
    to_terms: Callable[[Array], Array] | None = None,
    *,
    automatic_hc3: bool = True,
) -> Covariance:
    """The covariance of the kind asked for or, for "auto", the first of these that applies:

    1. clustered, if there is a cluster column;
    2. from the known σ, unless χ² rejects them at 1%;
    3. serial, then HC3, if its test fires at 1% and some error changes by more than 25%;
    4. classical.

    `to_terms` takes a root to that of the parameters that the user sees. A draft of many rows makes
    no further pass over them, and so has no errors unless they are sure to be classical.
    """
    if choice not in possible_errors(fit.data):
        raise InputError(NEEDS[choice], parameter="errors")
    roles = fit.data.roles
    if choice == "classical" or task.predictions_only or not fit.root.size:
        return _classical(fit)
    if choice == "known":
        return _known(fit)
    doubt = ""
    if choice == "auto" and SIGMA.name in roles and CLUSTER.name not in roles and not fit.score:
        trusted, reason = judge_sigma(fit.variance * fit.df, fit.df)
        if trusted:
            return _known(fit).changed(reason=reason)
        doubt = f"{reason} "

    uneven, scatter = _measure_scatter(fit)
    clustered = choice == "cluster" or (choice == "auto" and CLUSTER.name in roles)
    serial = choice == "auto" and not clustered and _is_serial(fit)
    if task.draft and len(fit.data.y) > DRAFT_ROWS:
        likely = {"cluster": clustered, "serial": serial, "hc3": uneven and automatic_hc3}
        if kind := next(filter(likely.get, likely), None) if choice == "auto" else choice:
            return _classical(fit).changed(kind=kind, df=0.0, reason=POSTPONED)
    if clustered:
        return _clustered(fit, task, explain=choice == "auto").changed(scatter=scatter)
    if choice != "auto":
        asked = _serial(fit, task) if choice == "serial" else _hc3(fit, scatter, task)
        return asked.changed(scatter=scatter, reason="")

    def matters(found: Covariance) -> bool:
        new, old = (
            row_lengths(root if to_terms is None else to_terms(root))
            for root in (found.root, _classical(fit).root)
        )
        return found.df <= 0 or bool((np.abs(new - old) > MATERIAL_CHANGE * old).any())

    candidates: list[Callable[[], Covariance]] = []
    if serial:
        candidates.append(lambda: _serial(fit, task.part(0, 0.5)))
    if uneven and automatic_hc3:
        why = f"The scatter {uneven.text}."
        candidates.append(lambda: _hc3(fit, scatter, task.part(0.5, 1), why))
    for candidate in candidates:
        if matters(found := candidate()):
            return found.changed(scatter=scatter, reason=doubt + found.reason)
    if uneven and not automatic_hc3:
        reason = f"The scatter {uneven.text}, which these errors ignore. Choose HC3, or weights."
    elif uneven:
        reason = f"The scatter {uneven.text}, but that changes no error by a quarter."
    elif serial:
        reason = "The residuals are serially correlated, but that changes no error by a quarter."
    else:
        reason = "No test finds the scatter uneven" + (" or serial." if fit.data.calendar else ".")
    return _classical(fit).changed(scatter=scatter, reason=doubt.strip() or reason)


def _classical(fit: Linearized) -> Covariance:
    return Covariance.classical(fit.root, fit.variance, fit.df)


def _known(fit: Linearized) -> Covariance:
    return Covariance(kind="known", root=fit.root, df=math.inf, noise=1.0)


def _hc3(fit: Linearized, scatter: Scatter | None, task: Task, reason: str = "") -> Covariance:
    root = expected_root(fit, scatter, task) if fit.score and scatter else hc3_root(fit, task)
    return _classical(fit).changed(kind="hc3", root=root, reason=reason)


def _serial(fit: Linearized, task: Task) -> Covariance:
    assert fit.data.calendar
    found, time = serial_errors(fit, task), fit.data.names[fit.data.calendar.column]
    reason = f"Neighbours along “{time}” miss the fit in the same way"
    covariance = Covariance(
        kind="serial", root=found.root, df=found.df, noise=fit.variance * found.inflation
    )
    if not found.near_unit_root:
        worth = count(round(found.effective_rows), "independent row")
        return covariance.changed(reason=f"{reason}, so the series is worth about {worth}.")
    warning = (
        f"The residuals wander along “{time}” like a random walk, which can mimic any trend, so "
        "there are no standard errors, p-values or intervals. If the model lacks a curve or a "
        "season, add it. Otherwise fit the changes from one time to the next."
    )
    return covariance.changed(df=0.0, reason=f"{reason}.", warnings=(warning,))


def _clustered(fit: Linearized, task: Task, *, explain: bool) -> Covariance:
    cluster = np.unique(fit.data.roles[CLUSTER.name], return_inverse=True)[1]
    n_clusters = int(cluster.max()) + 1
    reason = f"The rows fall into {count(n_clusters, 'cluster')}." if explain else ""
    covariance = _classical(fit).changed(kind="cluster", df=n_clusters - 1.0, reason=reason)
    if n_clusters == 1:
        warning = "All rows are in one cluster, so there are no standard errors. They need several."
        return covariance.changed(warnings=(warning,))
    warnings = []
    if n_clusters < FEW_CLUSTERS:
        warnings.append(
            f"There are only {n_clusters} clusters. With fewer than about {FEW_CLUSTERS}, "
            "clustered errors tend to be too small."
        )
    if absorbed := _category_of_clusters(fit, cluster):
        warnings.append(
            f"Each level of “{absorbed}” is a single cluster, so the errors and p-values of the "
            "intercept and of those levels mean nothing. Those of the other terms hold."
        )
    return covariance.changed(root=cluster_root(fit, cluster, task), warnings=tuple(warnings))


def _category_of_clusters(fit: Linearized, cluster: Array) -> str | None:
    """A categorical predictor none of whose coded levels spans two clusters."""
    data, spans = fit.data, dict[str, bool]()
    for column, category in enumerate(data.categories):
        if category and not spans.get(category):
            members = cluster[data.x[:, column] != 0]
            spans[category] = bool((members != members[:1]).any())
    return next((category for category, spanning in spans.items() if not spanning), None)


def _is_serial(fit: Linearized) -> bool:
    if not len(rows := serial_sample(fit.data)):
        return False
    pulls, y = fit.pulls(rows), fit.data.y[rows] * np.sqrt(fit.data.weights[rows])
    return np.abs(pulls).max() > ROUNDING * np.abs(y).max() and bool(check_serial(fit.data, pulls))


def _measure_scatter(fit: Linearized) -> tuple[UnevenScatter | None, Scatter | None]:
    """What the test finds and, if the scatter changes materially, how."""
    data, rows = fit.data, slice(None)
    fit = replace(fit, data=scatter_sample(data))
    fitted = fit.predict(fit.data.x)
    residuals = fit.residuals(rows, fitted)
    if len(data.y) <= SAMPLE_ROWS:  # in more rows, leverage hardly shrinks a residual
        leverage = fit.leverage(rows, fit.whitened(rows))
        residuals /= np.sqrt(np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan))
    kept = fit.robust_weights(rows) > 0 if fit.score else np.ones(len(residuals), dtype=bool)
    if not (uneven := check_robust_scatter(data, fitted, residuals, kept)):
        return None, None
    known = np.isfinite(residuals)
    places = uneven.along.place(fit.data.x, fitted)[known]
    scatter = fit_scatter(data, uneven, places, residuals[known], robust=fit.score is not None)
    if scatter is None:
        return uneven, None
    sizes = np.interp(places, scatter.places, scatter.sizes)
    material = sizes.max() > (1 + MATERIAL_CHANGE) ** 2 * sizes.min() > 0
    return uneven, scatter if material else None
