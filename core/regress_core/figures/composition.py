"""Joining the parts of the fit plot."""

from dataclasses import replace

from regress_core.contract.views import Plot
from regress_core.figures.curves import ModelLayers, Pinned, build_model_layers
from regress_core.figures.data_plot import build_data_plot
from regress_core.figures.row_layers import RowLayers, build_row_layers
from regress_core.fitting.fit import Fit
from regress_core.project.style import AUTOMATIC, FigureStyle


def compose(
    data_plot: Plot,
    model: ModelLayers | None = None,
    rows: RowLayers | None = None,
    *,
    rows_are_stale: bool = False,
) -> tuple[Plot, Plot | None]:
    """The main plot and the residual strip, from whichever parts of one view have come.

    Stale rows, from an earlier fit, keep their strip but add nothing to the main plot.
    """
    model = model or ModelLayers()
    per_row = model.stand_in if rows is None or rows_are_stale else rows.layers
    layers = [*model.under, *data_plot.layers, *per_row, *model.over]
    if not layers:
        return replace(data_plot, title="This view needs a fit."), None
    return replace(data_plot, layers=layers), rows.strip if rows else None


def draw_fit(
    fit: Fit, key: str | None = None, pinned: Pinned = (), style: FigureStyle = AUTOMATIC
) -> tuple[Plot, Plot]:
    """The whole main plot and its residual strip."""
    rows, model = build_row_layers(fit, key, style), build_model_layers(fit, key, pinned, style)
    main, _ = compose(build_data_plot(fit.dataset, key, style), model, rows)
    return main, rows.strip
