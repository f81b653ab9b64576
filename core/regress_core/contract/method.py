"""A method as a plugin registers it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import pluggy

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Model
from regress_core.contract.params import Naming, Params, find_naming
from regress_core.contract.preset import Preset, as_presets
from regress_core.contract.role import Role

HOOK_NAMESPACE = "regress"
PURPOSES, NO_PURPOSE = ("Curves", "Models", "Prediction"), "Other"

hookimpl = pluggy.HookimplMarker(HOOK_NAMESPACE)
hookspec = pluggy.HookspecMarker(HOOK_NAMESPACE)


@dataclass(frozen=True)
class Accepts:
    """What a method can be given. Regress refuses anything else before calling it.

    `gaps` marks a method for prediction, for which Regress fills missing predictors by default.
    """

    weights: bool = False
    categories: bool = True
    max_predictors: int | None = None
    sigma_x: bool = False
    gaps: bool = False

    def takes(self, n_predictors: int) -> bool:
        return self.max_predictors is None or n_predictors <= self.max_predictors


@dataclass(frozen=True)
class Suits:
    """The data for which a method's defaults make sense. "Try all methods" passes over the rest.

    A target is "binary" with two values, "counts" with whole numbers from 0, and else "amounts".
    """

    min_predictors: int = 1
    max_predictors: int | None = None
    min_numbers: int = 0  # of predictors that are numbers or dates
    rows_per_predictor: int = 0
    targets: tuple[Literal["amounts", "counts", "binary"], ...] = ("amounts", "counts", "binary")


@dataclass(frozen=True, eq=False)
class Method:
    """A way of fitting, whose `fit(data, params, task)` returns an instance of `model`.

    - `roles`: the columns that it takes beside the target and the predictors.
    - `presets`: named sets of parameter values, each a dict or a `Preset`.
    - `purpose`: its heading in the method list: "Curves", "Models", "Prediction" or a new one.
    - `rank`: its place under that heading, lowest first.
    - `drafts`: with `task.draft`, the fit is quick enough to follow a slider on all the rows.
    - `threads_from`: fits to this many rows or more may run in several threads at once, each with
      its own `Data`. Only one that spends its time outside Python's lock gains by it.
    - `refit_on_load`: the model cannot be saved without pickle, so a project fits it again.
    - `predict_folds(data, params, fold_of_row, task)`: a shortcut for cross-validation. It gives
      each row the prediction of a fit to all other folds, or returns None to have them refitted.
    - `fit_each(groups, params, task)`: a shortcut for a fit by group. For each group's data it
      gives the model that `fit` would, or None to leave that one to `fit`.
    - `fit_shared(groups, params, starts, also, task)`: a model for each group's data, sharing the
      parameters that `params` ask for and those named in `also`, or None if that is none. `starts`
      are the groups' present models. In either list, None is a group that has no model.
    """

    id: str
    title: str
    params: type[Params]
    model: type[Model]
    fit: Callable[[Data, Any, Task], Model]
    _: KW_ONLY
    description: str = ""
    version: str = "1"
    accepts: Accepts = field(default_factory=Accepts)
    suits: Suits = field(default_factory=Suits)
    roles: Sequence[Role] = ()
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    purpose: str = NO_PURPOSE
    rank: int = 100
    drafts: bool = False
    threads_from: int | None = None
    refit_on_load: bool = False
    predict_folds: Callable[[Data, Any, Array, Task], Array | None] | None = None
    fit_each: Callable[[Sequence[Data], Any, Task], Sequence[Model | None]] | None = None
    fit_shared: Callable[..., Sequence[Model | None] | None] | None = None

    @property
    def naming(self) -> Naming | None:
        return find_naming(self.params)

    def describe(self) -> "MethodInfo":
        return MethodInfo(
            self.id,
            self.title,
            self.description,
            self.version,
            self.params.model_json_schema(),
            self.params().model_dump(mode="json"),
            self.accepts,
            tuple(self.roles),
            as_presets(self.presets),
            naming=self.naming,
            suits=self.suits,
            purpose=self.purpose.strip() or NO_PURPOSE,
        )


@dataclass(frozen=True)
class MethodInfo:
    """A method without its code: all that the window needs to list it and build its form."""

    id: str
    title: str
    description: str
    version: str
    schema: Mapping[str, Any]
    defaults: Mapping[str, Any]
    accepts: Accepts
    roles: tuple[Role, ...]
    presets: Mapping[str, Preset]
    naming: Naming | None = None
    suits: Suits = field(default_factory=Suits)
    purpose: str = NO_PURPOSE


def by_purpose(methods: Iterable[MethodInfo]) -> dict[str, list[MethodInfo]]:
    """Under Regress's own headings, then under those of plugins, and last those that name none."""
    groups: dict[str, list[MethodInfo]] = {purpose: [] for purpose in PURPOSES}
    for method in sorted(methods, key=lambda method: method.purpose == NO_PURPOSE):
        groups.setdefault(method.purpose, []).append(method)
    return {purpose: group for purpose, group in groups.items() if group}


@hookspec
def regress_methods() -> Sequence[Method]:  # type: ignore[empty-body]
    """Return the methods that this plugin provides."""
