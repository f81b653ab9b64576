"""The layout of the coefficients, metrics, statistics and comparison, for every medium."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from regress_core.base.formatting import format_spread, format_statistic
from regress_core.base.term_order import in_level_order
from regress_core.contract.model import Coefficient
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.export.equations.tidying import shown_coefficients
from regress_core.export.group_tables import group_table
from regress_core.export.side_by_side import side_by_side_tables
from regress_core.fitting.derived import Derived
from regress_core.fitting.metrics import METRIC_DESCRIPTIONS, METRIC_TITLES
from regress_core.fitting.report import Report
from regress_core.validation.comparison import Comparison, Entry
from regress_core.validation.scores import share_a_loss
from regress_core.validation.validate import Validated

PENDING = ResultCell(None, "…")

_COEFFICIENT_COLUMNS = (
    ResultColumn("term", "Term", "text"),
    ResultColumn("estimate", "Estimate", "estimate", "The fitted value, in the data's own units."),
    ResultColumn(
        "std_error",
        "Std. error",
        description="How far the estimate would typically move with new data.",
        page="Tests",
    ),
    ResultColumn(
        "t_value",
        "t",
        "test_statistic",
        "The estimate divided by its standard error.",
        page="Tests",
        minor=True,
    ),
    ResultColumn(
        "p_value",
        "p",
        "p_value",
        "The chance of an estimate this far from zero if the term really had no effect.",
        page="Tests",
    ),
    *(
        ResultColumn(
            end,
            title,
            "interval_end",
            f"The {end} end of the 95% confidence interval; open if the data set none.",
            page="Intervals",
        )
        for end, title in (("lower", "95% from"), ("upper", "95% to"))
    ),
)

_COMPARED_METRICS = ("rmse", "mae", "r_squared")
_LOSS = "The loss that the model minimises, and is judged by: lower is better."
_SPREAD = " Pooled over all held-out rows, ± its standard error."
_TIED = "“≈ best” marks a difference from the best that is too small to matter."
_COMPARISON_COLUMNS = (
    ResultColumn("name", "Model", "text"),
    ResultColumn("rank", "Rank", "count", _TIED),
    *(
        ResultColumn(
            key,
            METRIC_TITLES[key],
            description=METRIC_DESCRIPTIONS[key] + _SPREAD,
            minor=key == "mae",
        )
        for key in _COMPARED_METRICS
    ),
    ResultColumn("seconds", "Time", description="The time of one fit to all the rows.", minor=True),
)


def tables_of(report: Report, validated: Validated | None) -> list[ResultTable]:
    """All of a fit's tables that have rows, with captions in place of the window's tooltips."""
    derived = derived_table(report.derived)
    if not report.groups:
        derived = replace(derived, caption="; ".join(derived_notes(report.derived)))
    tables = [estimate_table(report), derived, *report.tables]
    tables += [metric_table(report, validated), statistic_table(report)]
    return [table for table in tables if table.rows]


def tables_of_comparison(comparison: Comparison) -> list[ResultTable]:
    """Without the times, so that the same data give the same text."""
    table = comparison_table(comparison.ranked)
    columns = [column for column in table.columns if column.key != "seconds"]
    return [
        replace(table, columns=columns, caption=" ".join(comparison_notes(comparison))),
        *(each for each in side_by_side_tables(comparison) if each.rows),
    ]


def coefficient_table(
    coefficients: Sequence[Coefficient], id: str = "coefficients", title: str = "Coefficients"
) -> ResultTable:
    """Without the columns that the method has no figures for."""
    rows = [vars(coefficient) for coefficient in coefficients]
    columns = [c for c in _COEFFICIENT_COLUMNS if any(row[c.key] is not None for row in rows)]
    return ResultTable(id, title, columns, rows)


def estimate_table(report: Report) -> ResultTable:
    """The coefficients or, with groups, those of each."""
    if report.groups:
        return group_table(report)
    table = coefficient_table(in_level_order(shown_coefficients(report), lambda row: row.term))
    if not report.summary.z_tests:
        return table
    columns = [replace(c, title="z") if c.key == "t_value" else c for c in table.columns]
    return replace(table, columns=columns)


def derived_table(derived: Sequence[Derived]) -> ResultTable:
    """With errors and intervals side by side. A test against zero seldom means anything here."""
    rows = [
        {
            **(vars(each.figures) if each.figures else {}),
            "term": ResultCell(each.name, each.name, f"{each.name} = {each.expression}"),
        }
        for each in derived
    ]
    if not all(each.figures or each.error for each in derived):  # the figures are the groups'
        named = [
            ResultColumn("term", "Quantity", "text"),
            ResultColumn("formula", "Formula", "text"),
        ]
        formulas = [row | {"formula": d.expression} for row, d in zip(rows, derived, strict=True)]
        return ResultTable("derived", "Derived for each group", named, formulas)
    keys = ["term", "estimate"]
    if any(row.get("std_error") is not None for row in rows):
        keys += ["std_error", "lower", "upper"]
    columns = [replace(c, page="") for c in _COEFFICIENT_COLUMNS if c.key in keys]
    columns[0] = replace(columns[0], title="Quantity")
    return ResultTable("derived", "Derived", columns, rows)


def derived_notes(derived: Sequence[Derived]) -> list[str]:
    """For where there are no tooltips: what each quantity is, or why it has no value."""
    return [each.error or f"{each.name} = {each.expression}" for each in derived]


def metric_table(
    report: Report, validated: Validated | None, *, expected: bool = False, pending: bool = False
) -> ResultTable:
    """With a column for the validation if there is one, or if one is `expected`.

    While it is `pending`, that column has no figures.
    """
    columns = [
        ResultColumn("metric", "", "text"),
        ResultColumn(
            "training",
            "Training",
            description="The error on the rows that the model was fitted to.",
        ),
    ]
    if validated or expected:
        title = f"Validation ({validated.label.lower()})" if validated else "Validation"
        description = "The error on rows that the model had not seen."
        columns.append(ResultColumn("validation", title, description=description))
    rows = []
    for key, title in METRIC_TITLES.items():
        title += ", uncentred" * (key == "r_squared" and report.uncentred)
        held_out = getattr(validated.metrics, key) if validated else None
        rows.append(
            {
                "metric": ResultCell(title, title, METRIC_DESCRIPTIONS[key]),
                "training": _figure(key, getattr(report.metrics, key)),
                "validation": PENDING if pending else _figure(key, held_out),
            }
        )
    if validated and (loss := validated.scores.declared):
        row = {
            "metric": ResultCell(loss.title, loss.title, _LOSS),
            "training": PENDING if pending else _figure("loss", validated.training_loss),
            "validation": PENDING if pending else _figure("loss", loss.mean),
        }
        rows.insert(list(METRIC_TITLES).index("rmse"), row)
    title = "Training and validation errors" if validated or expected else "Training errors"
    return ResultTable("metrics", title, columns, rows)


def statistic_table(report: Report) -> ResultTable:
    columns = [ResultColumn("statistic", "Statistic", "text"), ResultColumn("value", "Value")]
    rows = [
        {"statistic": ResultCell(s.title, s.title, s.description), "value": _figure(s.key, s.value)}
        for s in report.summary.statistics
        if s.value is not None
    ]
    return ResultTable("statistics", "More statistics", columns, rows)


def comparison_table(ranked: Sequence[Entry]) -> ResultTable:
    """One row for each of a comparison's `ranked` entries."""
    rows = [{"name": entry.name, **_scores(entry, rank)} for rank, entry in enumerate(ranked, 1)]
    columns = list(_COMPARISON_COLUMNS)
    if share_a_loss(scored := [entry.scores for entry in ranked if entry.scores]):
        columns.insert(2, ResultColumn("loss", scored[0].loss.title, description=_LOSS + _SPREAD))
    return ResultTable("comparison", "Comparison", columns, rows)


def comparison_notes(comparison: Comparison) -> list[str]:
    """For where there are no tooltips to explain the table."""
    scored = f"{comparison.label} on the same {comparison.n_rows:,} rows; ± is the standard error."
    tied = [_TIED] if any(entry.tied for entry in comparison.entries) else []
    return [scored, *tied, *comparison.notes]


def _figure(key: str, value: float | None, error: float | None = None) -> ResultCell:
    """For a column of unlike figures, each in the format that suits its key."""
    text = format_spread(value, error) if value and error else format_statistic(key, value)
    return ResultCell(value, text, "" if value is None else str(value))


def _scores(entry: Entry, rank: int) -> dict[str, Any]:
    if entry.scores is None:
        text = entry.error or str(entry.so_far or "Waiting…")
        return {"rank": ResultCell(None, text, entry.error or "", wide=True)}
    means, errors, seconds = entry.scores.metrics, entry.standard_errors, entry.seconds or 0.0
    time = f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    return {
        "rank": ResultCell(rank, "best" if entry.best else "≈ best" if entry.tied else str(rank)),
        **{key: _figure(key, getattr(means, key), errors.get(key)) for key in _COMPARED_METRICS},
        "loss": _figure("loss", entry.scores.loss.mean, errors.get("loss")),
        "seconds": ResultCell(seconds, "<1 ms" if seconds < 0.001 else time),
    }
