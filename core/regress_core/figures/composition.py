"""Joining the parts of the fit plot."""

from dataclasses import replace

from regress_core.analysis.fit import Fit
from regress_core.figures.backdrop import build_backdrop
from regress_core.figures.curves import ModelLayers, Pinned, build_model_layers
from regress_core.figures.residuals import RowLayers, build_row_layers
from regress_core.plugin.views import Plot, Points


def compose(
    backdrop: Plot,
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
    data = [layer for layer in backdrop.layers if isinstance(layer, Points)]
    guides = [layer for layer in backdrop.layers if not isinstance(layer, Points)]
    layers = [*model.under, *data, *per_row, *guides, *model.over]
    return replace(backdrop, layers=layers), rows.strip if rows else None


def draw_fit(fit: Fit, key: str | None = None, pinned: Pinned = ()) -> tuple[Plot, Plot]:
    """The whole main plot and its residual strip."""
    rows = build_row_layers(fit, key)
    main, _ = compose(build_backdrop(fit.dataset, key), build_model_layers(fit, key, pinned), rows)
    return main, rows.strip
