"""Fitting and scoring models on one set of rows, with no work done twice."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.contract.model import Model
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.fitting.groups import GroupedModel
from regress_core.fitting.loss import declared_loss
from regress_core.host.registry import Registry
from regress_core.project.analysis import Analysis
from regress_core.validation.folds import Splits
from regress_core.validation.held_out import (
    HeldOut,
    hold_out,
    is_cheap,
    shortcut,
    without_failed_groups,
)
from regress_core.validation.nesting import Contender, contender_of
from regress_core.validation.particulars import Particulars, particulars_of
from regress_core.validation.scores import Scores, score, standard_errors
from regress_core.validation.so_far import OnFolds

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's errors on held-out rows, or the `error` that stopped it."""

    scores: Scores | None = None
    standard_errors: Mapping[str, float] = field(default_factory=dict)
    held_out: HeldOut | None = None
    error: str | None = None


class Contestant:
    """One analysis on the shared rows, which `rows` identifies.

    Whatever is found about it goes in `memo`, and it is fitted only for what is not there.
    """

    def __init__(
        self,
        analysis: Analysis,
        dataset: Dataset,
        registry: Registry,
        rows: bytes,
        memo: dict[Hashable, Any],
    ) -> None:
        self._analysis, self._dataset = analysis, dataset
        self._method = registry.method(analysis.method)
        self._known: dict[Hashable, Any] = memo.setdefault((rows, analysis.setup.key), {})
        self._fit: Fit | None = None

    @property
    def name(self) -> str:
        """Its fit's or, until it has one, its method's."""
        return self._known.get("name") or self._dataset.scope.qualify(self._method.title)

    @property
    def seconds(self) -> float | None:
        return self._known.get("seconds")

    def is_cheap_on(self, splits: Splits, task: Task) -> bool:
        """Whether it needs hardly a refit. One that fails is no reason to change the folds."""
        return self._recall(
            ("cheap", splits.fingerprint),
            lambda fit: is_cheap(splits, shortcut(fit, splits, task)),
            lambda _: True,
            task,
        )

    def scored_on(self, splits: Splits) -> Scored | None:
        return self._known.get(splits.fingerprint)

    def score(
        self,
        splits: Splits,
        earlier: Sequence[HeldOut],
        task: Task,
        executor: Executor | None,
        on_folds: OnFolds | None = None,
    ) -> Scored:
        def find(fit: Fit) -> Scored:
            known, part = shortcut(fit, splits, task.part(0.15, 0.2)), task.part(0.2, 1)
            found = hold_out(fit, splits, known, earlier, part, executor, on_folds=on_folds)
            return _scored(fit, splits, *found)

        return self._recall(
            splits.fingerprint, find, lambda why: Scored(error=why), task.part(0, 0.15)
        )

    def fitted_groups(self, task: Task) -> tuple[Array, tuple[str, ...]]:
        """A mask of the table's rows that it fits, and the groups for which it has no fit."""

        def find(dataset: Dataset, model: Model | None) -> tuple[Array, tuple[str, ...]]:
            mask = np.zeros(dataset.table.n_rows, dtype=bool)
            mask[dataset.selection] = True
            if not isinstance(model, GroupedModel):
                return mask, ()
            return mask, tuple(compress(model.labels, model.errors))

        return self._recall(
            "rows",
            lambda fit: find(fit.dataset, fit.model),
            lambda _: find(self._dataset, None),
            task,
        )

    def score_some_groups(
        self, splits: Splits, earlier: Sequence[HeldOut], task: Task, executor: Executor | None
    ) -> tuple[Splits, tuple[str, ...]]:
        """The splits on which it is now scored, and the groups that fail in a fold and are not."""

        def find(fit: Fit) -> tuple[Splits, tuple[str, ...]]:
            known = shortcut(fit, splits, task)
            predicted, kept = hold_out(
                fit, splits, known, earlier, task, executor, every_case=False
            )
            rest, predicted, failed = without_failed_groups(fit, splits, predicted)
            self._known[rest.fingerprint] = _scored(fit, rest, predicted, kept)
            return rest, failed

        return self._recall(("groups", splits.fingerprint), find, lambda _: (splits, ()), task)

    def describe(self, task: Task) -> tuple[Particulars, Contender] | None:
        return self._recall(
            ("described", *self._analysis.derived.items()),
            lambda fit: (particulars_of(fit, self._analysis, task), contender_of(fit, task)),
            lambda _: None,
            task,
        )

    def release(self) -> None:
        """Free the fit, with its factorisations."""
        self._fit = None

    def _recall(
        self, key: Hashable, find: Callable[[Fit], T], failed: Callable[[str], T], task: Task
    ) -> T:
        if key not in self._known:
            try:
                self._known[key] = find(self._fitted(task))
            except RegressError as error:
                self._known[key] = failed(str(error))
        found: T = self._known[key]
        return found

    def _fitted(self, task: Task) -> Fit:
        if self._fit is None:
            # An empty cache, so that no model's time is flattered by the work of another.
            dataset = replace(self._dataset, data=self._dataset.data.take(slice(None)))
            start = time.perf_counter()
            self._fit = fit_dataset(dataset, self._method, self._analysis.params, task)
            self._known |= {"seconds": time.perf_counter() - start, "name": self._fit.name}
        return self._fit


def _scored(fit: Fit, splits: Splits, predicted: Array, kept: HeldOut | None) -> Scored:
    cases, loss = splits.cases, declared_loss(fit)
    return Scored(score(cases, predicted, loss), standard_errors(cases, predicted, loss), kept)
