"""Coefficients, predictions and residuals, laid out as tables for a spreadsheet."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import chain

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.model import Coefficient
from regress_core.fitting.coding import Coding
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.report import Report
from regress_core.fitting.target import empty_rows
from regress_core.fitting.weights import weightless
from regress_core.prediction.predict import Predictions, predict_table
from regress_core.prediction.rows import ReadLabels
from regress_core.prediction.unknowns import BELOW, Unknowns
from regress_core.sheet.filtering import Filter
from regress_core.sheet.table import Column, Table


def coefficient_sheet(report: Report) -> Table:
    """One row for each coefficient and derived quantity. The first also has the fit's remarks."""
    derived = (quantity.figures for quantity in report.derived if quantity.figures)
    by_group = [list(group.figures.values()) for group in report.groups]
    coefficients = (*report.summary.coefficients, *derived, *chain(*by_group))
    if not coefficients:
        raise InputError(f"“{report.name}” has no coefficients to export.")
    rows = np.arange(len(coefficients))
    columns = [Column("term", "category", rows, tuple(c.term for c in coefficients))]
    if by_group:
        codes = np.repeat(np.arange(len(by_group)), [len(own) for own in by_group])
        columns.insert(0, Column("group", "category", codes, tuple(g.label for g in report.groups)))
    for figure in fields(Coefficient)[1:]:
        values = np.array([getattr(c, figure.name) for c in coefficients], dtype=float)
        columns.append(Column(figure.name, "number", values))
    if remarks := " ".join([*report.warnings, *report.all_notes]):
        columns.append(Column("notes", "category", np.where(rows == 0, 0, -1), (remarks,)))
    return Table("coefficients", tuple(columns))


def prediction_sheet(predictions: Predictions, given: Table | None = None) -> Table:
    """The columns of the table that was `given` to predict, and then the predictions."""
    figures = [Column(name, "number", values) for name, values in predictions.to_columns().items()]
    warning = Column("warning", "category", predictions.reason_of_row, predictions.reasons)
    return _join("predictions", _passed_on(given), [*figures, warning])


def unknowns_sheet(found: Unknowns, given: Table | None = None) -> Table:
    """The columns of the table of measurements that was `given`, and then each row's x."""
    figures = {"x": found.x, "lower": found.lower, "upper": found.upper}
    added = [
        Column(name, found.predictor.kind, np.where(np.isfinite(values), values, np.nan))
        for name, values in figures.items()
    ]
    if found.limits:
        added.append(Column("below", "category", found.below, BELOW))
    added.append(Column("warning", "category", found.reason_of_row, found.reasons))
    return _join("unknowns", _passed_on(given), added)


def _passed_on(given: Table | None) -> list[Column]:
    """Numbers or dates that could be read in two ways must not be passed on in one of them."""
    return [c for c in given.columns if c.kind == "category" or not c.refusal] if given else []


def as_written(table: Table, coding: Coding, read_labels: ReadLabels) -> Table:
    """`table`, for `prediction_sheet` to pass on.

    Where reading may have changed a column that the model does not use, it is taken as
    text. Otherwise the identifier 007 would come out as 7, and a long one would lose its end.
    """
    used = [table.find_column(coder.name) for coder in coding.features]
    doubtful = [c.name for c in table.columns if c not in used and _may_have_changed(c)]
    if not doubtful:
        return table
    again = read_labels(doubtful)
    if (again.names, again.n_rows) != (table.names, table.n_rows):
        return table
    pairs = zip(table.columns, again.columns, strict=True)
    columns = (new if old.name in doubtful and not new.refusal else old for old, new in pairs)
    return replace(table, columns=tuple(columns))


def _may_have_changed(column: Column) -> bool:
    whole = column.kind == "number" and not (column.values[column.present()] % 1).any()
    return bool(whole or column.unit or column.warnings or column.refusal)


def data_sheet(table: Table) -> Table:
    """The table as it stands, with each unit after its column's name."""
    for column in table.columns:
        column.check_usable()
    columns = (replace(c, name=f"{c.name} ({c.unit})") if c.unit else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def residual_sheet(fit: Fit, task: Task | None = None) -> Table:
    """Every row of the table, with its fitted value, its residual and whether it was used."""
    dataset = fit.dataset
    table, roles = dataset.table, dataset.roles
    fitted = predict_table(fit, table, None, task).predicted
    target = dataset.coding.target
    sizes = table.column(target.per).values[dataset.selection] if target.per else 1
    fitted[dataset.selection] = fit.fitted * sizes
    observed = target.changed(per="").read_numbers(table, slice(None))
    names = dict.fromkeys([*roles.features, *roles.others.values(), roles.target])
    place = Column(
        table.reading.counted_in, "number", table.lines_of(np.arange(table.n_rows)) * 1.0
    )
    added = [
        Column("fitted", "number", fitted),
        Column("residual", "number", observed - fitted),
        _status(dataset),
    ]
    return _join("residuals", [table.column(name) for name in names], [*added, place])


def _status(dataset: Dataset) -> Column:
    table, roles = dataset.table, dataset.roles
    levels = ("missing", "weight 0", "excluded", "used", "group not fitted", "filtered")
    codes = np.zeros(table.n_rows, dtype=np.int32)
    for mask in weightless(table, roles).values():
        codes[mask] = levels.index("weight 0")
    if dataset.scope.sizes:
        codes[empty_rows(table, dataset.scope)] = levels.index("weight 0")
    if dataset.counts.unfitted:
        complete = np.logical_and.reduce([table.column(name).present() for name in roles.columns])
        codes[complete & (codes == 0)] = levels.index("group not fitted")
    codes[Filter(table, dataset.scope.where).undefined] = levels.index("missing")
    codes[dataset.filtered] = levels.index("filtered")
    codes[dataset.excluded] = levels.index("excluded")
    codes[dataset.selection] = levels.index("used")
    return Column("status", "category", codes, levels)


def _join(name: str, given: Sequence[Column], added: Sequence[Column]) -> Table:
    """The added columns keep their names, which scripts rely on; a given one may have to yield."""
    reserved = {column.name for column in added}
    taken = reserved | {column.name for column in given}
    columns = []
    for column in given:
        if column.name in reserved:
            heading = column.name
            while heading in taken:
                heading += " (input)"
            column = replace(column, name=heading)
        columns.append(column)
    return Table(name, (*columns, *added))
