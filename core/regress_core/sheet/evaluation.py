"""The value of an expression in each row of a table.

Whatever is undefined is missing, and so is all that is made from it, except that `false and …`
is false, `true or …` is true, and `if` looks only at the branch that it takes.
"""

import difflib
import functools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from itertools import permutations
from typing import Any, Literal

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.expressions.calculus import OPERATIONS, walk
from regress_core.expressions.rows import (
    DATE_PARTS,
    Operation,
    QuotedLabel,
    Reference,
    is_summary,
    parse_rows,
    references,
)
from regress_core.expressions.tokens import mistake_at
from regress_core.expressions.tree import Call, Expression, Number
from regress_core.sheet.levels import recoded
from regress_core.sheet.moments import DAY, EPOCH, seconds_of
from regress_core.sheet.names import clean_label
from regress_core.sheet.options import Kind
from regress_core.sheet.table import Column, Table

COMPARE = {
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": np.equal, "!=": np.not_equal},
}
SUMMARISE: dict[str, Callable[[Array], Any]] = {"mean": np.mean, "min": np.min, "max": np.max}
# The window computes columns too, and must not import scipy for erf.
ARITHMETIC = OPERATIONS | {"erf": np.vectorize(math.erf, otypes=[float])}
HOLDS = {"number": "a number", "date": "a date", "category": "a label", "condition": "a condition"}


@dataclass(frozen=True, eq=False)
class Values:
    """One value, or one for each row, held as a `Column` holds them. A condition is 1, 0 or NaN."""

    kind: Kind | Literal["condition"]
    array: Any
    levels: tuple[str, ...] = ()

    @property
    def absent(self) -> Any:
        return self.array < 0 if self.kind == "category" else np.isnan(self.array)


class Evaluation:
    """An expression's `text`, parsed among the columns of `table`. Messages call it `what`.

    Its means, minima and maxima are always those of `table`.
    """

    def __init__(self, text: str, table: Table, what: str) -> None:
        self._text, self._table, self._what = text, table, what
        self.tree = parse_rows(text, table.names, what)

    def unseen(self) -> list[str]:
        """A message for each label that its column lacks."""
        pairs = (
            pair
            for node in walk(self.tree)
            if isinstance(node, Operation) and node.function in COMPARE
            for pair in permutations(node.arguments)
        )
        return [message for pair in pairs if (message := self._unseen(*pair))]

    def check_labels(self) -> None:
        """An unseen label is a slip when it is typed, but no fault in next week's file."""
        for message in self.unseen():
            raise InputError(message)

    def inputs(self, *, summarised: bool = True) -> tuple[Column, ...]:
        names = dict.fromkeys(each.name for each in references(self.tree, summarised=summarised))
        return tuple(map(self._table.column, names))

    def values(self, rows: Table | None = None) -> Values:
        """For each row of the table, or of these other `rows`."""
        rows = rows or self._table
        with np.errstate(all="ignore"):
            found = self._value(self.tree, rows)
        return Values(found.kind, np.broadcast_to(found.array, rows.n_rows), found.levels)

    def mistake(self, node: Expression, problem: str) -> InputError:
        return InputError(mistake_at(self._text, _place(node) or 0, self._what, problem))

    def _value(self, node: Expression, rows: Table) -> Values:
        match node:
            case Number(value):
                return Values("number", np.float64(value))
            case QuotedLabel(text):
                label = clean_label(text)  # an empty one is a gap, as in a file
                return Values("category", np.int32(0 if label else -1), (label,) * bool(label))
            case Reference(name):
                (column := rows.column(name)).check_usable()
                return Values(column.kind, column.values, column.levels)
        assert isinstance(node, Call)
        parts = [self._value(n, self._table if is_summary(node) else rows) for n in node.arguments]
        if not isinstance(node, Operation):
            return self._calculate(node, parts)
        if node.function in COMPARE:
            return self._compare(node, parts)
        if node.function == "if":
            self._require(node.arguments[:1], parts, "condition")
            return self._choose(node, parts)
        if node.function == "missing":
            return Values("condition", parts[0].absent * 1.0)
        if node.function == "round":
            self._require(node.arguments, parts, "number")
            return Values("number", np.round(parts[0].array))
        if node.function in DATE_PARTS:
            self._require(node.arguments, parts, "date")
            return Values("number", _date_part(node.function, parts[0].array))
        if is_summary(node):
            self._require(node.arguments, parts, "number", "date", "condition")
            present = np.asarray(parts[0].array)[~parts[0].absent]
            summary = SUMMARISE[node.function](present) if present.size else np.nan
            return Values("date" if parts[0].kind == "date" else "number", _defined(summary))
        self._require(node.arguments, parts, "condition")
        return Values("condition", _logic(node.function, [part.array for part in parts]))

    def _require(self, nodes: Sequence[Expression], parts: Sequence[Values], *kinds: str) -> None:
        for node, part in zip(nodes, parts, strict=False):
            if part.kind not in kinds:
                raise self.mistake(
                    node, f"expected {HOLDS[kinds[0]]}, but this is {HOLDS[part.kind]}."
                )

    def _calculate(self, node: Call, parts: list[Values]) -> Values:
        """A date less a date is a number of days, and days may be added to a date."""
        if node.function in ("-", "min", "max"):
            parts = self._with_dates(node.arguments, parts)
        dates = [part.kind == "date" for part in parts]
        arrays, operate = [part.array for part in parts], ARITHMETIC[node.function]
        if all(dates) and node.function == "-":
            return Values("number", operate(*arrays) / DAY)
        if all(dates) and node.function in ("min", "max"):
            return Values("date", operate(*arrays))
        if sum(dates) == 1 and (node.function == "+" or (node.function == "-" and dates[0])):
            self._require(node.arguments, parts, "number", "condition", "date")
            moved = operate(*(a if d else a * DAY for a, d in zip(arrays, dates, strict=True)))
            known = (seconds_of(datetime.min) <= moved) & (moved < seconds_of(datetime.max))
            return Values("date", np.where(known, moved, np.nan))
        self._require(node.arguments, parts, "number", "condition")
        result = operate(*arrays)
        if node.function == "^":  # numpy has NaN to the power of 0 as 1
            result = np.where(parts[0].absent | parts[1].absent, np.nan, result)
        return Values("number", _defined(result))

    def _compare(self, node: Operation, parts: list[Values]) -> Values:
        left, right = self._alike(node.arguments, parts)
        if left.kind == "category" and node.function not in ("==", "!="):
            raise self.mistake(node, "labels have no order. Compare them with == or !=.")
        truth = COMPARE[node.function](left.array, right.array)
        return Values("condition", np.where(left.absent | right.absent, np.nan, truth))

    def _unseen(self, label: Expression, named: Expression) -> str | None:
        if not (isinstance(label, QuotedLabel) and isinstance(named, Reference)):
            return None
        text, column = clean_label(label.text), self._table.column(named.name)
        if column.kind != "category" or text in column.levels:
            return None
        folded = {level.casefold(): level for level in column.levels[:1_000]}
        advice = f"It has {quoted(column.levels)}."
        if near := difflib.get_close_matches(text.casefold(), folded, n=1):
            advice = f"Did you mean '{folded[near[0]]}'?"
        elif not text:
            advice = f"To find its gaps, write missing({named.token.text})."
        return str(self.mistake(label, f"“{column.name}” has no label “{text}”. {advice}"))

    def _choose(self, node: Operation, parts: list[Values]) -> Values:
        condition, (then, otherwise) = parts[0], self._alike(node.arguments[1:], parts[1:])
        gap = np.int32(-1) if then.kind == "category" else np.nan
        chosen = np.where(condition.array == 1, then.array, otherwise.array)
        kind = then.kind if then.kind == otherwise.kind else "number"
        return Values(kind, np.where(condition.absent, gap, chosen), then.levels)

    def _alike(self, nodes: Sequence[Expression], parts: list[Values]) -> list[Values]:
        """Two values of one kind, with labels coded alike."""
        first, second = parts = self._with_dates(nodes, parts)
        if first.kind == second.kind == "category":
            levels = tuple(sorted({*first.levels, *second.levels}))
            return [Values("category", recoded(p.array, p.levels, levels), levels) for p in parts]
        if first.kind != second.kind and {first.kind, second.kind} != {"number", "condition"}:
            problem = f"this is {HOLDS[second.kind]}, and does not go with {HOLDS[first.kind]}."
            raise self.mistake(nodes[1], f"{problem} Only labels and dates go in single quotes.")
        return parts

    def _with_dates(self, nodes: Sequence[Expression], parts: list[Values]) -> list[Values]:
        """With whatever is in single quotes as a date, if it stands beside one."""
        if not any(part.kind == "date" for part in parts):
            return parts
        return [
            Values("date", np.float64(self._moment(node)))
            if isinstance(node, QuotedLabel)
            else part
            for node, part in zip(nodes, parts, strict=True)
        ]

    def _moment(self, label: QuotedLabel) -> float:
        text = label.text.strip()
        with suppress(ValueError):
            return seconds_of(datetime.fromisoformat(text))
        if text[2:3] == ":":
            with suppress(ValueError):
                return seconds_of(datetime.combine(EPOCH, time.fromisoformat(text)))
        raise self.mistake(label, "write a date like '2024-12-31' or '2024-12-31 08:30'.")


def _place(node: Expression) -> int | None:
    """Where a message about `node` points: at its own token, or else at the first inside it."""
    if isinstance(node, Reference | QuotedLabel | Operation):
        return node.token.position
    inside = map(_place, node.arguments if isinstance(node, Call) else ())
    return next((place for place in inside if place is not None), None)


def _defined(values: Any) -> Any:
    return np.where(np.isfinite(values), values, np.nan)


def _logic(word: str, truths: list[Any]) -> Any:
    if word == "not":
        return 1 - truths[0]
    decisive = float(word == "or")
    decided = functools.reduce(np.logical_or, (truth == decisive for truth in truths))
    return np.where(decided, decisive, functools.reduce(np.minimum, truths))


def _date_part(part: str, seconds: Any) -> Any:
    days = np.floor(np.nan_to_num(seconds) / DAY).astype(np.int64)

    def day_within(unit: str) -> Any:
        return days - days.astype("M8[D]").astype(unit).astype("M8[D]").astype(np.int64) + 1

    parts: dict[str, Callable[[], Any]] = {
        "year": lambda: days.astype("M8[D]").astype("M8[Y]").astype(np.int64) + EPOCH.year,
        "month": lambda: days.astype("M8[D]").astype("M8[M]").astype(np.int64) % 12 + 1,
        "day": lambda: day_within("M8[M]"),
        "dayofyear": lambda: day_within("M8[Y]"),
        "weekday": lambda: (days + EPOCH.weekday()) % 7 + 1,
        "hour": lambda: seconds % DAY // 3600,
        "minute": lambda: seconds % 3600 // 60,
    }
    return np.where(np.isnan(seconds), np.nan, parts[part]())
