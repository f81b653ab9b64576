"""The parts of the fit plot that take a pass over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from regress_core.analysis.fit import Fit
from regress_core.base import Array
from regress_core.figures.backdrop import (
    cross_out,
    excluded_values,
    split_by_level,
    upright_coder,
    x_axis_of,
)
from regress_core.figures.choices import choose_view
from regress_core.figures.probes import fill_gaps
from regress_core.plugin.views import Axis, Layer, Plot, Points, Rule

FLAG_COLORS = (3, 2, 4)


@dataclass(frozen=True, eq=False)
class RowLayers:
    """`layers` join the main plot. `strip` has the residuals, on the same x axis."""

    layers: Sequence[Layer]
    strip: Plot


def build_row_layers(fit: Fit, key: str | None = None) -> RowLayers:
    dataset = fit.dataset
    view = choose_view(dataset.coding, key)
    x = dataset.values(view.along) if view.along else fit.fitted
    y = dataset.values(upright_coder(dataset, view))
    residuals = dataset.observed - fit.fitted

    layers: list[Layer] = []
    if view.along is None:
        layers.append(Points(x, y, rows=dataset.rows))
        actual = excluded_values(dataset, dataset.coding.target)
        layers += cross_out(dataset, _predict_excluded(fit), actual)
    strip: list[Layer] = [
        *split_by_level(dataset, view, Points(x, residuals, rows=dataset.rows)),
        Rule("y", 0.0),
    ]
    for (label, mask), color in zip(fit.flag_rows().items(), cycle(FLAG_COLORS)):
        if len(rows := dataset.rows[mask]):
            layers.append(Points(x[mask], y[mask], label, color, "ring", rows))
            strip.append(Points(x[mask], residuals[mask], "", color, "ring", rows))
    return RowLayers(layers, Plot(x_axis_of(dataset, view), Axis("Residual"), strip))


def _predict_excluded(fit: Fit) -> Array:
    coding = fit.dataset.coding
    columns = [excluded_values(fit.dataset, coder) for coder in coding.features]
    x = coding.encode(columns)
    known = np.isfinite(np.column_stack([x, *columns])).all(axis=1)
    return fill_gaps(fit.predict_coded(x[known]), known)
