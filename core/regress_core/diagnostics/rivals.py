"""Other settings of a method, as remedies, and their fits."""

from itertools import zip_longest
from typing import Any

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.base.errors import RegressError
from regress_core.base.formatting import format_number
from regress_core.base.task import Task
from regress_core.contract.schema import ParamField
from regress_core.fitting.automatic import fields_of, set_params
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.host.registry import default_registry
from regress_core.project.findings import Remedy

STEPS, STEPS_IF_SLOW = 8, 3


def other_settings(fit: Fit, *, flexible: bool) -> list[Remedy]:
    """The more `flexible` or else the simpler settings that the method declares, nearest first.

    A parameter that is left automatic has none: the method has tuned it already. Where
    predictors outnumber rows, a higher degree or count is no cure, and would take minutes to try.
    """
    values, by_field = fit.param_values, []
    n_rows, width = fit.dataset.data.x.shape
    for field in fields_of(type(fit.params)).values():
        if flexible and width >= n_rows and field.kind != "number":
            continue
        if field.flexibility and field.applies(values) and values[field.name] is not None:
            upwards = flexible == (field.flexibility == "rises")
            number = STEPS if fit.method.drafts else STEPS_IF_SLOW
            steps = _steps(field, values[field.name], upwards, number)
            by_field.append([set_params(_label(field, each), {field.name: each}) for each in steps])
    return [remedy for step in zip_longest(*by_field) for remedy in step if remedy]


def terms_parameter(fit: Fit) -> str | None:
    fields = fields_of(type(fit.params)).values()
    return next((field.name for field in fields if field.kind == "terms"), None)


def written_terms(fit: Fit) -> str:
    """The line of terms that it was given, if any."""
    parameter = terms_parameter(fit)
    return str(fit.param_values[parameter]).strip() if parameter else ""


def bounded(dataset: Dataset, most_rows: int) -> Dataset:
    n_rows = len(dataset.data.y)
    return dataset if n_rows <= most_rows else dataset.subset(sample_positions(n_rows, most_rows))


def fit_rival(fit: Fit, remedy: Remedy | None, dataset: Dataset, task: Task) -> Fit | None:
    """The fit to `dataset` after any change of parameters or method, or None if that fails."""
    method, params, change = fit.method, fit.param_values, remedy.change if remedy else {}
    try:
        if "method" in change:
            method, params = default_registry().method(change["method"]), {}
        rival = fit_dataset(dataset, method, {**params, **change.get("params", {})}, task)
        rival.predict_used(task.quiet())
    except RegressError:
        return None
    return rival


def _steps(field: ParamField, current: Any, upwards: bool, number: int) -> list[Any]:
    """Up to `number` values from beside the `current` one to an end of the slider."""
    if field.kind == "switch":
        return [] if current == upwards else [upwards]
    if field.span is None:
        return []
    end, sign = field.span[upwards], 1 if upwards else -1
    if (end - current) * sign <= 0:
        return []
    if field.kind == "integer":
        # Close together where the numbers are small, as one step matters most there.
        start = current + sign
        shift = 1 - min(start, end)
        points = np.geomspace(start + shift, end + shift, number) - shift
        return list(dict.fromkeys(round(point) for point in points.tolist()))
    spaced = np.geomspace if field.log and current > 0 else np.linspace
    low, high = field.span
    rounded = (float(f"{point:.2g}") for point in spaced(current, end, number + 1)[1:])
    return list(dict.fromkeys(min(max(point, low), high) for point in rounded))


def _label(field: ParamField, value: Any) -> str:
    if field.kind == "switch":
        return f"Turn {field.title} {'on' if value else 'off'}"
    return f"Set {field.title} to {format_number(value)}"
