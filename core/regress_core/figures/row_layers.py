"""The parts of the fit plot that take a pass over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import sample_positions
from regress_core.base.task import Task
from regress_core.contract.views import Axis, Layer, Line, Plot, Points, Rule
from regress_core.figures.axes import x_axis_of
from regress_core.figures.data_plot import cross_out, fade_out, upright_coder
from regress_core.figures.interactions import find_partner
from regress_core.figures.placing import partial_residuals, place_rows
from regress_core.figures.series import among_shown, split_by_level
from regress_core.figures.views import choose_view
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.held_out import held_out_values
from regress_core.project.style import AUTOMATIC, FigureStyle

FLAG_COLORS = (3, 2, 4)
MOST_SHARES, ROWS_PER_SHARE = 10, 20


@dataclass(frozen=True, eq=False)
class RowLayers:
    """What a fit draws for each row: `layers` for the main plot, and a `strip` of residuals."""

    layers: Sequence[Layer]
    strip: Plot


def build_row_layers(
    fit: Fit,
    key: str | None = None,
    style: FigureStyle = AUTOMATIC,
    *,
    shown: Dataset | None = None,
    task: Task | None = None,
) -> RowLayers:
    """`shown` is the dataset that is drawn, if it has groups that could not be fitted."""
    dataset = fit.dataset
    view = choose_view(dataset.coding, key)
    partner = find_partner(fit, dataset, view)
    held_out = held_out_values(fit, task or Task())
    predicted = fit.fitted if held_out is None else dataset.coding.target.decode(held_out)
    x = dataset.values(view.along) if view.along else predicted
    if view.along and view.kind == "effect":
        y = partial_residuals(fit, view.along, partner)
    else:
        y = dataset.values(upright_coder(dataset, view))
    residuals = dataset.observed - predicted
    points_label, strip_label = view.points_label, "Residual"
    if held_out is not None:
        points_label, strip_label = points_label or "Held-out predictions", "Held out"

    layers: list[Layer] = []
    if view.points_follow_fit:
        if len(filtered := dataset.filtered):  # each of which takes passes of the model to place
            filtered = filtered[sample_positions(len(filtered))]
            layers += fade_out(filtered, *place_rows(fit, dataset, view, filtered))
        points = Points(x, y, points_label, rows=dataset.rows)
        layers += partner.split(dataset, points, dataset.rows) if partner else [points]
        if view.along is None:
            layers += _observed_shares(dataset, predicted)
        if len(excluded := dataset.excluded):
            layers += cross_out(excluded, *place_rows(fit, dataset, view, excluded))
    strip: list[Layer] = [
        *split_by_level(dataset, view, style, Points(x, residuals, rows=dataset.rows)),
        Rule("y", 0.0),
    ]
    for (label, flagged), color in zip(fit.flag_rows().items(), cycle(FLAG_COLORS)):
        mask = flagged & among_shown(dataset, view, style, dataset.rows)
        if len(rows := dataset.rows[mask]):
            layers.append(Points(x[mask], y[mask], label, color, "ring", rows))
            strip.append(Points(x[mask], residuals[mask], "", color, "ring", rows))
    return RowLayers(
        layers, Plot(x_axis_of(shown or dataset, view, style), Axis(strip_label), strip)
    )


def _observed_shares(dataset: Dataset, predicted: Array) -> list[Line]:
    """For a yes or no, the share of events among rows of like prediction: a calibration curve.

    The rows themselves lie on two lines, however good or bad the fit is.
    """
    target, y = dataset.coding.target, dataset.observed
    n_bins = min(MOST_SHARES, len(y) // ROWS_PER_SHARE)
    if n_bins < 2 or (target.low, target.high) != (0, 1) or not ((y == 0) | (y == 1)).all():
        return []
    edges = np.quantile(predicted[sample_positions(len(y))], np.arange(1, n_bins) / n_bins)
    bins, weights = np.searchsorted(edges, predicted), dataset.data.weights
    sums = np.array([np.bincount(bins, weights * values) for values in (1, predicted, y)])
    totals, expected, events = sums[:, sums[0] > 0]
    return [Line(expected / totals, events / totals, "Observed share")]
