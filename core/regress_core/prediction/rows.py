"""New rows, as a model that was fitted to others needs them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.dataset import Dataset
from regress_core.prediction.computed import coder_of, given_coders, recipe_for, with_column
from regress_core.sheet.column_steps import named_like
from regress_core.sheet.computing import step_of
from regress_core.sheet.names import find_name
from regress_core.sheet.table import Column, Table

ALL_ROWS = slice(None)
# Gives the same rows again, with the named columns as they were written and every number kept.
ReadLabels: TypeAlias = Callable[[Sequence[str]], Table]


def conform(
    table: Table, training: Table, coders: Sequence[Coder], optional: Iterable[str | None] = ()
) -> tuple[Table, Table]:
    """New rows with the columns renamed and computed as `training` has them, and their match."""
    table = named_like(training, table)
    at_hand = _at_hand(table, training, optional)
    table = _with_computed(table, training, [*(coder.name for coder in coders), *at_hand])
    return table, match_columns(table, coders, at_hand)


def match_columns(table: Table, coders: Sequence[Coder], optional: Sequence[str] = ()) -> Table:
    """The columns that `coders` name, under those names and of those kinds.

    The `optional` columns are numbers, and are left out if the table lacks them.
    """
    present = [name for name in optional if find_name(name, table.names) is not None]
    wanted = {name: Coder(name=name, kind="number") for name in present}
    wanted |= {coder.name: coder for coder in coders}
    return replace(table, columns=tuple(_match(table, coder) for coder in wanted.values()))


def _with_computed(table: Table, training: Table, names: Iterable[str]) -> Table:
    """`table`, with those of `names` that `training` computes, by its means, minima and maxima."""
    given = table
    for name in names:
        recipe = recipe_for(training, name, given)
        sources = match_columns(given, [coder_of(c) for c in recipe if not c.expression])
        rows = replace(sources, columns=tuple(_with_unseen(c, training) for c in sources.columns))
        rows = rows if rows.columns else given  # a constant needs only their number
        for step in (step_of(column) for column in recipe if column.expression):
            rows = with_column(rows, step.column(step.evaluation(training), rows))
        if recipe:
            table = with_column(table, rows.column(name))
    return table


def _with_unseen(source: Column, training: Table) -> Column:
    """An expression takes a misspelt label for just another one, so that must be said."""
    if unseen := sorted({*source.levels} - {*training.column(source.name).levels}):
        warning = f"“{source.name}” has {quoted(unseen)}, which the fit has never seen."
        return replace(source, warnings=(*source.warnings, warning))
    return source


def _at_hand(table: Table, training: Table, names: Iterable[str | None]) -> list[str]:
    """Those of the optional columns `names` of which `table` has all the sources."""
    return [
        name
        for name in filter(None, names)
        if all(c.expression or table.find_column(c.name) for c in recipe_for(training, name, table))
    ]


def with_labels(table: Table, dataset: Dataset, read_labels: ReadLabels) -> Table:
    """`table`, less the guesses about its columns that the fit knows to be wrong.

    A few new rows may hold only “None” or “1.10”, which are labels, or a 999 that is in range.
    """
    named = named_like(dataset.table, table)
    coders = given_coders(dataset.table, dataset.coding.features, named)
    if named is not table:
        coders = [c.changed(name=named.column(c.name).former or c.name) for c in coders]
    columns = {coder.name: table.column(coder.name) for coder in coders}
    labels = [c for c in coders if c.levels and _may_be_respelled(c, columns[c.name])]
    numbers = [
        c for c in coders if c.kind == columns[c.name].kind == "number" and columns[c.name].warnings
    ]
    if not (labels or numbers):
        return table
    again = read_labels([columns[coder.name].name for coder in labels])
    if (again.names, again.n_rows) != (table.names, table.n_rows):
        return table

    def unknown(source: Table, coder: Coder) -> int:
        return int(unusable(coder.changed(fills=False), _match(source, coder)).sum())

    better = {
        columns[coder.name].name: again.column(coder.name)
        for coder in labels
        if columns[coder.name].refusal or unknown(again, coder) <= unknown(table, coder)
    }
    for coder in numbers:
        column, kept = columns[coder.name], again.column(coder.name)
        if kept.kind == "number":
            in_range = (coder.low <= kept.values) & (kept.values <= coder.high)
            better[column.name] = replace(
                column, values=np.where(in_range, kept.values, column.values)
            )
    return replace(table, columns=tuple(better.get(c.name, c) for c in table.columns))


def _may_be_respelled(coder: Coder, column: Column) -> bool:
    return column.kind != "category" or bool(column.warnings) or "NA" in coder.levels


def _match(table: Table, coder: Coder) -> Column:
    from regress_core.reading.values.convert import as_kind

    column = as_kind(table.column(coder.name), coder.kind, coder.levels, coder.unit)
    if coder.unit and column.unit and column.unit != coder.unit:
        raise InputError(
            f"{table.name} gives “{coder.name}” in {column.unit}, but the fit is in {coder.unit}."
        )
    return replace(column, name=coder.name)


def unusable(coder: Coder, column: Column, rows: Array | slice = ALL_ROWS) -> Array:
    """A mask of the `rows` whose value is missing, unseen or outside the transform's domain.

    One that the coder fills is usable.
    """
    values = coder.filled(coder.recode(column, column.values[rows]))
    return values < 0 if coder.kind == "category" else ~np.isfinite(coder.encode(values))


def encode_rows(coding: Coding, table: Table, rows: Array | slice) -> Array:
    """These rows of a table whose columns match, coded like `Data.x`."""
    columns = [(coder, table.column(coder.name)) for coder in coding.features]
    return coding.encode([coder.recode(column, column.values[rows]) for coder, column in columns])
