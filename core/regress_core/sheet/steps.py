"""The changes that a sheet makes to the table as it was read. Each gives a new table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from regress_core.base import Array, Frozen
from regress_core.base.errors import InputError
from regress_core.sheet.column_steps import ChangeColumns, Retype
from regress_core.sheet.computing import Compute
from regress_core.sheet.entering import Value
from regress_core.sheet.levels import recoded
from regress_core.sheet.made import made_once
from regress_core.sheet.rows import RowSet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Column, Table

MOST_ROWS_ADDED = 10_000_000
ALWAYS_MERGED = 256  # cells


class EditCells(Frozen):
    """The step that gives cells of one column new values, in the order of ids. None is a gap."""

    kind: Literal["edit-cells"] = "edit-cells"
    column: str
    rows: RowSet
    values: tuple[Value, ...]

    @classmethod
    def of(cls, column: str, ids: Array, values: Sequence[Value]) -> "EditCells":
        """With the `ids` in any order. Of two values for one id, the later stands."""
        cells = dict(zip(ids.tolist(), values, strict=True))
        return cls(column=column, rows=RowSet.of(ids), values=tuple(map(cells.get, sorted(cells))))

    def is_in(self, table: Table) -> bool:
        """Whether the cells hold these values already."""
        column = table.column(self.column)
        held = column.values[table.find_rows(self.rows)]
        if column.kind == "category":
            return self.values == tuple(column.levels[code] if code >= 0 else None for code in held)
        return np.array_equal(held, np.array(self.values, dtype=float), equal_nan=True)

    def apply(self, table: Table) -> Table:
        old, rows = table.column(self.column), table.find_rows(self.rows)

        def edit() -> Column:
            suited = {type(None), str if old.kind == "category" else float}
            if len(rows) != len(self.values) or not suited.issuperset(map(type, self.values)):
                raise InputError(f"The edited cells do not suit the column “{old.name}”.")
            if old.kind != "category":
                values = old.values.copy()
                values[rows] = np.array(self.values, dtype=float)
                return replace(old, values=values)
            levels = sorted({*old.levels, *(v for v in self.values if isinstance(v, str))})
            values = recoded(old.values, old.levels, levels)
            values[rows] = recoded(np.arange(len(rows)), self.values, levels)
            return _without_unused(replace(old, values=values, levels=tuple(levels)))

        return table.with_column(made_once(self, (old,), edit))


class AddRows(Frozen):
    """The step that adds empty rows at the end, whose ids and line numbers go on from the last."""

    kind: Literal["add-rows"] = "add-rows"
    count: int = Field(gt=0, le=MOST_ROWS_ADDED)

    def apply(self, table: Table) -> Table:
        def lengthen(column: Column) -> Column:
            gaps = np.full(self.count, -1 if column.kind == "category" else np.nan)
            values = np.concatenate([column.values, gaps.astype(column.values.dtype)])
            return replace(column, values=values)

        columns = tuple(made_once(self, (c,), partial(lengthen, c)) for c in table.columns)
        added = table.next_id + np.arange(self.count)
        ids = None if table.ids is None else np.append(table.ids, added)
        return replace(table, columns=columns, ids=ids)


class DeleteRows(Frozen):
    """The step that takes rows out of the table. The others keep their ids."""

    kind: Literal["delete-rows"] = "delete-rows"
    rows: RowSet

    def apply(self, table: Table) -> Table:
        kept = np.delete(np.arange(table.n_rows), table.find_rows(self.rows))

        def shorten(column: Column) -> Column:
            return _without_unused(replace(column, values=column.values[kept]))

        columns = tuple(made_once(self, (c,), partial(shorten, c)) for c in table.columns)
        return replace(table, columns=columns, ids=table.ids_of(kept))


Step: TypeAlias = Annotated[
    ChangeColumns | Retype | AddRows | EditCells | DeleteRows | Stack | Compute,
    Field(discriminator="kind"),
]
_ORDER = (ChangeColumns, Retype, AddRows, EditCells, DeleteRows, Stack, Compute)


def merged(steps: Sequence[Step], new: Step) -> list[Step]:
    """`steps`, of which none stacks, and `new`: in order of kind, and with like joined to like.

    So the work of repeating them does not grow with the number of edits. A large block of cells
    is left apart from smaller ones, so that the undo history shares it instead of copying it.
    """
    alike = [step for step in steps if _subject(step) == _subject(new)]
    match alike[-1:], new:
        case [EditCells() as old], EditCells():
            if len(old.values) <= max(ALWAYS_MERGED, 2 * len(new.values)):
                ids = np.append(old.rows.ids, new.rows.ids)
                joined = EditCells.of(new.column, ids, old.values + new.values)
                return merged([step for step in steps if step is not old], joined)
            alike = []
        case [AddRows() as old], AddRows():
            new = AddRows(count=old.count + new.count)
        case [DeleteRows() as old], DeleteRows():
            new = DeleteRows(rows=RowSet.of(np.append(old.rows.ids, new.rows.ids)))
        case _, Compute():
            alike = []
    kept = [step for step in steps if not any(step is each for each in alike)]
    return sorted([*kept, new], key=lambda step: _ORDER.index(type(step)))


def _subject(step: Step) -> tuple[str, str | None]:
    return step.kind, step.column if isinstance(step, EditCells | Retype) else None


def _without_unused(column: Column) -> Column:
    """Less the labels that no row has, such as a typo that has been mended."""
    if column.kind != "category":
        return column
    used = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:] > 0
    if used.all():
        return column
    levels = tuple(compress(column.levels, used))
    return replace(column, values=recoded(column.values, column.levels, levels), levels=levels)
