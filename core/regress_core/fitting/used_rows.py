"""Which rows of a table a fit can use, and why it leaves out the others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import with_progress
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, quoted
from regress_core.base.task import Task
from regress_core.contract.role import GROUP, WEIGHTS, Role
from regress_core.fitting.target import empty_rows
from regress_core.fitting.weights import (
    check_weighting,
    weight_source,
    weightless,
)
from regress_core.project.analysis import Scope
from regress_core.project.gaps import costliest_first
from regress_core.sheet.filtering import Filter
from regress_core.sheet.spellings.labels import taken_for_labels
from regress_core.sheet.table import Column, Table


@dataclass(frozen=True)
class RowCounts:
    """How many of a table's rows a fit uses, and why it leaves out the others."""

    total: int
    used: int
    missing: int = 0
    excluded: int = 0
    weightless: int = 0
    unfitted: int = 0
    filtered: int = 0

    def __str__(self) -> str:
        if self.used == self.total:
            return f"all {count(self.total, 'row')} used"
        reasons = {
            "filtered": self.filtered,
            "missing": self.missing,
            "excluded": self.excluded,
            "of weight 0": self.weightless,
            "in groups with no fit": self.unfitted,
        }
        detail = ", ".join(f"{number:,} {why}" for why, number in reasons.items() if number)
        return f"{self.used:,} of {self.total:,} rows used" + (f" ({detail})" if detail else "")


class UsedRows(NamedTuple):
    """Their `selection` from the table, with `counts`, `warnings` and `gappy` as in `Dataset`."""

    selection: Array | slice
    counts: RowCounts
    warnings: tuple[str, ...]
    gappy: tuple[str, ...]


def find_used_rows(table: Table, scope: Scope, task: Task) -> UsedRows:
    """Refuses fewer than two rows, and columns that are unfit for their roles."""
    columns, roles = _used_columns(table, scope), scope.roles
    excluded = table.find_rows(scope.excluded)
    included = np.ones(table.n_rows, dtype=bool)
    included[excluded] = False
    passing = Filter(table, scope.where)
    n_filtered = int(np.count_nonzero(included & passing.rejected))
    n_undefined = int(np.count_nonzero(included & passing.undefined))
    included &= ~(passing.rejected | passing.undefined)
    keep = included.copy()
    fillable = set(roles.features) - set(roles.others.values())
    fillable -= {source.name} if (source := weight_source(table, roles)) else set()
    incomplete, unfilled = [], []
    for column in with_progress(columns, task):
        column.check_usable()
        if column.kind != "category" and column.limits:
            continue
        if (included & ~(present := column.present())).any():
            incomplete.append(column)
            if not (scope.fills and column.name in fillable):
                unfilled.append(column)
                keep &= present
    gaps = costliest_first(unfilled, included)
    n_included, n_complete = int(np.count_nonzero(included)), int(np.count_nonzero(keep))
    unweighable = {cause: keep & mask for cause, mask in weightless(table, roles).items()}
    for mask in unweighable.values():
        keep &= ~mask
    if scope.sizes:
        keep &= ~empty_rows(table, scope)
    used = int(np.count_nonzero(keep))
    counts = RowCounts(
        table.n_rows,
        used,
        missing=n_included - n_complete + n_undefined,
        excluded=len(excluded),
        weightless=n_complete - used,
        filtered=n_filtered,
    )
    if used < 2:
        where = f" Values are missing in {quoted(gaps)}." if gaps else ""
        raise InputError(f"A fit needs at least 2 rows, and {table.name} has {counts}.{where}")

    warnings = [*table.warnings, *dict.fromkeys(line for c in columns for line in c.warnings)]
    if group := roles.others.get(GROUP.name):  # whose numbers are labels whatever its type
        warnings = [line for line in warnings if line != taken_for_labels(group)]
    warnings += [line for line in passing.warnings if line not in warnings]
    if n_undefined:
        warnings.append(f"Left out {count(n_undefined, 'row')} where the filter is undefined.")
    if n_gappy := counts.missing - n_undefined:
        warnings.append(f"Left out {count(n_gappy, 'row')} with no value in {quoted(gaps)}.")
    for cause, mask in unweighable.items():
        if len(rows := np.flatnonzero(mask)):
            named = f": {table.locate_all(rows[:10])}{' and more' * (len(rows) > 10)}"
            warnings.append(
                f"Left out {count(len(rows), 'row')} {cause}{named * bool(roles.sigma)}."
            )
    if counts.excluded:
        places = f": {table.locate_all(excluded)}" if counts.excluded <= 10 else ""
        warnings.append(f"Excluded {count(counts.excluded, 'row')} by choice{places}.")
    selection = slice(None) if used == table.n_rows else np.flatnonzero(keep)
    gappy = [column for column in incomplete if column.name in fillable]
    with_target = included & table.column(roles.target).present() if gappy else included
    return UsedRows(selection, counts, tuple(warnings), tuple(costliest_first(gappy, with_target)))


def _used_columns(table: Table, scope: Scope) -> list[Column]:
    roles = scope.roles
    if not roles.features:
        raise InputError(f"Choose at least one predictor for “{roles.target}”.")
    target, *features = (table.column(name) for name in (roles.target, *roles.features))
    if target in features:
        raise InputError(f"“{target.name}” cannot be both the target and a predictor.")
    check_weighting(table, roles)
    if (group := roles.others.get(GROUP.name)) in (roles.target, *roles.features):
        use = "the target" if group == roles.target else "a predictor"
        raise InputError(f"“{group}” cannot be both {use} and the group.")
    needs_numbers = {"be the target": [target] * (target.kind != "category")}
    needs_numbers["be transformed"] = [c for c in features if c.name in roles.transforms]
    if source := weight_source(table, roles):
        needs_numbers["give weights"] = [source]
    for role, column in carried_roles(table, scope):
        if column is target:
            raise InputError(f"“{target.name}” cannot be both the target and the “{role.name}”.")
        if role.kind == "number":
            needs_numbers[f"take the role “{role.name}”"] = [column]
    for purpose, columns in needs_numbers.items():
        for column in columns:
            if column.kind != "number":
                holds = "dates" if column.kind == "date" else "text"
                raise InputError(f"“{column.name}” holds {holds}, so it cannot {purpose}.")
    return list(dict.fromkeys(map(table.column, roles.columns)))


def carried_roles(table: Table, scope: Scope) -> list[tuple[Role, Column]]:
    """The roles that go into `Data.roles`, which weights and groups do not, with their columns."""
    roles = (role for role in scope.declared if role not in (WEIGHTS, GROUP))
    return [(role, table.column(scope.roles.others[role.name])) for role in roles]
