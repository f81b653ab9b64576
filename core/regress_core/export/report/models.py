"""What a model was given and how it was set, for the current fit and for each pinned one."""

from dataclasses import dataclass, field
from typing import Any

from regress_core.base.formatting import format_number
from regress_core.contract.method import MethodInfo
from regress_core.contract.role import WEIGHTS
from regress_core.contract.schema import read_fields
from regress_core.contract.tables import ResultTable
from regress_core.export.equations import Equation
from regress_core.export.report.provenance import locate_rows
from regress_core.fitting.report import Report
from regress_core.project.analysis import Analysis
from regress_core.sheet.sheet import Sheet


@dataclass(frozen=True)
class PinnedModel:
    """A pin as the report shows it. `text` says how it was fitted, or why it cannot be."""

    name: str
    text: str
    facts: dict[str, str]
    settings: dict[str, str] = field(default_factory=dict)
    equation: Equation | None = None
    estimates: ResultTable | None = None
    warnings: tuple[str, ...] = ()


def describe_rows(report: Report, sheet: Sheet) -> dict[str, str]:
    analysis = report.analysis
    return {
        "Filter": analysis.where or "none",
        "Excluded": locate_rows(sheet, analysis.excluded) or "none",
        "Rows": str(report.counts),
    }


def describe_model(report: Report, method: MethodInfo) -> dict[str, str]:
    roles, coding = report.roles, report.coding
    target, *features = (
        coder.axis.label
        + (f", as {coder.coded_names[0]}" if coder.transform else "")
        + (f", against “{coder.levels[0]}”" if coder.levels else "")
        for coder in (coding.target, *coding.predictors)
    )
    reports = report.own_reports.values()
    terms = dict.fromkeys(row.term for own in reports for row in own.summary.coefficients)
    facts = {
        "Method": f"{method.title} ({method.id}, version {method.version}). {method.description}",
        "Target": target,
        "Predictors": "; ".join(features),
        "Terms fitted": "; ".join(terms),
        "Weights": roles.weighting or "none",
        "Other roles": "; ".join(f"{k}: {v}" for k, v in roles.others.items() if k != WEIGHTS.name),
    }
    return {name: text for name, text in facts.items() if text}


def describe_unfitted(analysis: Analysis) -> dict[str, str]:
    """For a model whose method is missing or refuses the data."""
    return {
        "Method": analysis.method,
        "Target": analysis.roles.target,
        "Predictors": "; ".join(analysis.roles.features),
        "Settings": _describe_value(analysis.params) or "the defaults",
    }


def describe_settings(report: Report, method: MethodInfo) -> dict[str, str]:
    """The parameters that had an effect, with the values picked for the automatic ones."""
    described = {}
    for each in read_fields(method.schema):
        if each.applies(report.analysis.params):
            value = report.analysis.params.get(each.name)
            chosen = report.summary.chosen.get(each.name, value)
            label = next((label for choice, label in each.choices if choice == chosen), None)
            text = label or _describe_value(chosen, 15 if chosen == value else 4)
            if text:
                described[each.title] = text + " (automatic)" * (chosen != value)
    return described


def _describe_value(value: Any, digits: int = 15) -> str:
    match value:
        case None:
            return "automatic"
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return format_number(value, digits)
        case dict():
            return ", ".join(
                _describe_entry(key, each, digits)
                for key, each in value.items()
                if each is not None and each is not False
            )
        case list() | tuple():
            return "; ".join(_describe_value(each, digits) for each in value) or "none"
    return str(value)


def _describe_entry(key: str, value: Any, digits: int) -> str:
    if value is True:
        return key
    return str(value) if key == "name" else f"{key} {_describe_value(value, digits)}"
