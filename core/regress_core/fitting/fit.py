"""One method fitted to one dataset, which may be a fold or a sample."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.method import Method
from regress_core.contract.model import Influence, Intervals, Model, Summary
from regress_core.contract.params import Params, parse_params
from regress_core.contract.views import View
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.groups import GroupedModel, by_group
from regress_core.fitting.reweighting import as_weighted_by, fit_model
from regress_core.fitting.transformed import with_jacobian
from regress_core.host.guard import (
    checked_flags,
    checked_guides,
    checked_influence,
    checked_intervals,
    checked_predict,
    checked_summary,
    checked_views,
    guarded,
)
from regress_core.project.suitability import why_unsuited

PREDICTION_CHUNK_ROWS = 16_384  # a slow model can be cancelled between chunks
QUICK_CHUNK_ROWS = 65_536  # for a quick one, guarding each call would be a large share of the work
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with all that made it. Its methods call the plugin under guard."""

    dataset: Dataset
    method: Method
    params: Params
    model: Model

    @classmethod
    def of(cls, dataset: Dataset, method: Method, params: Params, model: Model) -> "Fit":
        """With only the rows that `model` fits, weighted as it leaves them."""
        return cls(
            as_weighted_by(method, model, _fitted_rows(model, dataset)), method, params, model
        )

    @cached_property
    def param_values(self) -> dict[str, Any]:
        """Every parameter, as JSON."""
        return self.params.model_dump(mode="json")

    @cached_property
    def answers(self) -> dict[Hashable, Any]:
        """Where questions about this fit keep what is slow to work out again."""
        return {}

    def answer(self, question: "Callable[[Fit, Task], T]", task: Task) -> T:
        """`question(self, task)`, which is worked out only once."""
        if question not in self.answers:
            self.answers[question] = question(self, task)
        return cast(T, self.answers[question])

    @cached_property
    def summary(self) -> Summary:
        return with_jacobian(
            checked_summary(self.method, self.model, self.dataset.data), self.dataset
        )

    @property
    def name(self) -> str:
        return self.dataset.scope.qualify(self.summary.name or self.method.title)

    @property
    def fitted(self) -> Array:
        return self.predict_used(Task())

    def predict_used(self, task: Task) -> Array:
        """The prediction for each used row, in the target's own units. It is found only once."""
        return self.answer(_predict_used, task)

    def predict_used_transformed(self, task: Task) -> Array:
        """Like `predict_used`, but on the scale of `Data.y`."""
        if self.dataset.coding.target.transform is None:
            return self.predict_used(task)
        return self.predict_transformed(self.dataset.data.x, task, finite=True)

    def predict_coded(self, x: Array, task: Task | None = None, *, finite: bool = False) -> Array:
        """Predictions in the target's own units, for rows coded like `Data.x`."""
        return self.dataset.coding.target.decode(self.predict_transformed(x, task, finite=finite))

    def predict_transformed(self, x: Array, task: Task | None, *, finite: bool = False) -> Array:
        """Like `predict_coded`, but on the scale of `Data.y`."""
        predicted = np.empty(len(x))
        group = self.dataset.coding.group  # a chunk is dealt among the groups' models
        size = PREDICTION_CHUNK_ROWS * min(len(group.levels) if group else 1, 32)
        size = max(size, QUICK_CHUNK_ROWS) if self.method.drafts else size
        for rows in chunks_of(len(x), task, size):
            predicted[rows] = checked_predict(self.method, self.model, x[rows], finite=finite)
        return predicted

    def intervals_coded(
        self, x: Array, level: float = 0.95, weights: Array | None = None
    ) -> Intervals:
        """Intervals in the target's own units, for rows coded like `Data.x`."""
        decode = self.dataset.coding.target.decode
        found = checked_intervals(self.method, self.model, self.dataset.data, x, level, weights)
        confidence, prediction = (
            pair and (decode(pair[0]), decode(pair[1]))
            for pair in (found.confidence, found.prediction)
        )
        return Intervals(confidence, prediction)

    def guides_coded(self, x: Array) -> dict[str, Array]:
        """The model's named curves in the target's own units, for rows coded like `Data.x`."""
        guides = checked_guides(self.method, self.model, x)
        return {name: self.dataset.coding.target.decode(curve) for name, curve in guides.items()}

    def flag_rows(self) -> dict[str, Array]:
        return checked_flags(self.method, self.model, self.dataset.data)

    def measure_influence(self, task: Task) -> Influence | None:
        return checked_influence(self.method, self.model, self.dataset.data, task)

    def build_views(self, task: Task) -> tuple[View, ...]:
        return checked_views(self.method, self.model, self.dataset.data, task)


def _predict_used(fit: Fit, task: Task) -> Array:
    return fit.predict_coded(fit.dataset.data.x, task, finite=True)


def fit_dataset(
    dataset: Dataset, method: Method, params: Mapping[str, Any], task: Task | None = None
) -> Fit:
    if reason := why_unsuited(method, dataset.roles, dataset.table):
        raise InputError(reason)
    with guarded(method):
        parsed = parse_params(method.params, params)
    method = by_group(method, dataset.coding.group)
    model = fit_model(method, dataset, parsed, task or Task())
    return Fit.of(dataset, method, parsed, model)


def _fitted_rows(model: Model, dataset: Dataset) -> Dataset:
    """`dataset`, less the groups for which `model` has no fit."""
    if not isinstance(model, GroupedModel) or all(model.members):
        return dataset
    unfitted = np.array([member is None for member in model.members])
    return dataset.without_rows(unfitted[dataset.data.x[:, -1].astype(np.intp)])
