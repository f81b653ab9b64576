"""The figures of one fit, as the window, the command line and the exports all show them."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np

from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Coefficient, Summary
from regress_core.contract.preset import preset_in_use
from regress_core.contract.tables import ResultTable
from regress_core.fitting.automatic import automatic_choices
from regress_core.fitting.coding import Coding
from regress_core.fitting.dataset import Dataset, RowCounts
from regress_core.fitting.derived import Derived, derive
from regress_core.fitting.fit import Fit
from regress_core.fitting.fitted_values import fitted_values
from regress_core.fitting.group_tests import compare_groups
from regress_core.fitting.groups import GroupedModel
from regress_core.fitting.members import members_of
from regress_core.fitting.metrics import (
    Metrics,
    mean_absolute_error,
    mean_square_about,
    mean_square_error,
)
from regress_core.fitting.molarity import in_molar
from regress_core.fitting.transformed import with_transformed_r_squared
from regress_core.fitting.yardstick import Yardstick, yardstick_of
from regress_core.host.guard import checked_estimates
from regress_core.project.analysis import Analysis
from regress_core.project.findings import AutomaticChoice
from regress_core.project.naming import remark_on_unnamed
from regress_core.project.roles import Roles
from regress_core.sheet.computing import sources_of
from regress_core.sheet.filtering import filter_columns
from regress_core.sheet.names import unique_names


@dataclass(frozen=True, eq=False)
class GroupReport:
    """One group's own `report`, or else the `error` that says why it has no fit."""

    label: str
    report: "Report | None"
    error: str = ""

    @property
    def n_rows(self) -> int:
        return self.report.counts.used if self.report else 0

    @property
    def figures(self) -> dict[str, Coefficient]:
        """Its coefficients and then its derived quantities, by name."""
        if self.report is None:
            return {}
        derived = [each.figures for each in self.report.derived if each.figures]
        rows = [*self.report.summary.coefficients, *derived]
        return dict(zip(unique_names([row.term for row in rows]), rows, strict=True))

    @property
    def remarks(self) -> str:
        return " ".join(self.report.summary.warnings) if self.report else self.error

    def to_dict(self) -> dict[str, Any]:
        own = self.report.to_dict() if self.report else {"coefficients": [], "derived": []}
        keys = ("coefficients", "derived", "metrics", "statistics", "chosen", "tables", "warnings")
        figures = {key: own.get(key) for key in keys}
        error = self.error or None
        return {"group": self.label, "n_rows_used": self.n_rows, **figures, "error": error}


@dataclass(frozen=True, eq=False)
class Report:
    """A result as plain data, with no plugin code behind it.

    `roles` are those that the method used, and `metrics` are in the target's own units.
    `warnings` and `notes` gather those of the table, the rows and the model. How dates are counted
    is left to the notes of the equation, if there is one. With `groups`, the estimates and the
    equations are theirs.
    """

    name: str
    analysis: Analysis
    roles: Roles
    coding: Coding
    counts: RowCounts
    summary: Summary
    metrics: Metrics
    uncentred: bool
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    has_estimates: bool
    derived: tuple[Derived, ...]
    choices: tuple[AutomaticChoice, ...]
    yardstick: Yardstick | None
    groups: tuple[GroupReport, ...] = ()
    group_tests: ResultTable | None = None
    computed: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_equation(self) -> bool:
        own = [group.report for group in self.groups if group.report] or [self]
        return all(report.summary.equation is not None for report in own)

    @property
    def all_notes(self) -> tuple[str, ...]:
        """For where the equation and its notes are not shown."""
        return tuple(dict.fromkeys([*self.coding.date_notes, *self.notes]))

    @property
    def tables(self) -> tuple[ResultTable, ...]:
        """The tables beyond the coefficients, metrics and statistics. Every medium shows these."""
        return (*filter(None, [self.group_tests]), *self.summary.tables)

    def to_dict(self, cv: dict[str, Any] | None = None) -> dict[str, Any]:
        """The JSON of `regress fit --json`."""
        analysis, roles = self.analysis, self.roles
        document: dict[str, Any] = strict_json(
            {
                "method": analysis.method,
                "params": analysis.params,
                "chosen": self.summary.chosen,
                "choices": [choice.to_dict() for choice in self.choices],
                "target": roles.target,
                "features": roles.features,
                "weights": roles.weighting,
                "roles": roles.others,
                "transforms": roles.transforms,
                "references": {c.name: c.levels[0] for c in self.coding.features if c.levels},
                "excluded_rows": analysis.excluded.ids + 1,
                "where": analysis.where or None,
                "computed": self.computed,
                "n_rows_filtered": self.counts.filtered,
                "n_rows": self.counts.total,
                "n_rows_used": self.counts.used,
                "errors": self.summary.errors,
                "coefficients": _coefficient_rows(self.summary),
                "derived": [_describe(quantity) for quantity in self.derived],
                "groups": [group.to_dict() for group in self.groups],
                "metrics": asdict(self.metrics),
                "r_squared_kind": "uncentred" if self.uncentred else "centred",
                "statistics": {figure.key: figure.value for figure in self.summary.statistics},
                "tables": {table.id: table.to_rows() for table in self.tables},
                "cv": cv,
                "warnings": self.warnings,
                "notes": self.all_notes,
            }
        )
        return document


def report_on(fit: Fit, analysis: Analysis, refit_note: str, task: Task, *, quick: bool) -> Report:
    dataset, summary = fit.dataset, fit.summary
    data, target = dataset.data, dataset.coding.target
    uncentred = summary.through_origin and target.transform is None
    if not quick:
        metrics = _measure(fit, task, centred=not uncentred)
    elif summary.rss is not None and target.transform is None:
        total_weight, spread = data.cached(_target_totals, not uncentred)
        metrics = Metrics.from_errors(summary.rss / total_weight, None, spread)
    else:
        metrics = Metrics()

    warnings = [*dataset.warnings, *summary.warnings]
    warnings += remark_on_unnamed(analysis, fit.method, dataset.roles)
    if uncentred:
        warnings.append(
            "With no intercept, R² is uncentred: it is measured about zero, "
            "and cannot be compared with the R² of a model that has one."
        )
    notes = [refit_note] if refit_note else []
    computed = _computed_in(dataset)
    notes += [f"“{name}” is computed as {text}." for name, text in computed.items()]
    if dataset.scope.where:
        notes.append(f"Only the rows where {dataset.scope.where} are used.")
    if not summary.equation:
        notes += dataset.coding.date_notes
    if target.transform:
        mse = _transformed_mse(fit, task.quiet(), quick=quick)
        summary = with_transformed_r_squared(summary, data, mse)
        notes.append(
            f"The coefficients and tests are for {data.target}. "
            f"Predictions, R², errors and AIC are for “{target.name}” itself."
        )
    groups = _report_on_groups(fit, analysis, task.quiet(), quick=quick)
    return Report(
        fit.name,
        analysis,
        dataset.roles,
        dataset.coding,
        dataset.counts,
        summary,
        metrics,
        uncentred,
        tuple(warnings),
        (*notes, *summary.notes),
        hasattr(type(next(iter(members_of(fit).values()), fit).model), "estimates"),
        derive_from(fit, analysis.derived),
        automatic_choices(fit),
        yardstick_of(fit) if summary.equation else None,
        groups=groups,
        computed=computed,
        group_tests=compare_groups(fit, task.quiet()) if groups and not quick else None,
    )


def _computed_in(dataset: Dataset) -> dict[str, str]:
    """The expression of each computed column that the fit rests on."""
    filtering = (column.name for column in filter_columns(dataset.table, dataset.scope.where))
    used = sources_of(dataset.table, (*dataset.roles.columns, *filtering))
    return {column.name: column.expression for column in used if column.expression}


def _report_on_groups(
    fit: Fit, analysis: Analysis, task: Task, *, quick: bool
) -> tuple[GroupReport, ...]:
    if not isinstance(fit.model, GroupedModel):
        return ()
    reports = {
        label: report_on(member, analysis, "", task, quick=quick)
        for label, member in members_of(fit).items()
    }
    return tuple(
        GroupReport(label, reports.get(label), error)
        for label, error in zip(fit.model.labels, fit.model.errors, strict=True)
    )


def derive_from(fit: Fit, asked: Mapping[str, str]) -> tuple[Derived, ...]:
    """The preset's own quantities, where they have a value, and then those `asked` for.

    With groups the figures are theirs, and a quantity has an error only if none has any.
    """
    members = list(members_of(fit).values())
    in_use = preset_in_use(fit.method.presets, fit.param_values)
    own = in_molar(in_use[1].derived, fit.dataset.coding) if in_use else {}
    quantities = {name: text for name, text in own.items() if name not in asked} | dict(asked)
    if not quantities:
        return ()

    def of(one: Fit) -> tuple[Derived, ...]:
        estimates = checked_estimates(one.method, one.model)
        return derive(estimates, quantities, one.method.title, one.summary.coefficients)

    if not members:
        return tuple(each for each in of(fit) if each.figures or each.name in asked)
    # One group in which a quantity has a value is enough to tell.
    best = of(members[0])
    for member in members[1:]:
        if not all(each.figures for each in best):
            best = tuple(a if a.figures else b for a, b in zip(best, of(member), strict=True))
    return tuple(replace(each, figures=None) for each in best if each.figures or each.name in asked)


def _coefficient_rows(summary: Summary) -> list[dict[str, Any]]:
    rows = [asdict(coefficient) for coefficient in summary.coefficients]
    for row, error in zip(rows, summary.classical_errors, strict=False):
        row["classical_std_error"] = error
    return rows


def _describe(quantity: Derived) -> dict[str, Any]:
    blank = dict.fromkeys(each.name for each in fields(Coefficient))
    figures = asdict(quantity.figures) if quantity.figures else blank | {"term": quantity.name}
    return figures | {"expression": quantity.expression, "error": quantity.error}


def _measure(fit: Fit, task: Task, *, centred: bool) -> Metrics:
    observed, weights = fit.dataset.observed, fit.dataset.data.given_weights
    fitted = fit.predict_used(task.part(0, 0.8))
    task.progress(0.8)
    mse = mean_square_error(observed, fitted, weights)
    mae = mean_absolute_error(observed, fitted, weights)
    task.progress(0.9)
    return Metrics.from_errors(mse, mae, mean_square_about(observed, weights, centred=centred))


def _transformed_mse(fit: Fit, task: Task, *, quick: bool) -> float | None:
    data = fit.dataset.data
    if fit.summary.rss is not None:
        return fit.summary.rss / data.cached(_target_totals, True)[0]
    return (
        None if quick else mean_square_error(data.y, fitted_values(fit, task), data.given_weights)
    )


def _target_totals(data: Data, centred: bool) -> tuple[float, float]:
    return float(data.weights.sum()), mean_square_about(data.y, data.given_weights, centred=centred)


def strict_json(value: Any) -> Any:
    """`value` in JSON's own types, with null for NaN and the infinities."""
    match value:
        case np.generic() | np.ndarray():
            return strict_json(value.tolist())
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {key: strict_json(item) for key, item in value.items()}
        case list() | tuple():
            return [strict_json(item) for item in value]
    return value
