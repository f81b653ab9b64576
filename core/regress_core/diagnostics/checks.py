"""Every check of a fit that needs no validation."""

import math

from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.diagnostics.pattern import can_seek_pattern
from regress_core.diagnostics.residuals import diagnose_rows
from regress_core.diagnostics.rivals import bounded, fit_rival
from regress_core.diagnostics.rows import (
    can_single_out,
    find_collinearity,
    find_influence,
    find_outliers,
    select,
)
from regress_core.diagnostics.scatter import find_serial_correlation, find_uneven_scatter
from regress_core.diagnostics.underfit import find_underfit
from regress_core.fitting.fit import Fit
from regress_core.fitting.groups import by_groups
from regress_core.fitting.members import members_of, own_fits
from regress_core.host.guard import checked_estimates
from regress_core.project.findings import CHECK_NAMES, Checks, Finding, FindingKind

LEVERAGE_ROWS = 100_000  # above it, leverage would cost as much as the fit
INFLATION_ROWS = 10_000
MOST_GROUPS = 100
FEWEST_ROWS = 8
NOT_CONVERGED = "The fit did not converge, so it has not been checked."


def check_fit(fit: Fit, task: Task | None = None) -> Checks:
    """Found once for each fit. With groups, each is checked by itself."""
    return fit.answer(_check_groups if members_of(fit) else _check, task or Task())


def _check_groups(fit: Fit, task: Task) -> Checks:
    """One finding of each kind, in the words of the first group that has it."""
    members = members_of(fit)
    labels, checks = list(members)[:MOST_GROUPS], {}
    for index, label in enumerate(labels):
        part = task.part(index / len(labels), (index + 1) / len(labels))
        checks[label] = _check(members[label], part, fit)
    findings = []
    for kind in CHECK_NAMES:
        found = {label: f for label in labels for f in checks[label].findings if f.kind == kind}
        if found:
            (label, first), *others = found.items()
            likewise = f" Likewise {quoted([name for name, _ in others])}." if others else ""
            rows = tuple(row for each in found.values() for row in each.rows)
            remedies = tuple(select(rows) if each.rows else each for each in first.remedies)
            findings.append(Finding(kind, f"“{label}”: {first.text}{likewise}", rows, remedies))
    caveats = by_groups({label: each.caveats for label, each in checks.items()}, len(members))
    if len(members) > MOST_GROUPS:
        caveats.append(f"Only the first {MOST_GROUPS} groups were checked.")
    checked = dict.fromkeys(kind for each in checks.values() for kind in each.checked)
    return Checks(tuple(findings), tuple(checked), tuple(caveats))


def _check(fit: Fit, task: Task, whole: Fit | None = None) -> Checks:
    """`whole` is the fit by group, if this is that of one group."""
    whole = whole or fit
    if not fit.summary.converged:
        return Checks(caveats=(NOT_CONVERGED,))
    data = fit.dataset.data
    few = len(data.y) <= LEVERAGE_ROWS
    residuals = diagnose_rows(fit, task.part(0, 0.4), with_leverage=few)
    found: dict[FindingKind, Finding | None] = {}
    if can_seek_pattern(fit):
        n_groups = min(len(own_fits(whole)), MOST_GROUPS)
        found["underfit"] = find_underfit(fit, task.part(0.4, 0.9), n_groups)
    if residuals.normal and len(data.y) >= FEWEST_ROWS:
        found["uneven_scatter"] = find_uneven_scatter(fit, residuals, whole.dataset.coding)
    if data.calendar:
        found["serial_correlation"] = find_serial_correlation(fit, residuals)
    if residuals.normal and can_single_out(residuals):
        found["outliers"] = find_outliers(fit, residuals)
    if residuals.leverage is not None:
        found["influence"] = find_influence(fit, residuals)
    if len(factors := residuals.variance_inflation if few else _sample_inflation(fit, task)) > 1:
        found["collinearity"] = find_collinearity(fit, factors)
    return Checks(tuple(filter(None, found.values())), tuple(found), _undetermined(fit))


def _undetermined(fit: Fit) -> tuple[str, ...]:
    """Residuals can look perfect while a parameter could be almost anything."""
    estimates = checked_estimates(fit.method, fit.model)
    loose = {*(estimates.undetermined if estimates else ())}
    names = [
        row.term
        for row in fit.summary.coefficients
        if row.term in loose or row.lower == -math.inf or row.upper == math.inf
    ]
    if not names:
        return ()
    values = "that value" if len(names) == 1 else "those values"
    return (f"The data do not pin down {quoted(names)}, so do not rely on {values}.",)


def _sample_inflation(fit: Fit, task: Task) -> dict[str, float]:
    if not fit.method.drafts or fit.dataset.data.x.shape[1] < 2:
        return {}
    part = task.quiet(draft=True)
    refit = fit_rival(fit, None, bounded(fit.dataset, INFLATION_ROWS), part)
    influence = refit and refit.measure_influence(part)
    return dict(influence.variance_inflation) if influence else {}
