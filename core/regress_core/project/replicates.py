"""Replicates that stand side by side: finding them, and setting a project up on their stack."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.project.findings import AutomaticChoice, Remedy
from regress_core.project.suggestions import Suggestion, choose_columns
from regress_core.sheet.names import name_words
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack, split_names
from regress_core.sheet.table import Column, Table

FEWEST_ROWS = 3
CLOSE = 0.35  # the scatter between replicates, as a share of that of all their values
NOISIER = 3  # how much more a flat stem may scatter than one whose replicates plainly agree
OFFSET_F = 30  # columns whose means differ by more than this F measure different things
NOT_STEMS = {"x", "feature", "predictor", "var", "v", "pc"}
_ASIDE = re.compile(
    r"(mean|avg|average|median|s ?d|s ?e ?m?|st?d? ?(dev|err)|%? ?cv|n|notes?|comments?|remarks?)"
    r"( ?[(%].*)?"
)


def find_stack(table: Table) -> Stack | None:
    """The last columns, if they differ only by a number or a letter and agree within each stem.

    Their mean, their SD and remarks may follow them.
    """
    columns = list(table.columns[1:])
    while columns and _is_aside(columns[-1].name):
        columns.pop()
    parts = dict(zip(columns, split_names([column.name for column in columns]), strict=True))
    by_stem: dict[str, list[Column]] = {}
    for column, (stem, _) in parts.items():
        by_stem.setdefault(stem, []).append(column)
    stems = {
        stem: own
        for stem, own in by_stem.items()
        if stem.casefold() not in NOT_STEMS and _are_numbered(own, [parts[c][1] for c in own])
    }
    last = [*takewhile(lambda column: parts[column][0] in stems, reversed(columns))][::-1]
    whole = [own for own in stems.values() if own[-1] in last]
    if not last or sum(map(len, whole)) != len(last) or not _agree(whole):
        return None
    stack = Stack.of(table, [column.name for column in last], automatic=True)
    with suppress(InputError):  # the units differ, or nothing is left to be the predictor
        suggest_for(table, stack)
        stack.apply(table)
        return stack
    return None


def suggest_for(table: Table, stack: Stack, reserved: Sequence[str] = ()) -> Suggestion:
    """Judged before stacking, while identifiers and row numbers still look like what they are."""
    after = table.names[table.names.index(stack.columns[-1]) + 1 :]
    others = [
        *stack.columns,
        *filter(_is_aside, after),
        *(name for name in reserved if table.find_column(name)),
    ]
    return choose_columns(table, stack.columns[0], None, others)._replace(target=stack.target)


def stack_choices(sheet: Sheet) -> tuple[AutomaticChoice, ...]:
    stack = sheet.stack
    if not (stack and stack.automatic):
        return ()
    groups = f", in the groups {quoted(list(dict.fromkeys(stack.labels)))}" * bool(stack.group)
    reason = (
        f"“{stack.columns[0]}” to “{stack.columns[-1]}” are named like replicates and agree "
        f"closely, so they are fitted as one column, “{stack.target}”{groups}."
    )
    apart = Remedy("Keep the columns apart", option="--no-stack", unstacks=True)
    return (AutomaticChoice("stack", "Replicates", "stacked", reason, (apart,)),)


def _is_aside(name: str) -> bool:
    return bool(_ASIDE.fullmatch(name_words(name)))


def _are_numbered(columns: Sequence[Column], numbers: Sequence[int | None]) -> bool:
    """From 0 or 1. The first may lack its number, as when a file repeats one name."""
    first, *rest = numbers
    if not rest or rest[0] is None or any(column.kind != "number" for column in columns):
        return False
    in_order = rest == list(range(rest[0], rest[0] + len(rest)))
    return in_order and rest[0] in (1, 2) and first in (None, rest[0] - 1)


def _agree(stems: Sequence[Sequence[Column]]) -> bool:
    scatters, close = [], []
    for columns in stems:
        rows = sample_positions(len(columns[0].values))
        values = np.column_stack([column.values[rows] for column in columns])
        values = values[np.isfinite(values).sum(axis=1) > 1]
        values = values[:, np.isfinite(values).any(axis=0)]
        if len(values) < FEWEST_ROWS:
            return False
        apart = values - np.nanmean(values, axis=1, keepdims=True)
        scatter = float(np.sqrt(np.nansum(apart**2) / (np.isfinite(apart).sum() - len(apart))))
        offsets = np.nanmean(apart, axis=0)
        if len(values) * np.mean(offsets**2) > OFFSET_F * np.nanmean((apart - offsets) ** 2) and (
            np.ptp(offsets) > CLOSE * np.nanstd(values)
        ):
            return False
        scatters.append(scatter)
        close += [scatter] * bool(scatter < CLOSE * np.nanstd(values))
    return bool(close) and max(scatters) <= NOISIER * max(close)
