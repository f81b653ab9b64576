"""Columns that are computed from others."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from regress_core.base import Frozen
from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.expressions.rows import parse_rows, references
from regress_core.expressions.tokens import mistake_at
from regress_core.sheet.evaluation import Evaluation
from regress_core.sheet.made import made_once
from regress_core.sheet.table import Column, Table

MAX_COMPUTED = 200


class Compute(Frozen):
    """The step that adds the column `name`, with the value of `expression` in each row."""

    kind: Literal["compute"] = "compute"
    name: str
    expression: str

    def evaluation(self, table: Table) -> Evaluation:
        return Evaluation(self.expression, table, _subject(self.name))

    def apply(self, table: Table) -> Table:
        if self.name in table.names:
            raise InputError(f"{table.name} already has a column “{self.name}”.")
        evaluation = self.evaluation(table)
        inputs = evaluation.inputs() or table.columns[:1]  # a constant still has a length
        column = made_once(self, inputs, lambda: self.column(evaluation, table))
        return replace(table, columns=(*table.columns, column))

    def column(self, evaluation: Evaluation, rows: Table) -> Column:
        found = evaluation.values(rows)
        inputs = [rows.column(each.name) for each in evaluation.inputs(summarised=False)]
        warnings = [*(line for each in inputs for line in each.warnings), *evaluation.unseen()]
        if (undefined := found.absent).any():
            for each in inputs:
                undefined &= each.present()
        if len(places := np.flatnonzero(undefined)):
            where = rows.locate_all(places) if len(places) <= 10 else count(len(places), "row")
            warnings.append(f"“{self.name}” = {self.expression} is undefined in {where}.")
        return Column(
            self.name,
            "number" if found.kind == "condition" else found.kind,
            np.array(found.array),
            found.levels,
            warnings=tuple(dict.fromkeys(warnings)),
            expression=self.expression,
        )


def in_order(expressions: Mapping[str, str], names: Collection[str]) -> tuple[Compute, ...]:
    """A step for each, after those that it uses. `names` are the table's other columns."""
    if len(expressions) > MAX_COMPUTED:
        raise InputError(f"A table can have at most {MAX_COMPUTED} computed columns.")
    steps: dict[str, Compute] = {}

    def add(*path: str) -> None:
        text, what = expressions[path[-1]], _subject(path[-1])
        for used in references(parse_rows(text, [*names, *expressions], what)):
            if used.name in path:
                circle = " → ".join([*path[path.index(used.name) :], used.name])
                problem = f"a column cannot be computed from itself ({circle})."
                raise InputError(mistake_at(text, used.token.position, what, problem))
            if used.name in expressions and used.name not in steps:
                add(*path, used.name)
        steps[path[-1]] = Compute(name=path[-1], expression=text)

    for name in expressions:
        add(name)
    return tuple(steps.values())


def step_of(column: Column) -> Compute:
    return Compute(name=column.name, expression=column.expression)


def sources_of(table: Table, names: Iterable[str], *, summarised: bool = True) -> list[Column]:
    """These columns and all that they are computed from, each after its own sources.

    `summarised` takes in those of which only a mean, a minimum or a maximum is used.
    """
    found: dict[Column, None] = {}

    def add(column: Column) -> None:
        if column not in found:
            if column.expression:
                earlier = replace(table, columns=table.columns[: table.columns.index(column)])
                for each in step_of(column).evaluation(earlier).inputs(summarised=summarised):
                    add(each)
            found[column] = None

    for name in names:
        add(table.column(name))
    return list(found)


def _subject(name: str) -> str:
    return f"the expression for “{name}”"
