"""The figures of one fit, as the window, the command line and the exports all show them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from regress_core.base.strict_json import strict_json
from regress_core.contract.model import Coefficient, Summary
from regress_core.contract.tables import ResultTable
from regress_core.fitting.coding import Coding
from regress_core.fitting.derived import Derived
from regress_core.fitting.metrics import (
    Metrics,
)
from regress_core.fitting.used_rows import RowCounts
from regress_core.fitting.yardstick import Yardstick
from regress_core.project.analysis import Analysis
from regress_core.project.findings import AutomaticChoice
from regress_core.project.roles import Roles
from regress_core.sheet.names import unique_names


@dataclass(frozen=True, eq=False)
class GroupReport:
    """A group in a report: its own `report`, or else the `error` that says why it has no fit."""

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
        return by_term([*self.report.summary.coefficients, *derived])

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
    def own_reports(self) -> "dict[str, Report]":
        """By label, that of each group that has a fit. Without groups it is this one alone."""
        return {each.label: each.report for each in self.groups if each.report} or {"": self}

    @property
    def has_equation(self) -> bool:
        return all(own.summary.equation is not None for own in self.own_reports.values())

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


def by_term(rows: Sequence[Coefficient]) -> dict[str, Coefficient]:
    """Under names that are made unique, since a column may be called “intercept”."""
    return dict(zip(unique_names([row.term for row in rows]), rows, strict=True))


def _coefficient_rows(summary: Summary) -> list[dict[str, Any]]:
    rows = [asdict(coefficient) for coefficient in summary.coefficients]
    for row, error in zip(rows, summary.classical_errors, strict=False):
        row["classical_std_error"] = error
    return rows


def _describe(quantity: Derived) -> dict[str, Any]:
    blank = dict.fromkeys(each.name for each in fields(Coefficient))
    figures = asdict(quantity.figures) if quantity.figures else blank | {"term": quantity.name}
    return figures | {"expression": quantity.expression, "error": quantity.error}
