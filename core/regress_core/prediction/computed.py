"""A fit's computed columns, for rows that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import replace

from regress_core.fitting.coding import Coder
from regress_core.fitting.learned_coding import learn_coder
from regress_core.sheet.computing import sources_of
from regress_core.sheet.table import Column, Table


def given_coders(training: Table, coders: Sequence[Coder], new: Table | None = None) -> list[Coder]:
    """The columns that new rows must bring: `coders`, with its sources for each computed one."""
    given: dict[str, Coder] = {}
    for coder in coders:
        if recipe := recipe_for(training, coder.name, new):
            given = given | {c.name: coder_of(c) for c in recipe if not c.expression} | given
        else:
            given[coder.name] = coder
    return list(given.values())


def recipe_for(training: Table, name: str, new: Table | None) -> list[Column]:
    """The column `name` after all that it is computed from, or nothing if it is to be given.

    `new` rows that lack a source may bring the computed column itself.
    """
    column = training.find_column(name)
    if column is None or not column.expression or new is training:
        return []
    recipe = sources_of(training, [name], summarised=False)
    lacks_a_source = new and not all(c.expression or new.find_column(c.name) for c in recipe)
    return [] if new and lacks_a_source and new.find_column(name) else recipe


def with_column(table: Table, column: Column) -> Table:
    return replace(table, columns=(*(c for c in table.columns if c.name != column.name), column))


def coder_of(column: Column) -> Coder:
    present = column.values[column.present()]
    if column.kind == "category" or not len(present):
        return Coder(name=column.name, kind=column.kind, levels=column.levels)
    return learn_coder(column, present, None)
