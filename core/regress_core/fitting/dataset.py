"""The rows of a table that a fit uses, checked and coded."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.fitting.coded_rows import code_rows
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.used_rows import RowCounts, find_used_rows
from regress_core.project.analysis import Scope
from regress_core.project.roles import Roles
from regress_core.sheet.filtering import Filter, filter_columns
from regress_core.sheet.table import Table

LARGEST_TARGET = 1e153


@dataclass(frozen=True, eq=False)
class Dataset:
    """The used rows of a table, coded as `data`, with the way back to the table.

    `observed` is the target in its own units, for one unit of any size, whereas `data.y` is
    transformed. `gappy` names the predictors whose gaps were filled or cost rows, costliest first.
    """

    table: Table
    scope: Scope
    coding: Coding
    data: Data
    observed: Array
    selection: Array | slice
    counts: RowCounts
    warnings: tuple[str, ...]
    gappy: tuple[str, ...] = ()

    @property
    def roles(self) -> Roles:
        return self.scope.roles

    @cached_property
    def excluded(self) -> Array:
        """The table rows that the user left out."""
        return self.table.find_rows(self.scope.excluded)

    @cached_property
    def filtered(self) -> Array:
        """The table rows that the filter rejects, less those that are excluded."""
        if not self.scope.where:
            return np.empty(0, np.intp)
        rejected = Filter(self.table, self.scope.where).rejected
        rejected[self.excluded] = False
        return np.flatnonzero(rejected)

    @cached_property
    def rows(self) -> Array:
        """The table row of each row of `data`."""
        return np.arange(self.table.n_rows)[self.selection]

    def values(self, coder: Coder) -> Array:
        """The used rows of one column in its own units; a category as positions in its levels."""
        return coder.filled(coder.read(self.table, self.selection))

    def subset(self, positions: Array, task: Task | None = None) -> "Dataset":
        """These rows of `data` alone, with the coding learned from them afresh."""
        table, scope, rows = self.table, self.scope, self.rows[positions]
        counts, outcomes = RowCounts(table.n_rows, len(rows)), self.coding.target.levels
        coding, data, observed, warnings = code_rows(table, scope, rows, task or Task(), outcomes)
        return Dataset(table, scope, coding, data, observed, rows, counts, warnings)

    def without_rows(self, unfitted: Array) -> "Dataset":
        """Less the rows of `data` in this mask, but with the same coding."""
        kept, lost = np.flatnonzero(~unfitted), int(np.count_nonzero(unfitted))
        return replace(
            self,
            data=self.data.take(kept),
            observed=self.observed[kept],
            selection=self.rows[kept],
            counts=replace(self.counts, used=len(kept), unfitted=lost),
        )

    def in_scope(self, scope: Scope) -> "Dataset | None":
        """The same `data`, with its cache, if `scope` gives the same cells."""
        if scope == self.scope:
            return self
        if self.gappy or scope != self.scope._replace(fills=scope.fills):
            return None
        return replace(self, scope=scope, coding=self.coding.filling(scope.fills))

    def moved_to(self, table: Table) -> "Dataset | None":
        """The same `data`, with its cache, if `table` differs only in unused columns."""
        filtering = (column.name for column in filter_columns(self.table, self.scope.where))
        for name in (*self.roles.columns, *filtering):
            column = table.find_column(name)
            if column is None or column.version != self.table.column(name).version:
                return None
        if table.warnings != self.table.warnings:  # as when they count the edits
            kept = [line for line in self.warnings if line not in self.table.warnings]
            return replace(self, table=table, warnings=(*table.warnings, *kept))
        return replace(self, table=table)


def prepare(table: Table, scope: Scope, task: Task | None = None) -> Dataset:
    """Leave out and count the rows that cannot be used, and code the rest."""
    task = task or Task()
    rows, counts, on_rows, gappy = find_used_rows(table, scope, task.part(0, 0.2))
    coding, data, observed, on_coding = code_rows(table, scope, rows, task.part(0.2, 1))
    _check_magnitude(coding.target)
    return Dataset(table, scope, coding, data, observed, rows, counts, on_rows + on_coding, gappy)


def _check_magnitude(target: Coder) -> None:
    """Squared errors that underflow would pass for a perfect fit."""
    if target.transform:
        return
    if max(-target.low, target.high) > LARGEST_TARGET:
        raise InputError(f"“{target.name}” is too large to square. Express it in larger units.")
    if 0 < target.high - target.low < 1 / LARGEST_TARGET:
        raise InputError(f"“{target.name}” is too small to square. Express it in smaller units.")
