"""What types alone cannot say of a plugin's results: that their parts fit together."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from regress_core.base import Array
from regress_core.contract.estimates import Estimates
from regress_core.contract.model import Summary
from regress_core.contract.tables import ResultTable
from regress_core.contract.views import (
    Layer,
    MovingLine,
    Points,
    Rule,
    Surface,
    View,
)
from regress_core.expressions.calculus import walk
from regress_core.expressions.tree import Number, Variable
from regress_core.host.conversion import Malformed


def require_shape(array: Array, shape: tuple[int, ...], path: str = "") -> None:
    if array.shape != shape:
        raise Malformed(f"must have shape {shape}, but has shape {array.shape}", path)


def require_finite(array: Array, shape: tuple[int, ...], path: str) -> None:
    require_shape(array, shape, path)
    if not np.isfinite(array).all():
        raise Malformed("holds NaN or an infinite value", path)


def check_summary(summary: Summary, n_columns: int) -> None:
    for coefficient in summary.coefficients:
        if math.isnan(coefficient.estimate):
            raise Malformed("is NaN", f"the estimate of “{coefficient.term}”")
    if summary.rss is not None and summary.rss < 0:
        raise Malformed("cannot be negative", "rss")
    _require_distinct((table.id for table in summary.tables), "id", "tables")
    for table in summary.tables:
        _check_table(table)
    for node in walk(summary.equation) if summary.equation else ():
        if isinstance(node, Number) and math.isnan(node.value):
            raise Malformed("holds NaN", "equation")
        if isinstance(node, Variable) and not 0 <= node.index < n_columns:
            fault = f"uses Variable({node.index}), but the columns are 0 to {n_columns - 1}"
            raise Malformed(fault, "equation")


def check_estimates(estimates: Estimates) -> None:
    n, covariance, root = len(estimates.names), estimates.covariance, estimates.root
    require_finite(estimates.values, (n,), "values")
    if root is not None:
        require_finite(root, (n, root.shape[-1] if root.ndim else n), "root")
    elif covariance is not None:
        require_finite(covariance, (n, n), "covariance")
        if (covariance.diagonal() < 0).any():
            raise Malformed("has a negative variance", "covariance")
    if not estimates.df >= 0:
        raise Malformed("must be 0 or more. Give math.inf for z tests", "df")


def _require_distinct(names: Iterable[str], noun: str, path: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise Malformed(f"must each have their own {noun}, but {times} have “{name}”", path)


def _check_table(table: ResultTable) -> None:
    where = f"the table “{table.id}”"
    if not (table.id and table.columns):
        raise Malformed("needs an id and at least one column", f"the table “{table.title}”")
    _require_distinct((column.key for column in table.columns), "key", f"the columns of {where}")
    kinds = {column.key: column.kind for column in table.columns}
    for index, row in enumerate(table.rows):
        for key, value in row.items():
            if key not in kinds:
                raise Malformed(f"has no column with the key “{key}”", where)
            if value is not None and (wanted := _unmet_kind(value, kinds[key])):
                path = f"rows[{index}][{key!r}] of {where}"
                raise Malformed(f"must be {wanted}, but is {value!r}", path)


def _unmet_kind(value: object, kind: str) -> str:
    """What a value in a column of this kind must be, if `value` is not that."""
    if kind == "text":
        return "" if isinstance(value, str) else "text"
    if not isinstance(value, int | float):
        return 'a number, unless its column\'s kind is "text"'
    return "a whole number" if not math.isnan(value) and kind == "count" and value % 1 else ""


def check_views(views: Sequence[View]) -> None:
    _require_distinct((view.id for view in views if view.id), "id", "the views")
    for view in views:
        _check_view(view)


def _check_view(view: View) -> None:
    if not view.plots:
        raise Malformed("has no plots", f"“{view.title}”")
    for plot in view.plots:
        for layer in plot.layers:
            try:
                _check_layer(layer, len(view.steps))
            except Malformed as error:
                path = f"{type(layer).__name__}.{error.path} in “{view.title}”"
                raise Malformed(error.fault, path) from None


def _check_layer(layer: Layer, n_steps: int) -> None:
    match layer:
        case Rule() if not math.isfinite(layer.value):
            raise Malformed("must be finite", "value")
        case Points() if layer.rows is not None and not _are_row_numbers(layer.rows):
            raise Malformed("must be whole numbers from 0", "rows")
        case Surface() if min(layer.x.size, layer.y.size) < 2:
            raise Malformed("needs a grid of at least 2 × 2", "z")
        case MovingLine() if layer.labels and len(layer.labels) != (n_steps or 1):
            raise Malformed("must have one label for each of the view's steps", "labels")
    for name, shape in layer.expect_shapes(n_steps).items():
        if (array := getattr(layer, name)) is not None:
            require_shape(array, shape, name)


def _are_row_numbers(rows: Array) -> bool:
    return not rows.size or (np.issubdtype(rows.dtype, np.integer) and bool(rows.min() >= 0))
