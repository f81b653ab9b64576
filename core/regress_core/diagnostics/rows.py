"""Findings on single rows and predictors: outliers, influence and collinearity."""

import math
import shlex
from collections.abc import Mapping

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import count, format_number, quoted
from regress_core.diagnostics.pattern import FALSE_ALARM_RATE
from regress_core.diagnostics.residuals import NO_SLACK, RowDiagnostics
from regress_core.diagnostics.rivals import terms_parameter, written_terms
from regress_core.diagnostics.scatter import local_scatter
from regress_core.expressions.terms import parse_terms, write_terms
from regress_core.fitting.automatic import fields_of, set_params
from regress_core.fitting.fit import Fit
from regress_core.host.registry import default_registry
from regress_core.project.findings import Finding, Remedy
from regress_core.sheet.table import Table

HIGH_INFLATION = 10
FEWEST_FREEDOM = 2.5  # with fewer residual degrees of freedom, no row stands out from the rest
NAMED_ROWS = 5
ROBUST_METHOD = "robust"


def can_single_out(residuals: RowDiagnostics) -> bool:
    return _freedom(residuals) >= FEWEST_FREEDOM


def influence_limit(leverage: Array) -> float:
    """The Cook's distance beyond which a row is influential: 1, or less with many rows.

    At the median of F(p, n − p), leaving the row out moves the coefficients to the edge of their
    50% confidence region. In a small sample, ordinary rows come close to that.
    """
    from scipy.special import fdtri

    n_parameters = max(float(leverage.sum()), 1)
    freedom = len(leverage) - n_parameters
    return float(fdtri(n_parameters, freedom, 0.5)) if freedom > 10 * n_parameters else 1.0


def find_influence(fit: Fit, residuals: RowDiagnostics) -> Finding | None:
    cooks, leverage = residuals.cooks_distance, residuals.leverage
    if cooks is None or leverage is None:
        return None
    table, sentences, rows, remedies = fit.dataset.table, [], tuple[int, ...](), []
    if can_single_out(residuals) and len(
        found := np.flatnonzero(cooks > influence_limit(leverage))
    ):
        places, rows = _name(residuals, table, found, cooks[found])
        distance = format_number(float(cooks[found].max()), 2)
        size = distance if len(found) == 1 else f"up to {distance}"
        sentences.append(f"The fit leans heavily on {places} (Cook's distance {size}).")
        remedies = _fit_robustly(fit)
    if len(found := np.flatnonzero(leverage > 1 - NO_SLACK)):
        places, unchecked = _name(residuals, table, found, leverage[found].round())
        sentences.append(f"The fit must pass through {places}, so a mistake there would not show.")
        rows += unchecked
    if not rows:
        return None
    return Finding("influence", " ".join(sentences), rows, (select(rows), *remedies))


def find_outliers(fit: Fit, residuals: RowDiagnostics) -> Finding | None:
    """By Bonferroni's test on the externally studentised residual, against the scatter nearby."""
    from scipy.special import stdtrit

    freedom = _freedom(residuals)
    t = float(stdtrit(freedom - 1, FALSE_ALARM_RATE / (2 * len(residuals.rows))))
    limit, standardized = math.sqrt(t**2 * freedom / (freedom - 1 + t**2)), residuals.standardized
    found = np.flatnonzero((standardized > limit) | (standardized < -limit))
    if len(found):
        squares = standardized[found] ** 2
        nearby = local_scatter(fit, residuals, found)
        found = found[squares * (freedom - 1) > (t * nearby) ** 2 * (freedom - squares)]
    if not len(found):
        return None
    places, rows = _name(residuals, fit.dataset.table, found, np.abs(standardized[found]))
    text = f"The fit misses {places} by more than normal scatter explains."
    return Finding("outliers", text, rows, (select(rows), *_fit_robustly(fit)))


def find_collinearity(fit: Fit, factors: Mapping[str, float]) -> Finding | None:
    """`factors` has each predictor's variance inflation."""
    names = sorted((n for n in factors if factors[n] > HIGH_INFLATION), key=lambda n: -factors[n])
    if not names:
        return None
    largest = format_number(factors[names[0]], 3)
    if len(names) == 1:
        text = f"is collinear with other predictors (VIF {largest}), so its coefficient is"
    else:
        text = f"are collinear (VIF up to {largest}), so their coefficients are"
    text = f"{quoted(names, limit=3)} {text} uncertain."
    return Finding("collinearity", text, remedies=_drop(fit, names[0]))


def _freedom(residuals: RowDiagnostics) -> float:
    leverage = residuals.leverage
    return len(residuals.rows) - (1 if leverage is None else float(leverage.sum()))


def select(rows: tuple[int, ...]) -> Remedy:
    return Remedy(f"Select {'the row' if len(rows) == 1 else 'the rows'}", rows=rows)


def _fit_robustly(fit: Fit) -> list[Remedy]:
    """The same least-squares model by the robust method, if that can express it."""
    from regress_core.solvers.linear import LeastSquaresModel

    if type(fit.model) is not LeastSquaresModel:
        return []
    robust = default_registry().method(ROBUST_METHOD)
    theirs, own = fields_of(robust.params), fields_of(type(fit.params))
    values = {
        name: value
        for name, value in fit.param_values.items()
        if own[name].applies(fit.param_values)
    }
    if any(name not in theirs and value != own[name].default for name, value in values.items()):
        return []
    params = {n: v for n, v in values.items() if n in theirs and v != theirs[n].default}
    return [set_params("Fit robustly", params, robust.id)]


def _drop(fit: Fit, coded_name: str) -> tuple[Remedy, ...]:
    """The model without the predictor that is coded so, and without every term that has it."""
    roles, coders = fit.dataset.roles, fit.dataset.coding.features
    name = next((c.name for c in coders if coded_name in (c.name, *c.coded_names)), None)
    features = tuple(each for each in roles.features if each != name)
    if name is None or not features:
        return ()
    if (parameter := terms_parameter(fit)) and (written := written_terms(fit)):
        kept = [term for term in parse_terms(written) if all(p.name != name for p in term)]
        return (set_params(f"Drop {name}", {parameter: write_terms(kept)}),) if kept else ()
    transforms = {column: how for column, how in roles.transforms.items() if column != name}
    change = {"roles": {"features": features, "transforms": transforms}}
    option = shlex.join(word for each in features for word in ("--feature", each))
    return (Remedy(f"Drop {name}", change, option=option),)


def _name(
    residuals: RowDiagnostics, table: Table, found: Array, sizes: Array
) -> tuple[str, tuple[int, ...]]:
    """Words for the rows at the positions `found`, and those rows by falling `sizes`."""
    rows = tuple(residuals.rows[found[np.argsort(-sizes, kind="stable")]].tolist())
    if len(rows) <= NAMED_ROWS:
        return table.locate_all(rows), rows
    return f"{table.locate(rows[0])} and {count(len(rows) - 1, 'other row')}", rows
