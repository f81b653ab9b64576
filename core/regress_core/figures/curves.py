"""The part of the fit plot that follows a slider: its cost does not grow with the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.contract.views import NEUTRAL, STARTING_VALUES, Band, Layer, Line, Points, Surface
from regress_core.figures.axes import trace_along, trace_groups, x_axis_of
from regress_core.figures.figure import PALETTE
from regress_core.figures.interactions import InteractionPartner, find_partner
from regress_core.figures.placing import place_rows, sample_rows
from regress_core.figures.predictor_values import PredictorValues, with_blanks
from regress_core.figures.series import level_label, shown_levels
from regress_core.figures.views import FitView, choose_view
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.held_out import may_hold_out
from regress_core.fitting.weights import RULES_OF_X, by_rule
from regress_core.project.style import AUTOMATIC, FigureStyle

SURFACE_POINTS = 48
SPARE_COLORS = range(2, 8)
CONFIDENCE = "95% confidence"

Pinned = Sequence[tuple[str, Fit]]


@dataclass(frozen=True, eq=False)
class ModelLayers:
    """The model as drawn `under` and `over` the data. `stand_in` shows until row layers come.

    `while_editing` is never exported.
    """

    under: Sequence[Layer] = ()
    over: Sequence[Layer] = ()
    stand_in: Sequence[Layer] = ()
    while_editing: Sequence[Layer] = ()


class _Trace(NamedTuple):
    """Where a curve is drawn: `values` of the predictor `along` the x axis, and their `places`.

    Groups have a row of each.
    """

    along: Coder
    values: Array
    places: Array


def build_model_layers(
    fit: Fit,
    key: str | None = None,
    pinned: Pinned = (),
    style: FigureStyle = AUTOMATIC,
    *,
    shown: Dataset | None = None,
) -> ModelLayers:
    """`pinned` has (name, fit) pairs. For a preview on a sample, `shown` is the whole dataset."""
    dataset = shown or fit.dataset
    view = choose_view(dataset.coding, key)
    partner = find_partner(fit, dataset, view)
    stand_in = _sampled_points(fit, dataset, view, partner) if view.points_follow_fit else []
    if view.along is None:
        if may_hold_out(fit):
            stand_in = []  # fitted values would promise more than the held-out ones will keep
        ends = np.array([dataset.coding.target.low, dataset.coding.target.high])
        diagonal = Line(ends, ends, "Perfect prediction", NEUTRAL, "dashed")
        return ModelLayers(over=[diagonal], stand_in=stand_in)
    if view.across and view.kind == "surface":
        return ModelLayers(under=[_surface(fit, dataset, view.along, view.across)])
    axis = x_axis_of(dataset, view, style)
    trace = _Trace(view.along, *trace_along(dataset, view.along, axis))
    if partner:
        return replace(_level_curves(fit, dataset, trace, partner, pinned), stand_in=stand_in)
    if view.across is None:
        return replace(_one_curve(fit, dataset, trace, pinned), stand_in=stand_in)
    levels = shown_levels(view.across, style)
    if view.across.is_group:
        trace = _Trace(view.along, *trace_groups(dataset, view.along, axis, levels))
    labels = [level_label(view.across, level) for level in levels]
    return _level_curves(
        fit, dataset, trace, InteractionPartner(view.across, np.array(levels), labels), pinned
    )


def _one_curve(fit: Fit, dataset: Dataset, trace: _Trace, pinned: Pinned) -> ModelLayers:
    along, values, places = trace
    predictors = PredictorValues.through(dataset, {along.name: values})
    x, known = predictors.code_for(fit)
    predicted = fit.predict_coded(x)
    intervals = fit.intervals_coded(x, weights=_rule_weights(fit, predictors, known, predicted))
    bands = [
        Band(places, with_blanks(pair[0], known), with_blanks(pair[1], known), label, faint=faint)
        for label, pair, faint in [
            ("95% prediction", intervals.prediction, True),
            (CONFIDENCE, intervals.confidence, False),
        ]
        if pair
    ]
    colors = cycle(SPARE_COLORS)
    lines = [
        Line(places, predictors.predict(other), name, next(colors), "faint")
        for name, other in pinned
        if predictors.suits(other)
    ]
    guides, start = fit.guides_coded(x), []
    if STARTING_VALUES in guides:
        heights = with_blanks(guides.pop(STARTING_VALUES), known)
        start = [Line(places, heights, STARTING_VALUES, NEUTRAL, "dashed")]
    for name, guide in guides.items():
        lines.append(Line(places, with_blanks(guide, known), name, next(colors), "dashed"))
    return ModelLayers(
        bands, [*lines, Line(places, with_blanks(predicted, known), fit.name)], while_editing=start
    )


def _level_curves(
    fit: Fit, dataset: Dataset, trace: _Trace, partner: InteractionPartner, pinned: Pinned
) -> ModelLayers:
    shape = (len(partner.values), trace.values.shape[-1])
    values, places = np.broadcast_to(trace.values, shape), np.broadcast_to(trace.places, shape)
    varied = {
        trace.along.name: values.ravel(),
        partner.coder.name: np.repeat(partner.values, shape[1]),
    }
    predictors = PredictorValues.through(dataset, varied)
    x, known = predictors.code_for(fit)
    bands = []
    if confidence := fit.intervals_coded(x).confidence:
        finite = (np.where(np.isfinite(bound), bound, np.nan) for bound in confidence)
        lower, upper = (with_blanks(bound, known).reshape(shape) for bound in finite)
        bands = [Band(places[i], lower[i], upper[i], color=i) for i in range(shape[0])]

    lines = []
    # A pin is one line, with a gap between levels, in a colour that the levels leave free.
    broken = np.pad(places, [(0, 0), (0, 1)], constant_values=np.nan).ravel()
    colors = cycle([*range(shape[0], len(PALETTE)), NEUTRAL, *range(shape[0])])
    for name, other in pinned:
        if predictors.suits(other):
            heights = np.pad(predictors.predict(other).reshape(shape), [(0, 0), (0, 1)])
            lines.append(Line(broken, heights.ravel(), name, next(colors), "faint"))
    for i, curve in enumerate(with_blanks(fit.predict_coded(x), known).reshape(shape)):
        lines.append(Line(places[i], curve, partner.labels[i], i))
    return ModelLayers(bands, lines)


def _surface(fit: Fit, dataset: Dataset, first: Coder, second: Coder) -> Surface:
    x, y = (np.linspace(coder.low, coder.high, SURFACE_POINTS) for coder in (first, second))
    varied = {first.name: np.repeat(x, len(y)), second.name: np.tile(y, len(x))}
    z = PredictorValues.through(dataset, varied).predict(fit).reshape(len(x), len(y))
    return Surface(x, y, z, dataset.coding.target.axis.label)


def _sampled_points(
    fit: Fit, dataset: Dataset, view: FitView, partner: InteractionPartner | None
) -> list[Points]:
    rows = sample_rows(dataset)
    points = Points(*place_rows(fit, dataset, view, rows), view.points_label, rows=rows)
    return partner.split(dataset, points, rows) if partner else [points]


def _rule_weights(
    fit: Fit, predictors: PredictorValues, known: Array, predicted: Array
) -> Array | None:
    """What a rule such as 1/x² would weigh these rows, so that the prediction band fans out."""
    roles = fit.dataset.roles
    if roles.weight_rule is None:
        return None
    first = predictors.values[fit.dataset.coding.features[0].name][known]
    return by_rule(roles, first if roles.weight_rule in RULES_OF_X else predicted)
