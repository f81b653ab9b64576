"""The part of the fit plot that needs no model: its axes and the data."""

from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import count
from regress_core.contract.views import NEUTRAL, Axis, Layer, Plot, Points
from regress_core.figures.axes import x_axis_of, y_axis_of
from regress_core.figures.predictor_values import values_at
from regress_core.figures.series import among_shown, draw_rows, shown_levels
from regress_core.figures.views import FitView, choose_view
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.project.style import AUTOMATIC, FigureStyle


def build_data_plot(
    dataset: Dataset, key: str | None = None, style: FigureStyle = AUTOMATIC
) -> Plot:
    view, target = choose_view(dataset.coding, key), dataset.coding.target
    upright = upright_coder(dataset, view)
    x_axis, y_axis = x_axis_of(dataset, view, style), y_axis_of(view, upright, style)
    if view.along is None:
        return Plot(x_axis, replace(y_axis, label=f"Actual {target.axis.label}"), [])
    if view.kind == "effect":
        title = f"{view.title}, with the other predictors at typical values"
        return Plot(x_axis, replace(y_axis, label=f"Adjusted {target.axis.label}"), [], title)

    if view.kind == "surface":
        x, y = dataset.values(view.along), dataset.values(upright)
        layers: list[Layer] = [Points(x, y, rows=dataset.rows, z=dataset.observed)]
    else:
        layers = draw_rows(dataset, view, style)
    remarks = _remark_on_hidden(view, style, layers, x_axis, y_axis)
    filtered = dataset.filtered[among_shown(dataset, view, style, dataset.filtered)]
    places = (values_at(dataset, coder, filtered) for coder in (view.along, upright))
    layers = [*fade_out(filtered, *places), *layers]
    excluded = dataset.excluded[among_shown(dataset, view, style, dataset.excluded)]
    crosses = (values_at(dataset, coder, excluded) for coder in (view.along, upright))
    return Plot(x_axis, y_axis, [*layers, *cross_out(excluded, *crosses)], " ".join(remarks))


def upright_coder(dataset: Dataset, view: FitView) -> Coder:
    """The column on the y axis."""
    return view.across if view.kind == "surface" and view.across else dataset.coding.target


def cross_out(rows: Array, x: Array, y: Array) -> list[Points]:
    return [Points(x, y, "Excluded", NEUTRAL, "cross", rows)] if len(rows) else []


def fade_out(rows: Array, x: Array, y: Array) -> list[Points]:
    return [Points(x, y, "Filtered out", NEUTRAL, rows=rows, faint=True)] if len(rows) else []


def _remark_on_hidden(
    view: FitView, style: FigureStyle, layers: list[Layer], x: Axis, y: Axis
) -> list[str]:
    """Sentences on whatever is fitted but not drawn."""
    remarks = []
    if view.kind == "levels" and (category := view.across):
        shown, total = len(shown_levels(category, style)), len(category.levels)
        remarks += [f"{shown} of {total:,} groups."] * (shown < total)
    if "log" in (x.scale, y.scale):
        hidden = sum(
            np.count_nonzero(((p.x < 0) & (x.scale == "log")) | ((p.y <= 0) & (y.scale == "log")))
            for p in layers
            if isinstance(p, Points)
        )
        remarks += [f"The log axis has no place for {count(int(hidden), 'row')}."] * bool(hidden)
    return remarks
