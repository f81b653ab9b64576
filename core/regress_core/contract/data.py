"""The numbers that a method fits."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.predictor import Predictor, infer_predictors
from regress_core.contract.twins import find_replicates

T = TypeVar("T")

CACHE_BYTES = 512 * 2**20
SMALLEST_ENTRY_BYTES = 2**20  # so that tiny results cannot pile up without end
MOST_MEASURED = 50  # of a long list, such as a block for each of 5,000 columns

_cache_lock = Lock()  # one for all, since a `Data` must pickle


class Calendar(NamedTuple):
    """The `column` of `Data.x` that tells the time: 12 or more dates, years or Unix times.

    The rows are a series if they are sorted by it, either way.
    """

    column: int
    is_series: bool


class Data:
    """Finite, read-only training data.

    - `x`: rows × columns. A category is coded as one 0/1 column for each level after its first.
    - `y`: the target, called `target`.
    - `weights`: positive inverse variances; all ones unless `weighted`.
    - `names`: a name for each column of `x`, such as "rain" or "soil=loam".
    - `categories`: for each column of `x`, the category that it codes, or None for a number.
    - `roles`: by name, the values of each `Role` that has a column, one for each row.
    - `calendar`: the predictor that tells the time, if there is one.
    - `predictors`: each column of the table that is in `x`, with its levels if it is a category.
    - `extent`: in a fit by group, the least and the greatest of each column of `x` in all groups.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        target: str = "y",
        categories: Sequence[str | None] | None = None,
        roles: Mapping[str, ArrayLike] | None = None,
        calendar: Calendar | None = None,
        predictors: Sequence[Predictor] | None = None,
        extent: Array | None = None,
    ) -> None:
        self.x = read_only(x)
        self.y = read_only(y)
        self.weighted = weights is not None
        self.weights = read_only(np.broadcast_to(1.0, len(self.y)) if weights is None else weights)
        width = self.x.shape[1]
        self.names = tuple(names or (f"x{index + 1}" for index in range(width)))
        self.target = target
        self.categories = tuple(categories or [None] * width)
        self.roles = {name: read_only(values, None) for name, values in (roles or {}).items()}
        self.calendar = calendar
        self.predictors = tuple(predictors or infer_predictors(self.names, self.categories))
        self.extent = extent
        self._cache: dict[Hashable, tuple[Any, int]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """The cache stays behind: it is large, and what a plugin keeps there may not pickle."""
        return {**vars(self), "_cache": {}}

    @property
    def given_weights(self) -> Array | None:
        """`weights`, or None if there are none."""
        return self.weights if self.weighted else None

    @property
    def times(self) -> Array | None:
        """The calendar predictor's value in each row. Later is larger."""
        return self.x[:, self.calendar.column] if self.calendar else None

    @property
    def replicates(self) -> Array | None:
        """For each row, a number from 0 that it shares with the rows of the same predictors.

        None unless over a fifth of the rows have such a twin, a predictor is numeric, and there
        are six or more distinct settings. Twins should be held out together.
        """
        return self.cached(_find_replicates)

    def take(self, rows: Array | slice) -> Data:
        """These rows alone, with an empty cache, so that nothing leaks from the others."""
        weights = self.weights[rows] if self.weighted else None
        roles = {name: values[rows] for name, values in self.roles.items()}
        return self.with_values(self.x[rows], self.y[rows], weights, roles)

    def with_values(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None,
        roles: Mapping[str, ArrayLike] | None = None,
    ) -> Data:
        """Other values under the same names, with an empty cache. `roles` stay unless given."""
        return Data(
            x,
            y,
            weights,
            names=self.names,
            target=self.target,
            categories=self.categories,
            roles=self.roles if roles is None else roles,
            calendar=self.calendar,
            predictors=self.predictors,
            extent=self.extent,
        )

    def cached(self, fn: Callable[..., T], *args: Hashable, task: Task | None = None) -> T:
        """`fn(self, *args)`, remembered until the least recently used results exceed 512 MiB.

        A `task` is passed on to `fn` by keyword, and is no part of the key.
        """
        key = (fn, args)
        with _cache_lock:  # or another thread may be moving it to the end
            entry = self._cache.get(key)
        if entry is None:
            value = fn(self, *args) if task is None else fn(self, *args, task=task)
            entry = (value, max(_size_of(value), SMALLEST_ENTRY_BYTES))
        with _cache_lock:
            self._cache.pop(key, None)
            self._cache[key] = entry
            excess = sum(size for _, size in self._cache.values()) - CACHE_BYTES
            while excess > 0:
                excess -= self._cache.pop(next(iter(self._cache)))[1]
        return cast(T, entry[0])


def _find_replicates(data: Data) -> Array | None:
    return find_replicates(data.x, data.categories)


def read_only(values: ArrayLike, dtype: DTypeLike | None = np.float64) -> Array:
    view = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def _size_of(value: object, depth: int = 6) -> int:
    """The bytes of the arrays in `value`."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if depth == 0 or isinstance(value, Data):
        return 0
    parts = value if isinstance(value, list | tuple | Mapping) else getattr(value, "__dict__", ())
    members = list(parts.values() if isinstance(parts, Mapping) else parts)
    step = 1 + len(members) // MOST_MEASURED
    return step * sum(_size_of(member, depth - 1) for member in members[::step])
