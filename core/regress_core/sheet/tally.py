"""What has been changed by hand in a table: for marking its cells, and for its reports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import count, listing
from regress_core.sheet.entering import cell_text
from regress_core.sheet.made import made_once
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.steps import AddRows, DeleteRows, EditCells, Step
from regress_core.sheet.table import Column, Table

_PLACE = re.compile(r"” in (?:line|row) (\d+)")


@dataclass(frozen=True, eq=False)
class EditedCells:
    """One column's changed cells: their `ids`, ascending, and their `rows` in the one `before`."""

    ids: Array
    rows: Array
    before: Column


@dataclass(frozen=True)
class Tally:
    """An account of the changes by hand: `cells` by column, and the rows added and deleted."""

    cells: dict[str, EditedCells] = field(default_factory=dict)
    n_cells: int = 0
    n_added: int = 0
    n_deleted: int = 0

    @classmethod
    def of(cls, steps: Sequence[Step], tables: Sequence[Table], earlier: "Tally") -> "Tally":
        """For steps that do not stack, between `tables`. The `earlier` counts are taken in."""
        first, last = tables[0], tables[-1]
        edits: dict[str, list[tuple[EditCells, Table]]] = {}
        for step, table in zip(steps, tables, strict=False):
            if isinstance(step, EditCells):
                edits.setdefault(step.column, []).append((step, table))
        cells = {}
        for name, pairs in edits.items():
            before = pairs[0][1]
            ids = np.sort(np.concatenate([step.rows.ids for step, _ in pairs]))
            ids = ids[np.diff(ids, prepend=-1) > 0]  # many times quicker than np.unique
            ids = ids[(ids < first.next_id) & (last.find_ids(ids) >= 0)]
            old, rows = before.column(name), before.find_ids(ids)
            differ = _differ(old, rows, last.column(name), last.find_ids(ids))
            cells[name] = EditedCells(ids[differ], rows[differ], old)
        added = sum(step.count for step in steps if isinstance(step, AddRows))
        gone = [step.rows.ids >= first.next_id for step in steps if isinstance(step, DeleteRows)]
        return cls(
            cells,
            earlier.n_cells + sum(len(each.ids) for each in cells.values()),
            earlier.n_added + added - sum(int(is_added.sum()) for is_added in gone),
            earlier.n_deleted + sum(int((~is_added).sum()) for is_added in gone),
        )

    def before(self, name: str, row_id: int) -> str | None:
        """What an edited cell held, in words, or None for any other."""
        if (edited := self.cells.get(name)) is None:
            return None
        place = int(edited.ids.searchsorted(row_id))
        if place == len(edited.ids) or edited.ids[place] != row_id:
            return None
        return cell_text(edited.before, int(edited.rows[place]), ReadOptions()) or "missing"

    def __str__(self) -> str:
        parts = (
            (self.n_cells, "cell", "edited"),
            (self.n_added, "row", "added"),
            (self.n_deleted, "row", "deleted"),
        )
        return listing([f"{count(n, noun)} {verb}" for n, noun, verb in parts if n])

    def noted_in(self, table: Table) -> Table:
        """With a warning that counts the changes, and none about a cell that has been mended."""
        if not str(self):
            return table
        note = f"Changed by hand since {table.name} was read: {self}."
        columns = tuple(_without_mended(column, table) for column in table.columns)
        return replace(table, columns=columns, warnings=(*table.warnings, note))


def _differ(old: Column, old_rows: Array, new: Column, new_rows: Array) -> Array:
    first, second = old.values[old_rows], new.values[new_rows]
    if old.kind == "category":
        first, second = np.array([*old.levels, ""])[first], np.array([*new.levels, ""])[second]
        return np.asarray(first != second)
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))


def _without_mended(column: Column, table: Table) -> Column:
    """A warning that cells count as missing holds only while they do."""
    if not any(line.endswith("as missing.") for line in column.warnings):
        return column
    gaps = table.lines_of(np.flatnonzero(~column.present()))
    warnings = []
    for line in column.warnings:
        named = [int(place) for place in _PLACE.findall(line)] if "as missing." in line else []
        mended = [str(place) for place in named if place not in gaps]
        if not mended:
            warnings.append(line)
        elif len(gaps) and (len(mended) < len(named) or "more cell" in line):
            places = f"{table.reading.counted_in}{'s' * (len(mended) > 1)} {listing(mended)}"
            warnings.append(f"{line} That has since been mended in {places}.")
    if (kept := tuple(warnings)) == column.warnings:
        return column
    return made_once(kept, (column,), partial(replace, column, warnings=kept))
