"""Learning from the training rows how each column is to be coded."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import SAMPLE_ROWS, sample_positions, with_progress
from regress_core.base.task import Task
from regress_core.fitting.coding import MISSING, Coder
from regress_core.project.analysis import Scope
from regress_core.project.roles import Transform
from regress_core.sheet.moments import label_for
from regress_core.sheet.table import Column


def learn_coder(
    column: Column, values: Array, transform: Transform | None, reference: str | None = None
) -> Coder:
    """From `values`, the training rows of `column`. A `reference` among them comes first."""
    if column.kind == "category":
        sizes = np.bincount(values + 1)
        sizes_of = {column.levels[c]: sizes[c + 1] for c in np.flatnonzero(sizes[1:])}
        levels = tuple(sorted(sizes_of, key=lambda level: level != reference))
        if has_gaps := bool(sizes[0]):
            levels = tuple(dict.fromkeys([*levels, MISSING]))
        usual = levels.index(MISSING if has_gaps else max(sizes_of, key=sizes_of.__getitem__))
        return Coder(
            name=column.name, kind="category", levels=levels, has_gaps=has_gaps, usual=usual
        )
    is_whole = len(values) == len(column.values) and np.may_share_memory(values, column.values)
    low, high = (is_whole and column.limits) or (float(values.min()), float(values.max()))
    if has_gaps := not (math.isfinite(low) and math.isfinite(high)):
        values = values[np.isfinite(values)]
        values = values if len(values) else np.ones(1)  # a fold may have no value at all
        low, high = float(values.min()), float(values.max())
    median = float(_medians(values if has_gaps else values[sample_positions(len(values))]))
    return _number_coder(column, transform, low, high, median, has_gaps=has_gaps)


def learn_features(
    columns: Sequence[Column], scope: Scope, selection: Array | slice, n_rows: int, task: Task
) -> Iterator[Coder]:
    """Where rows are few, the numbers are measured together: a spectrum has thousands."""
    roles, figures = scope.roles, {}
    if n_rows <= SAMPLE_ROWS and (numbers := [c for c in columns if c.kind != "category"]):
        values = np.array([column.values[selection] for column in numbers])
        figures = dict(zip(numbers, _measure_columns(values), strict=True))
    for column in with_progress(columns, task):
        transform = roles.transforms.get(column.name)
        if found := figures.get(column):
            yield _number_coder(column, transform, *found, fills=scope.fills)
        else:
            reference = roles.references.get(column.name)
            coder = learn_coder(column, column.values[selection], transform, reference)
            yield coder.changed(fills=scope.fills)


def learn_groups(column: Column, values: Array) -> Coder:
    if column.kind == "category":
        labels = sorted(learn_coder(column, values, None).levels, key=_counting_order)
        return Coder(name=column.name, kind="category", levels=tuple(labels), is_group=True)
    numbers = np.unique(values).tolist()
    label = label_for(column.values) if column.kind == "date" else _number_label
    levels = tuple(map(label, numbers))
    return Coder(name=column.name, kind="category", levels=levels, is_group=True, numbers=numbers)


def _number_coder(
    column: Column,
    transform: Transform | None,
    low: float,
    high: float,
    usual: float,
    *,
    has_gaps: bool = False,
    fills: bool = False,
) -> Coder:
    return Coder(
        name=column.name,
        kind=column.kind,
        unit=column.unit,
        written_as=column.written_as,
        transform=transform,
        low=low,
        high=high,
        usual=usual,
        has_gaps=has_gaps,
        fills=fills,
    )


def _measure_columns(values: Array) -> list[tuple[float, float, float] | None]:
    """The least, the greatest and the median of each row of `values`, unless it has a gap."""
    with np.errstate(invalid="ignore"):
        figures = np.column_stack([values.min(axis=1), values.max(axis=1), _medians(values)])
    whole = np.isfinite(figures).all(axis=1).tolist()
    return [tuple(row) if ok else None for row, ok in zip(figures.tolist(), whole, strict=True)]


def _counting_order(label: str) -> str:
    """The key by which well A2 comes before A10."""
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), label)


def _medians(values: Array) -> Array:
    """Along the last axis. On a few values `np.median` is ten times as slow, and can overflow."""
    middle = [(values.shape[-1] - 1) // 2, values.shape[-1] // 2]
    return np.asarray((np.partition(values, middle)[..., middle] / 2).sum(axis=-1))


def _number_label(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")
