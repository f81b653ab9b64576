"""The layout of the estimates by group, for every medium."""

import math
from collections.abc import Sequence
from typing import Any

from regress_core.base.term_order import in_level_order
from regress_core.contract.model import Coefficient
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.export.rounded import BOUNDS_ROW_ABOVE
from regress_core.fitting.report import GroupReport, Report

MOST_SIDE_BY_SIDE = 4
ENDS = {"lower": "95% from", "upper": "95% to"}
INTERVAL = "The 95% confidence interval."
CHI_SQUARED = (
    ResultColumn("chi_squared", "χ²", page="χ²"),
    ResultColumn("chi_squared_p", "p of χ²", "p_value", page="χ²"),
)


def group_table(report: Report) -> ResultTable:
    """Each group's parameters and derived quantities, with their intervals.

    A few groups stand side by side. More have a row each, and a page for each parameter.
    """
    figures = [group.figures for group in report.groups]
    terms = in_level_order(dict.fromkeys(term for own in figures for term in own), str)
    lay_out = _side_by_side if len(figures) <= MOST_SIDE_BY_SIDE else _row_by_row
    columns, rows = lay_out(report.groups, figures, terms)
    name = report.coding.group.name if report.coding.group else ""
    return ResultTable("groups", f"Estimates for each {name}", columns, rows)


def _side_by_side(
    groups: Sequence[GroupReport], figures: Sequence[dict[str, Coefficient]], terms: Sequence[str]
) -> tuple[list[ResultColumn], list[dict[str, Any]]]:
    keys = [f"group {place}" for place in range(len(groups))]
    columns = [ResultColumn("term", "", "text")]
    columns += [
        ResultColumn(key, group.label, "estimate", group.error)
        for key, group in zip(keys, groups, strict=True)
    ]

    def line(name: Any, cells: Sequence[Any]) -> dict[str, Any]:
        return {"term": name, **dict(zip(keys, cells, strict=True))}

    rows = []
    for term in terms:
        found = [own.get(term) for own in figures]
        rows.append(
            line(ResultCell(term, term, term, bold=True), [c and c.estimate for c in found])
        )
        if any(map(_has_interval, found)):
            for end, title in ENDS.items():
                ends = [_end(each, end) for each in found]
                row = line(ResultCell(title, title, INTERVAL), ends)
                rows.append(row | {BOUNDS_ROW_ABOVE: end == "lower"})
    rows.append(line("R²", [_r_squared(group) for group in groups]))
    for column in _chi_squared_columns(groups):
        cells = [column.write(_statistics(group).get(column.key)) for group in groups]
        rows.append(line(column.title, cells))
    rows.append(line("Rows", [ResultCell(g.n_rows, f"{g.n_rows:,}") for g in groups]))
    return columns, rows


def _row_by_row(
    groups: Sequence[GroupReport], figures: Sequence[dict[str, Coefficient]], terms: Sequence[str]
) -> tuple[list[ResultColumn], list[dict[str, Any]]]:
    columns = [ResultColumn("group", "Group", "text")]
    for place, term in enumerate(terms):
        columns.append(ResultColumn(f"estimate {place}", term, "estimate", page=term))
        if any(_has_interval(own.get(term)) for own in figures):
            columns += [
                ResultColumn(f"{end} {place}", title, "interval_end", INTERVAL, page=term)
                for end, title in ENDS.items()
            ]
    columns.append(ResultColumn("r_squared", "R²", page="R²"))
    columns.append(ResultColumn("rows", "Rows", "count", page="R²"))
    columns += _chi_squared_columns(groups)
    warned = any(group.remarks for group in groups)
    columns += [ResultColumn("remarks", "Remarks", "text", page="Remarks")] * warned
    rows = []
    for group, own in zip(groups, figures, strict=True):
        row: dict[str, Any] = {
            **_statistics(group),
            "group": ResultCell(group.label, group.label, group.remarks or group.label),
            "r_squared": _r_squared(group),
            "rows": group.n_rows,
            "remarks": group.remarks,
        }
        for place, term in enumerate(terms):
            if found := own.get(term):
                row[f"estimate {place}"] = found.estimate
                row |= {f"{end} {place}": _end(found, end) for end in ENDS}
        rows.append(row)
    return columns, rows


def _statistics(group: GroupReport) -> dict[str, Any]:
    return (
        {each.key: each.value for each in group.report.summary.statistics} if group.report else {}
    )


def _chi_squared_columns(groups: Sequence[GroupReport]) -> Sequence[ResultColumn]:
    """Unless there is no σ, or the groups share a parameter and so have one χ² between them."""
    found = {_statistics(group).get("chi_squared") for group in groups} - {None}
    return CHI_SQUARED if len(found) > 1 else ()


def _has_interval(found: Coefficient | None) -> bool:
    return found is not None and (found.lower, found.upper) != (None, None)


def _end(found: Coefficient | None, end: str) -> ResultCell | None:
    """One end of an interval. An open one is infinite."""
    if found is None or not _has_interval(found):
        return None
    value, endless = getattr(found, end), -math.inf if end == "lower" else math.inf
    return ResultColumn(end, "", "interval_end").write(endless if value is None else value)


def _r_squared(group: GroupReport) -> ResultCell:
    column = ResultColumn("r_squared", "R²", "r_squared")
    return column.write(group.report and group.report.metrics.r_squared)
