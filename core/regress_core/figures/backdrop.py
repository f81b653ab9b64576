"""The part of the fit plot that needs no model: its axes and the data."""

from dataclasses import replace

import numpy as np

from regress_core.analysis.coding import Coder
from regress_core.analysis.dataset import Dataset
from regress_core.base import Array
from regress_core.figures.choices import FitView, choose_view
from regress_core.plugin.views import NEUTRAL, Axis, Layer, Line, Plot, Points


def build_backdrop(dataset: Dataset, key: str | None = None) -> Plot:
    view, target = choose_view(dataset.coding, key), dataset.coding.target
    x_axis = x_axis_of(dataset, view)
    if view.along is None:
        ends = np.array([target.low, target.high])
        diagonal = Line(ends, ends, "Perfect prediction", NEUTRAL, "dashed")
        return Plot(x_axis, replace(target.axis, label=f"Actual {target.axis.label}"), [diagonal])

    upright = upright_coder(dataset, view)
    x, y = dataset.values(view.along), dataset.values(upright)
    z = dataset.observed if view.kind == "surface" else None
    layers: list[Layer] = [
        *split_by_level(dataset, view, Points(x, y, rows=dataset.rows, z=z)),
        *cross_out(
            dataset, excluded_values(dataset, view.along), excluded_values(dataset, upright)
        ),
    ]
    title = ""
    if view.kind == "curve" and len(dataset.coding.features) > 1:
        title = f"{view.title}, with the other predictors held at typical values"
    return Plot(x_axis, upright.axis, layers, title)


def x_axis_of(dataset: Dataset, view: FitView) -> Axis:
    if view.along is None:
        return Axis(f"Predicted {dataset.coding.target.axis.label}")
    return view.along.axis


def upright_coder(dataset: Dataset, view: FitView) -> Coder:
    """The column on the y axis."""
    return view.across if view.kind == "surface" and view.across else dataset.coding.target


def split_by_level(dataset: Dataset, view: FitView, points: Points) -> list[Points]:
    """`points`, one for each used row, in the colours of their curves if there are several."""
    if view.kind != "levels" or view.across is None:
        return [points]
    codes = dataset.values(view.across)
    groups = (np.flatnonzero(codes == level) for level in range(len(view.across.levels)))
    return [
        Points(points.x[group], points.y[group], color=level, rows=dataset.rows[group])
        for level, group in enumerate(groups)
    ]


def excluded_values(dataset: Dataset, coder: Coder) -> Array:
    """Like `Dataset.values`, for the excluded rows."""
    column = dataset.table.column(coder.name)
    values = coder.recode(column, column.values[list(dataset.roles.excluded)])
    return np.where(values < 0, np.nan, values) if coder.kind == "category" else values


def cross_out(dataset: Dataset, x: Array, y: Array) -> list[Points]:
    """The excluded rows, at these places."""
    rows = np.array(dataset.roles.excluded, dtype=np.intp)
    return [Points(x, y, "Excluded", NEUTRAL, "cross", rows)] if len(rows) else []
