"""The plot of a fit as plain data, in the columns' own units.

It comes in three parts, so that a slider step does no work per row and resends no points:
`build_data_plot` when the rows or the view change, `build_model_layers` at every step, and
`build_row_layers` once the slider rests. `compose` joins them; `draw_fit` does it all at once.
Each takes the key of one of `list_views`, and falls back on the default view.
"""

from regress_core.figures.axes import can_be_log
from regress_core.figures.composition import compose, draw_fit
from regress_core.figures.curves import ModelLayers, build_model_layers
from regress_core.figures.data_plot import build_data_plot
from regress_core.figures.row_layers import RowLayers, build_row_layers
from regress_core.figures.series import draw_replicates_as
from regress_core.figures.views import FitView, choose_view, list_views

__all__ = [
    "FitView",
    "ModelLayers",
    "RowLayers",
    "build_data_plot",
    "build_model_layers",
    "build_row_layers",
    "can_be_log",
    "choose_view",
    "compose",
    "draw_fit",
    "draw_replicates_as",
    "list_views",
]
