"""Which analyses can be compared, and on which rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError, RegressError
from regress_core.base.formatting import count
from regress_core.base.task import Task
from regress_core.fitting.dataset import Dataset, prepare
from regress_core.host.registry import Registry
from regress_core.project.analysis import Analysis, Scope
from regress_core.project.naming import scope_of
from regress_core.project.suitability import why_unsuited
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.validation.comparison import Entry
from regress_core.validation.folds import split

NOT_SHARED = "that some of the models exclude or have no values for."


class Entrants:
    """The `entries` of a comparison, and by position the `datasets` of those that have not failed.

    `shared` marks the table's rows that all of them can use.
    """

    def __init__(
        self,
        table: Table,
        analyses: Sequence[tuple[str, Analysis]],
        validation: Validation,
        test_table: Table | None,
        registry: Registry,
        task: Task,
    ) -> None:
        self.entries = [Entry(name, analysis) for name, analysis in analyses]
        self.datasets: dict[int, Dataset] = {}
        self.n_rows_of_first = 0
        self._scopes: dict[int, Scope] = {}
        self._registry = registry
        uses, held = np.zeros(table.n_rows, dtype=np.int32), self.datasets.values()
        for index, (_, analysis) in enumerate(analyses):
            task.progress(0)
            try:
                dataset = _admit(table, analysis, analyses[0][1], registry, held)
                _check_alike(dataset, next(iter(held), dataset))
                # What cannot be validated must not stop the rest.
                split([dataset], validation, test_table)
            except RegressError as error:
                self._fail(index, error)
                continue
            uses[dataset.selection] += 1
            if index == 0:
                self.n_rows_of_first = len(dataset.rows)
            # On the shared rows, analyses that differ only in their rows have the same data.
            alike = (each for each in held if _same_but_for_rows(each.scope, dataset.scope))
            self.datasets[index], self._scopes[index] = next(alike, dataset), dataset.scope
        self.shared = uses == len(held)
        n_shared, n_used = int(np.count_nonzero(self.shared)), int(np.count_nonzero(uses))
        self.notes = _note_rows_lost(n_shared, n_used) if held else ()

    def keep_only(self, rows_of_first: Array) -> None:
        self.shared &= rows_of_first
        self.n_rows_of_first = int(np.count_nonzero(rows_of_first))

    def take_shared_rows(self) -> None:
        @cache
        def on_shared_rows(dataset: Dataset) -> Dataset:
            kept = self.shared[dataset.selection]
            return dataset if kept.all() else dataset.subset(np.flatnonzero(kept))

        for index, dataset in list(self.datasets.items()):
            try:
                self.datasets[index] = replace(on_shared_rows(dataset), scope=self._scopes[index])
            except RegressError as error:
                self._fail(index, error)

    def _fail(self, index: int, error: RegressError) -> None:
        entry = self.entries[index]
        try:
            title = self._registry.method(entry.analysis.method).title
        except RegressError:
            title = entry.analysis.method
        name = entry.name or entry.analysis.scope().qualify(title)
        self.entries[index] = replace(entry, name=name, error=str(error))
        self.datasets.pop(index, None)


def _admit(
    table: Table, analysis: Analysis, first: Analysis, registry: Registry, held: Iterable[Dataset]
) -> Dataset:
    """The analysis's dataset, which is one of those `held` if that has the same scope."""
    if table.column(analysis.roles.target) is not table.column(first.roles.target):
        raise InputError(
            f"It predicts “{analysis.roles.target}”, "
            f"so it cannot be compared with models of “{first.roles.target}”."
        )
    method = registry.method(analysis.method)
    scope = scope_of(analysis, method, table)
    if reason := why_unsuited(method, scope.roles, table):
        raise InputError(reason)
    return next(filter(None, (each.in_scope(scope) for each in held)), None) or prepare(
        table, scope
    )


def _check_alike(dataset: Dataset, first: Dataset) -> None:
    own, theirs = dataset.coding.target, first.coding.target
    if not own.is_like(theirs):
        raise InputError(
            f"It predicts “{own.predicted_name}”, "
            f"so it cannot be compared with models of “{theirs.predicted_name}”."
        )


def _same_but_for_rows(first: Scope, second: Scope) -> bool:
    return first._replace(excluded=second.excluded, where=second.where) == second


def _note_rows_lost(shared: int, used_by_any: int) -> tuple[str, ...]:
    if shared == used_by_any:
        return ()
    if shared < 2:
        raise InputError(f"These models have {count(shared, 'row')} in common: too few to compare.")
    lost = count(used_by_any - shared, "row")
    return (f"Left out {lost} {NOT_SHARED}",)
