"""The axes of the fit plot, which core must know in order to sample curves evenly along them."""

from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.contract.data import Data
from regress_core.contract.views import Axis
from regress_core.figures.predictor_values import CURVE_POINTS, trace_of
from regress_core.figures.views import FitView
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.dilution import survey_doses
from regress_core.project.style import FigureStyle

ZERO_GAP = 0.2  # between zero and the least value, as a share of the span of the others


def x_axis_of(dataset: Dataset, view: FitView, style: FigureStyle) -> Axis:
    if view.along is None:
        return Axis(f"Predicted {dataset.coding.target.axis.label}")
    coder = view.along
    if style.x_axis == "linear" or not can_be_log(view, coder):
        return coder.axis
    least, geometric = survey_doses(dataset, coder)
    if style.x_axis == "auto" and not geometric:
        return coder.axis
    gap = max((coder.high / least) ** ZERO_GAP, 1.2)
    zero = (least / gap, least / gap**0.5) if coder.low <= 0 else None
    return replace(coder.axis, scale="log", zero=zero)


def y_axis_of(view: FitView, coder: Coder, style: FigureStyle) -> Axis:
    logarithmic = style.y_axis == "log" and can_be_log(view, coder)
    return replace(coder.axis, scale="log") if logarithmic else coder.axis


def can_be_log(view: FitView, coder: Coder | None) -> bool:
    """Whether the axis of this column can be logarithmic in this view."""
    flat = view.kind not in ("surface", "agreement")
    return bool(flat and coder and coder.kind == "number" and coder.high > 0)


def trace_along(dataset: Dataset, coder: Coder, axis: Axis) -> tuple[Array, Array]:
    """Like `trace_of`, but even on a log axis, where zero is a short line set apart."""
    if axis.scale != "log":
        return trace_of(coder)
    least = survey_doses(dataset, coder)[0]
    values = np.geomspace(least, coder.high, CURVE_POINTS)
    if axis.zero is None:
        return values, values
    zero = axis.zero[0]
    reach = (least / zero) ** 0.2
    places = [zero / reach, zero * reach, np.nan]
    return np.append(np.zeros(3), values), np.append(places, values)


def trace_groups(
    dataset: Dataset, coder: Coder, axis: Axis, groups: list[int]
) -> tuple[Array, Array]:
    """Like `trace_along`, with a row for each group, which spans only that group's own rows."""
    values, places = (np.tile(each, (len(groups), 1)) for each in trace_along(dataset, coder, axis))
    if coder.kind == "category" or coder.low == coder.high:
        return values, places
    column = dataset.coding.names.index(coder.coded_names[0])
    n_groups = len(dataset.coding.features[-1].levels)  # with those that could not be fitted
    low, least, high = dataset.data.cached(_survey_groups, column, coder, n_groups)[:, groups, None]
    if axis.scale != "log":
        values = low + (values - coder.low) / (coder.high - coder.low) * (high - low)
        return values, values
    curves = least * (high / least) ** np.linspace(0, 1, CURVE_POINTS)
    values[:, -CURVE_POINTS:] = places[:, -CURVE_POINTS:] = curves
    places[low[:, 0] > 0, :-CURVE_POINTS] = np.nan  # this group has no control
    return values, places


def _survey_groups(data: Data, column: int, coder: Coder, n_groups: int) -> Array:
    """Rows of each group's lowest, least positive and highest value; NaN if it has none."""
    values, groups = coder.decode(data.x[:, column]), data.x[:, -1].astype(np.intp)
    ends = np.full((3, n_groups), np.nan)
    np.fmin.at(ends[0], groups, values)
    np.fmin.at(ends[1], groups[values > 0], values[values > 0])
    np.fmax.at(ends[2], groups, values)
    return ends
