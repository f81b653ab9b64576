"""A surface and its points in three dimensions, on paper."""

from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.transforms import Bbox

from regress_core.base.chunks import sample_positions
from regress_core.contract.views import Axis, Plot, Points, Surface
from regress_core.export.paper.layers import HEAT
from regress_core.export.paper.lettering import wrap
from regress_core.export.paper.panel import chosen_span, mark, title_of
from regress_core.figures.extents import height_span, shares_of, span_of, widen
from regress_core.project.paper import Camera, PaperStyle

MOST_POINTS = 1_600
MOST_CELLS = 24
SURFACE_OPACITY = 0.6
PADDING = 0.07  # keeps apart the ticks that would meet at a corner


def draw_relief(
    page: MatplotlibFigure,
    room: Bbox,
    plot: Plot,
    surface: Surface,
    camera: Camera,
    style: PaperStyle,
) -> None:
    """`room` is in pixels. Points under the surface are seen through it."""
    axes: Any = page.add_axes((0.2, 0.2, 0.6, 0.6), projection="3d", computed_zorder=False)
    raised = [p for p in plot.layers if isinstance(p, Points) and p.z is not None]
    dots = np.concatenate(
        [np.empty((0, 3))]
        + [
            np.column_stack([p.x, p.y, np.asarray(p.z)])[sample_positions(len(p.x), MOST_POINTS)]
            for p in raised
        ]
    )
    spans = [
        chosen_span("x", plot.x, widen(span_of(Axis(), surface.x), PADDING), style),
        chosen_span("y", plot.y, widen(span_of(Axis(), surface.y), PADDING), style),
        height_span(dots[:, 2], surface.z),
    ]
    low, high = np.transpose(spans)
    dots = dots[((low <= dots) & (dots <= high)).all(axis=1)]
    unit, z = style.font_size / 8, np.where(np.isfinite(surface.z), surface.z, np.nan)
    axes.plot_surface(
        *np.meshgrid(surface.x, surface.y, indexing="ij"),
        z,
        rcount=MOST_CELLS,
        ccount=MOST_CELLS,
        cmap=HEAT,
        norm=Normalize(low[2] - 0.5 * (high[2] - low[2]), high[2]),  # dark would hide the points
        alpha=SURFACE_OPACITY,
        edgecolor="#00000030",
        lw=0.15 * unit,
        axlim_clip=True,
        zorder=2,
    )
    nearest = tuple(
        np.rint(shares_of(widen(span_of(Axis(), grid)), at) * (len(grid) - 1))
        .astype(np.intp)
        .clip(0, len(grid) - 1)
        for grid, at in ((surface.x, dots[:, 0]), (surface.y, dots[:, 1]))
    )
    under = dots[:, 2] < z[nearest]
    size = np.interp(len(dots), [50, MOST_POINTS], [2.6, 1.2]) * unit
    for own, depth in ((under, 1), (~under, 3)):
        axes.plot(*dots[own].T, "o", ms=size, mfc="0.1", mec="white", mew=0.2 * unit, zorder=depth)

    side = min(room.width, room.height) * 72 / page.dpi
    names = (plot.x, plot.y, Axis(surface.label))
    for drawn, axis, span in zip((axes.xaxis, axes.yaxis, axes.zaxis), names, spans, strict=True):
        mark(drawn, axis, span, 3 if axis.scale == "date" else 5)
        drawn.set_label_text(wrap(title_of(axis, style), 0.6 * side, 2))
        drawn.set_tick_params(pad=style.font_size - 10)
        widest = max((len(label.get_text()) for label in drawn.get_ticklabels()), default=0)
        drawn.labelpad = (0.9 + 0.3 * widest) * style.font_size - 19
        drawn.set_pane_color("white")
    axes.set(xlim=spans[0], ylim=spans[1], zlim=spans[2])
    axes.view_init(camera.elevation, camera.azimuth - 90)
    axes.set_box_aspect((1, 1, 0.68))
    axes.patch.set_visible(False)
    for zoom in (1, 1, camera.zoom):
        _fill(page, axes, room, zoom)


def _fill(page: MatplotlibFigure, axes: Any, room: Bbox, zoom: float) -> None:
    """matplotlib's layouts overlook the titles of 3-D axes, so these are measured as drawn."""
    page.draw_without_rendering()
    parts = (axes.xaxis, axes.yaxis, axes.zaxis)
    drawn = Bbox.union(
        [each.get_window_extent() for part in parts for each in (part.label, part.pane)]
        + [part.get_tightbbox() for part in parts]
    )
    scale = zoom * min(room.width / drawn.width, room.height / drawn.height)
    corners = (axes.bbox.get_points() - drawn.get_points().mean(0)) * scale
    axes.set_position(Bbox((corners + room.get_points().mean(0)) / page.bbox.size))
