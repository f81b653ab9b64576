"""The remedy for an underfit along a dilution series: the curve that gives an EC50."""

import shlex
from typing import Any

from regress_core.base.chunks import SAMPLE_ROWS
from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.contract.role import GROUP
from regress_core.diagnostics.rivals import bounded, fit_rival
from regress_core.fitting.dataset import prepare
from regress_core.fitting.dilution import survey_doses
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import own_fits
from regress_core.host.registry import default_registry
from regress_core.project.findings import Remedy

METHOD, PRESET, MIDPOINT = "curve", "Logistic (4PL)", "ec50"
MOST_CURVES = 24


def fit_dose_response(fit: Fit, task: Task, *, in_group: bool) -> tuple[Remedy, Fit] | None:
    """The 4PL, if x is a dilution series and holds its EC50. A category beside x is the group.

    A fit that is already `in_group` cannot be given another.
    """
    dataset, coders = fit.dataset, fit.dataset.coding.features
    labels = [coder for coder in coders if coder.kind == "category"]
    doses = [coder for coder in coders if coder.kind != "category"]
    too_many = len(labels) + in_group > 1 or any(len(c.levels) > MOST_CURVES for c in labels)
    if len(doses) != 1 or too_many:
        return None
    (dose,) = doses
    if dose.kind != "number" or dose.transform or dose.high <= 0:
        return None
    least, is_series = survey_doses(dataset, dose)
    if not is_series:
        return None
    label, words = "Fit a dose-response curve", ["--method", METHOD, "--preset", PRESET]
    try:
        preset = default_registry().method(METHOD).presets[PRESET]
        change: dict[str, Any] = {"method": METHOD, "params": dict(preset)}
        if labels:
            group, scope = labels[0].name, dataset.scope
            roles = scope.roles.assign(GROUP.name, group)
            grouped = scope._replace(roles=roles, declared=(GROUP, *scope.declared), fills=False)
            dataset = prepare(dataset.table, grouped, task)
            change["roles"] = {"features": roles.features, "others": roles.others}
            label, words = f"{label} to each {group}", [*words, "--group", group]
    except RegressError:  # as when the method is disabled
        return None
    remedy = Remedy(label, change, option=shlex.join(words))
    rival = fit_rival(fit, remedy, bounded(dataset, SAMPLE_ROWS), task)
    if rival is None or rival.dataset.counts.unfitted:
        return None
    # One curve is enough, since a compound may well be inactive.
    rows = (row for each in own_fits(rival) for row in each.summary.coefficients)
    found = any(r.term == MIDPOINT and r.std_error and least < r.estimate < dose.high for r in rows)
    return (remedy, rival) if found else None
