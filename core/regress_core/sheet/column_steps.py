"""The steps that add, delete, rename or retype columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from regress_core.base import Frozen
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.sheet.entering import Ambiguous, TypedValues, Value
from regress_core.sheet.levels import recoded
from regress_core.sheet.made import made_once
from regress_core.sheet.moments import label_for
from regress_core.sheet.options import Kind, ReadOptions
from regress_core.sheet.spellings.numbers import number_label
from regress_core.sheet.table import Column, Table

MOST_CONVERTED = 100_000
PLURALS = {"number": "numbers", "date": "dates", "category": "labels"}


class ChangeColumns(Frozen):
    """The step by which columns are `deleted` and `renamed`, and empty ones `added` at the end."""

    kind: Literal["change-columns"] = "change-columns"
    deleted: tuple[str, ...] = ()
    renamed: dict[str, str] = Field(default_factory=dict)
    added: tuple[str, ...] = ()

    def renaming(self, old: str, new: str) -> "ChangeColumns":
        if old in self.added:
            return self.changed(added=[new if name == old else name for name in self.added])
        renamed = self.renamed | {self._former(old): new}
        return self.changed(renamed={was: now for was, now in renamed.items() if was != now})

    def deleting(self, name: str) -> "ChangeColumns":
        if name in self.added:
            return self.changed(added=[each for each in self.added if each != name])
        renamed = {was: now for was, now in self.renamed.items() if now != name}
        return self.changed(deleted=(*self.deleted, self._former(name)), renamed=renamed)

    def suited_to(self, table: Table) -> "ChangeColumns":
        """Less whatever would give two columns of `table` one name."""
        kept = [name for name in table.names if name not in self.deleted]
        renamed = {was: now for was, now in self.renamed.items() if was in kept}
        while clashes := [w for w, now in renamed.items() if now in kept and now not in renamed]:
            del renamed[clashes[0]]
        names = {renamed.get(name, name) for name in kept}
        added = [name for name in self.added if name not in names]
        return self.changed(renamed=renamed, added=added, deleted=self.deleted if kept else ())

    def apply(self, table: Table) -> Table:
        def named(column: Column) -> Column:
            if (name := self.renamed.get(column.name)) is None:
                return column
            rename = partial(replace, column, name=name, former=column.former or column.name)
            return made_once((self.kind, name), (column,), rename)

        def empty(name: str) -> Column:
            make = partial(Column, name, "number", np.broadcast_to(np.nan, table.n_rows))
            return made_once((self.kind, name, table.n_rows), (), make)

        kept = (column for column in table.columns if column.name not in self.deleted)
        columns = (*map(named, kept), *map(empty, self.added))
        if not columns or len({column.name for column in columns}) < len(columns):
            raise InputError("A table needs at least one column, and each its own name.")
        return replace(table, columns=columns)

    def _former(self, name: str) -> str:
        return next((was for was, now in self.renamed.items() if now == name), name)


class Retype(Frozen):
    """The step that reads a column as another kind, in `unit`. What cannot be read is missing."""

    kind: Literal["retype"] = "retype"
    column: str
    to: Kind
    unit: str = ""

    def apply(self, table: Table) -> Table:
        old = table.column(self.column)
        if old.kind == self.to and self.unit in ("", old.unit):
            return table
        options = table.reading.options
        return table.with_column(made_once(self, (old,), lambda: self._convert(old, options)))

    def read(self, texts: Sequence[str], options: ReadOptions) -> list[Value]:
        entry = TypedValues(
            Column(self.column, self.to, np.empty(0), unit=self.unit), options, texts
        )

        def read(text: str) -> Value:
            try:
                return entry.read(text)
            except Ambiguous as doubt:
                raise InputError(f"“{self.column}” keeps its type. {doubt}") from None
            except InputError:
                return None

        return [read(text) for text in texts]

    def _convert(self, old: Column, options: ReadOptions) -> Column:
        old.check_usable()
        if old.kind == self.to == "number" and old.unit:
            raise InputError(f"“{old.name}” is in {old.unit}, but the sheet has it in {self.unit}.")
        if old.kind == "category":
            texts, codes = list(old.levels), old.values
        else:
            distinct = np.unique(old.values[old.present()])
            if len(distinct) > MOST_CONVERTED:
                raise InputError(
                    f"“{old.name}” has more than {MOST_CONVERTED:,} different values, which is "
                    "the limit for a change of type."
                )
            write = number_label if old.kind == "number" else label_for(distinct)
            texts = [write(value) for value in distinct.tolist()]
            codes = np.where(old.present(), distinct.searchsorted(old.values), -1)
        read = self.read(texts, options)
        levels = sorted({value for value in read if isinstance(value, str)})
        if self.to == "category":
            values = recoded(codes, read, levels)
        else:
            values = np.array([*read, None], dtype=float)[codes]
        warnings = old.warnings
        if lost := [text for text, value in zip(texts, read, strict=True) if value is None]:
            warnings += (f"Read as {PLURALS[self.to]}, “{old.name}” lacks {quoted(lost)}.",)
        return Column(
            old.name, self.to, values, tuple(levels), self.unit, warnings, former=old.former
        )


def named_like(known: Table, table: Table) -> Table:
    """`table`, from another file, with the names that its columns have been given in `known`."""
    renamed = [column for column in known.columns if column.former]
    found = {column: table.find_column(column.former) for column in renamed}
    has_new_names = all(table.find_column(column.name) for column in renamed)
    if not renamed or any(column.former for column in table.columns):
        return table
    if has_new_names and not all(found.values()):
        return table
    names = {old.name: column.name for column, old in found.items() if old}
    shadowed = tuple(name for name in names.values() if name not in names)
    return ChangeColumns(deleted=shadowed, renamed=names).apply(table)
