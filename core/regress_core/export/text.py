"""Results as plain text, for the command line and the Python prompt."""

import math
from collections.abc import Sequence

from regress_core.base.formatting import format_number, one_line, printable
from regress_core.contract.tables import ResultCell, ResultTable
from regress_core.export.equations import write_equation
from regress_core.export.side_by_side import side_by_side_tables
from regress_core.export.tables import (
    comparison_notes,
    comparison_table,
    derived_notes,
    derived_table,
    estimate_table,
    metric_table,
    statistic_table,
)
from regress_core.fitting.report import Report
from regress_core.prediction.calibration import Calibration
from regress_core.prediction.reasons import write_value
from regress_core.project.findings import AutomaticChoice, Checks, Remedy
from regress_core.sheet.table import Table
from regress_core.validation.comparison import Comparison
from regress_core.validation.validate import Validated


def render_fit(report: Report, table: Table, validated: Validated | None, checks: Checks) -> str:
    source = " · ".join(filter(None, [table.name, table.reading.summary, str(report.counts)]))
    equation = report.has_equation and str(write_equation(report))
    remarks = [f"Warning: {warning}" for warning in report.warnings] + list(report.notes)
    derived = "" if report.groups else render_table(derived_table(report.derived))
    if validated:
        remarks += validated.notes
    return _paragraphs(
        f"{report.name}\n{source}",
        equation or "",
        render_table(estimate_table(report)),
        _render_choices(report.choices),
        "\n".join(filter(None, [derived, *derived_notes(report.derived)])),
        _render_checks(checks),
        render_table(metric_table(report, validated)),
        _render_choices(validated.choices if validated else ()),
        render_table(statistic_table(report)),
        *(f"{each.title}\n{render_table(each)}" for each in report.tables if each.rows),
        "\n".join(remarks),
    )


def render_comparison(comparison: Comparison) -> str:
    ranking = render_table(comparison_table(comparison.ranked))
    return _paragraphs(
        ranking,
        "\n".join(comparison_notes(comparison)),
        *map(render_table, side_by_side_tables(comparison)),
    )


def render_calibration(calibration: Calibration, target: str) -> str:
    coder = calibration.predictor

    def write(value: float | None) -> str:
        return write_value(coder, math.nan if value is None else value)

    lines = [f"Where {target} = {format_number(calibration.y, 15)}:"]
    for root in (*calibration.roots, *calibration.near_misses):
        interval = f" ({calibration.level * 100:g}%: {write(root.lower)} to {write(root.upper)})"
        line = f"  {coder.name} = {write(root.x)}{'' if root.lower is None else interval}"
        lines.append(f"{line}  {root.note}".rstrip())
    return _paragraphs("\n".join([*lines, *calibration.notes]))


def render_table(table: ResultTable) -> str:
    """Without its title. No figure is ever cut short or wrapped."""
    from rich.cells import cell_len  # a Chinese character is two cells wide

    if not table.rows:
        return ""
    rows = [[ResultCell(None, column.title) for column in table.columns], *table.write()]
    widths = [
        max(cell_len(one_line(cell.text)) for cell in cells if not cell.wide)
        for cells in zip(*rows, strict=True)
    ]

    def line(cells: Sequence[ResultCell]) -> str:
        parts = []
        for cell, column, width in zip(cells, table.columns, widths, strict=True):
            text = one_line(cell.text)
            gap = " " * (width - cell_len(text))
            parts.append(text + gap if cell.wide or column.kind == "text" else gap + text)
            if cell.wide:
                break
        return "  ".join(parts).rstrip()

    header, *body = map(line, rows)
    rule = "  ".join("─" * width for width in widths)
    return "\n".join([header, rule, *body, table.caption]).rstrip()


def _render_choices(choices: Sequence[AutomaticChoice]) -> str:
    return "\n".join(_with_options(each.text, "Or", each.alternatives) for each in choices)


def _render_checks(checks: Checks) -> str:
    found = (_with_options(each.text, "Try", each.remedies) for each in checks.findings)
    return checks.all_clear or "\n".join([*checks.caveats, *found])


def _with_options(text: str, lead: str, remedies: Sequence[Remedy]) -> str:
    options = [remedy.option for remedy in remedies if remedy.option]
    return f"{text}\n  {lead}: {' | '.join(options)}" if options else text


def _paragraphs(*texts: str) -> str:
    return printable("\n\n".join(filter(None, texts)))
