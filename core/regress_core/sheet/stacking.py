"""Columns that stand side by side, stacked into one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from regress_core.base import Frozen
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.sheet.made import made_once
from regress_core.sheet.names import UNNAMED, unique_names
from regress_core.sheet.table import Column, Table

RESPONSE, GROUP, SOURCE = "response", "group", "column"

_NUMBERED = re.compile(
    r"(?P<stem>.*?)[\s_.:#=(\[-]*(?:(?<![^\W\d_])(?:rep(?:licate)?|run|trial)[\s_.#-]*|(?<=[\s_.:-])[ry])?"
    r"(?<!\d)(?P<number>\d\d?)[)\]]?(?P<unit>\s*[(\[][^()\[\]]*[)\]])?",
    re.IGNORECASE,
)
_LETTERED = re.compile(
    r"(?P<stem>.+?)[\s_.:#(\[-]+(?P<letter>[a-h])[)\]]?(?P<unit>\s*[(\[][^()\[\]]*[)\]])?",
    re.IGNORECASE,
)
_READING = re.compile(
    r"(.*[\s_.-])?(rep(licate)?|dup(licate)?|run|trial|well|read(ing)?|measurement"
    r"|(od|abs|absorbance)[\s_]?\d*|a\d{3}|signal|rfu|rlu|mfi|cpm)",
    re.IGNORECASE,
)


def split_names(names: Sequence[str]) -> list[tuple[str, int | None]]:
    """Each name's stem and replicate number: "A" and 2 for "A_2", "A rep 2" or "A rep b".

    A year has none. A column with no heading follows on from the one before it, as under a merged
    heading.
    """
    parts: list[tuple[str, int | None]] = []
    names = _letters_as_numbers(names)
    for place, name in enumerate(names):
        found = _NUMBERED.fullmatch(name)
        if place and re.fullmatch(rf"{UNNAMED} \d+", name):
            if not names[place - 1].startswith(UNNAMED):
                parts[-1] = names[place - 1], 1  # "Drug 2" is then a name, and no replicate
            parts.append((parts[-1][0], (parts[-1][1] or 1) + 1))
        elif found:
            parts.append(((found["stem"] + (found["unit"] or "")).strip(), int(found["number"])))
        else:
            parts.append((name, None))
    return parts


def _letters_as_numbers(names: Sequence[str]) -> list[str]:
    """With "OD 2" for "OD B". The letters of "Drug A" and "Drug B" more likely tell things apart.

    So they count only after a word for a reading, or if several stems each have an A and a B.
    """
    found = {name: match for name in names if (match := _LETTERED.fullmatch(name))}
    lettered = {(match["stem"], match["letter"].lower()) for match in found.values()}
    paired = {stem for stem, letter in lettered if letter == "a" and (stem, "b") in lettered}
    numbered = {
        name: f"{match['stem']} {int(match['letter'], 36) - 9}{match['unit'] or ''}"
        for name, match in found.items()
        if _READING.fullmatch(match["stem"]) or (len(paired) > 1 and match["stem"] in paired)
    }
    return [numbered.get(name, name) for name in names]


class Stack(Frozen):
    """The step that makes a row of each value in `columns`, and puts those values in `target`.

    The column `source` says which of them a value came from and, with `labels`, the column `group`
    has that one's label. The j-th of k rows made from the row i has the id ki + j, and its line.
    An `automatic` step was not asked for.
    """

    kind: Literal["stack"] = "stack"
    columns: tuple[str, ...]
    target: str
    source: str
    group: str | None = None
    labels: tuple[str, ...] = ()
    automatic: bool = False

    @classmethod
    def of(cls, table: Table, names: Sequence[str], *, automatic: bool = False) -> "Stack":
        """Several stems become groups, unless every column has a stem of its own."""
        columns = tuple(dict.fromkeys(table.column(str(name)).name for name in names))
        stems = tuple(stem for stem, _ in split_names(columns))
        target = stems[0] if len(set(stems)) == 1 and stems[0] else RESPONSE
        kept = [name for name in table.names if name not in columns]
        target, source, group = unique_names([*kept, target, SOURCE, GROUP])[-3:]
        step = cls(columns=columns, target=target, source=source, automatic=automatic)
        if all(stems) and 1 < len(set(stems)) < len(stems):
            return step.changed(group=group, labels=stems)
        return step

    @property
    def grouping(self) -> str | None:
        """The column that parts the groups: `source`, if no two columns are named as replicates."""
        stems = {stem for stem, _ in split_names(self.columns)}
        return self.source if len(stems) == len(self.columns) else self.group

    def suits(self, table: Table) -> bool:
        return all(table.find_column(name) for name in self.columns)

    def apply(self, table: Table) -> Table:
        stacked = [table.column(name) for name in self.columns]
        kept, width = [c for c in table.columns if c not in stacked], len(stacked)
        self._check(stacked, kept)

        def repeat(column: Column) -> Column:
            return replace(column, values=np.repeat(column.values, width))

        def label(name: str, labels: Sequence[str]) -> Column:
            levels, codes = np.unique(labels, return_inverse=True)
            values = np.tile(codes.astype(np.int32), table.n_rows)
            return Column(name, "category", values, tuple(levels.tolist()))

        def join() -> Column:
            measured = next((column for column in stacked if column.unit), stacked[0])
            return Column(
                self.target,
                "number",
                np.column_stack([column.values for column in stacked]).ravel(),
                unit=measured.unit,
                written_as=measured.written_as,
                warnings=tuple(dict.fromkeys(line for c in stacked for line in c.warnings)),
                refusal=next((column.refusal for column in stacked if column.refusal), ""),
            )

        makers = {self.group: partial(label, self.group, self.labels)} if self.group else {}
        makers[self.source] = partial(label, self.source, self.columns)
        columns = [
            *(made_once(self, (column,), partial(repeat, column)) for column in kept),
            *(made_once((self, name), tuple(stacked), make) for name, make in makers.items()),
            made_once((self, self.target), tuple(stacked), join),
        ]
        rows = np.arange(table.n_rows)
        ids = (width * table.ids_of(rows)[:, None] + np.arange(width)).ravel()
        lines = np.column_stack([ids, np.repeat(table.lines_of(rows), width)])
        return replace(table, columns=tuple(columns), ids=ids, lines=lines)

    def _check(self, stacked: Sequence[Column], kept: Sequence[Column]) -> None:
        if len(set(stacked)) < max(len(stacked), 2):
            raise InputError("Stacking takes two or more different columns.")
        if others := [column.name for column in stacked if column.kind != "number"]:
            raise InputError(f"Only numbers can be stacked, and {quoted(others)} cannot.")
        if len(units := sorted({column.unit for column in stacked if column.unit})) > 1:
            raise InputError(f"Columns in {quoted(units)} cannot be stacked: the units differ.")
        names = [*(c.name for c in kept), self.target, self.source, *filter(None, [self.group])]
        if len(set(names)) < len(names) or len(self.labels) != len(stacked) * bool(self.group):
            raise InputError("The stacked columns' new names or labels do not suit the table.")
