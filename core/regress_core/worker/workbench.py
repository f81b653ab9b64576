"""What a worker keeps between jobs, so that a slider step finds its factorisations ready."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.fitting.dataset import Dataset, prepare
from regress_core.fitting.fit import Fit
from regress_core.fitting.run import Prepare, Result, run
from regress_core.host.registry import Registry, default_registry
from regress_core.project.analysis import Analysis, Scope, Setup
from regress_core.project.naming import scope_of
from regress_core.project.project import Pin, Project
from regress_core.sheet.table import Table

PREVIEW_ROWS = 10_000


class Workbench:
    """A worker's datasets and fits.

    `project` comes again only when its tables or models change, so each job brings its analysis.
    A job calls `show(make)` as it advances, and the window may then get `make()` as an `Interim`.
    """

    project: Project

    def __init__(self) -> None:
        self.show: Callable[[Callable[[], object]], None] = lambda _: None
        self._version: Hashable = None
        self._dataset: Dataset | None = None
        self._forget()

    def _forget(self) -> None:
        self._sample: Dataset | None = None
        self._result: tuple[Setup, Result] | None = None
        self._pinned: dict[Hashable, Fit | None] = {}
        self.last_draft: tuple[str, float] | None = None  # its method, and its seconds
        self.compared: dict[Hashable, Any] = {}

    @cached_property
    def registry(self) -> Registry:
        return default_registry()

    def adopt(self, project: Project) -> None:
        if project.table.version != self._version:
            self._version = project.table.version
            self._dataset = self._dataset and self._dataset.moved_to(project.table)
            self._forget()
        self.project = project
        kept = {pin.setup.key for pin in project.pinned}
        self._pinned = {key: fit for key, fit in self._pinned.items() if key in kept}

    def dataset(self, analysis: Analysis, task: Task | None = None) -> Dataset:
        scope = scope_of(analysis, self.registry.method(analysis.method), self.project.table)
        return self._current_dataset(self.project.table, scope, task or Task())

    def result(self, analysis: Analysis, task: Task) -> Result:
        """The final one. For a project that was just opened, it has the model that was saved."""
        if self._result is None or self._result[0] != analysis.setup:
            result = self._run(analysis, task, self._current_dataset, self.project.saved)
            self._result = analysis.setup, result
        result = self._result[1]
        return replace(result, analysis=analysis.changed(params=result.analysis.params))

    def fit(self, analysis: Analysis, task: Task) -> Fit:
        return self.result(analysis, task).fit

    def draft(self, analysis: Analysis, task: Task) -> Result:
        """On all the rows, but without the final polish."""
        return self._run(analysis, task.part(0, 1, draft=True), self._current_dataset)

    def preview(self, analysis: Analysis, task: Task) -> Result:
        """On a random few of the rows."""
        return self._run(analysis, task.quiet(draft=True), self._current_sample)

    def restore_pins(self, task: Task) -> None:
        spare = None

        def prepare_pin(table: Table, scope: Scope, task: Task) -> Dataset:
            nonlocal spare
            held = (each.in_scope(scope) for each in (self._dataset, spare) if each)
            spare = next(filter(None, held), None)  # free the old before making the new
            spare = spare or prepare(table, scope, task)
            return spare

        for pin in self.project.pinned:
            if (key := pin.setup.key) not in self._pinned:
                try:
                    self._pinned[key] = _without_rows(
                        self._run(pin.analysis, task, prepare_pin, pin).fit
                    )
                except RegressError:
                    self._pinned[key] = None  # it is not drawn, and the comparison says why

    def pinned(self) -> list[tuple[str, Fit]]:
        """The pinned fits that have been restored so far. They predict, but hold no rows."""
        fits = ((pin.name, self._pinned.get(pin.setup.key)) for pin in self.project.pinned)
        return [(name, fit) for name, fit in fits if fit]

    def _run(
        self, analysis: Analysis, task: Task, prepare: Prepare, saved: Pin | None = None
    ) -> Result:
        sheet = self.project.sheet
        return run(analysis, sheet, task, saved=saved, registry=self.registry, prepare=prepare)

    def _current_dataset(self, table: Table, scope: Scope, task: Task) -> Dataset:
        if self._dataset is None or self._dataset.scope != scope:
            self._dataset = self._dataset and self._dataset.in_scope(scope)
            self._sample = self._result = None  # free the old before making the new
            self._dataset = self._dataset or prepare(table, scope, task)
        return self._dataset

    def _current_sample(self, table: Table, scope: Scope, task: Task) -> Dataset:
        dataset = self._current_dataset(table, scope, task)
        if self._sample is None:
            self._sample = dataset.subset(sample_positions(dataset.counts.used, PREVIEW_ROWS))
        return self._sample


def _without_rows(fit: Fit) -> Fit:
    """The model and its coding, so that a pin with rows of its own costs no copy of the data."""
    dataset, none = fit.dataset, np.empty(0, np.intp)
    empty = replace(
        dataset, data=dataset.data.take(none), observed=dataset.observed[none], selection=none
    )
    return replace(fit, dataset=empty)
