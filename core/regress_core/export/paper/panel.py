"""One plot on a page: its ranges, ticks and titles."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.contract.views import Axis, Plot, Points, Surface
from regress_core.export.paper.lettering import elide, measure, wrap
from regress_core.figures.extents import LARGEST, Span, span_of, straighten, union, widen
from regress_core.figures.looks import Looks
from regress_core.figures.ticks import choose_ticks
from regress_core.project.paper import AxisStyle, PaperStyle

POINTS_PER_MM = 72 / 25.4
MOST_DECADES = 300


@dataclass(frozen=True, eq=False)
class Panel:
    """One plot's axes, with all that a layer needs to draw. `size` is roughly theirs, in points."""

    axes: Axes
    plot: Plot
    x: Span
    y: Span
    size: tuple[float, float]
    looks: Looks
    style: PaperStyle
    step: int

    @property
    def unit(self) -> float:
        """Lines and markers grow with the lettering, so that a slide is read from afar."""
        return self.style.font_size / 8

    @property
    def heat(self) -> Normalize:
        """The colour scale follows the points, if they have a z, and otherwise the surface."""
        layers = self.plot.layers
        heights = [p.z for p in layers if isinstance(p, Points) and p.z is not None]
        observed = union(span_of(Axis(), z) for z in heights)
        fitted = union(span_of(Axis(), each.z) for each in layers if isinstance(each, Surface))
        return Normalize(*(widen(observed, 0.1) if observed else widen(fitted)))

    def measured(self) -> "Panel":
        """With the size that its axes have now."""
        box, scale = self.axes.bbox, 72 / self.axes.figure.dpi
        return replace(self, size=(box.width * scale, box.height * scale))

    def place(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return place_on(self.plot.x, x), place_on(self.plot.y, y)

    def draw_axes(self) -> None:
        axes, plot = self.axes, self.plot
        axes.set_xscale("log" if plot.x.scale == "log" else "linear")
        axes.set_yscale("log" if plot.y.scale == "log" else "linear")
        self._set_limits()
        if plot.x.zero and self.x[0] < np.log10(plot.x.zero[1]) < self.x[1]:
            self._break_x(plot.x.zero[1])

    def letter_axes(self, *, label_x: bool) -> None:
        """Ticks and titles that suit the `size`."""
        axes, plot, (width, height), em = self.axes, self.plot, self.size, self.style.font_size
        self._mark_x()
        names = len(plot.y.ticks)
        most = int(height / em) if names else min(8, int(height / em / 2.2))
        mark(axes.yaxis, plot.y, self.y, most, room=0.45 * max(width, 20 * em) if names else np.inf)
        self._set_limits()  # which ticks beyond them have widened
        axes.set_ylabel(wrap(title_of(plot.y, self.style), max(height + 2 * em, 8 * em)))
        if label_x:
            axes.set_xlabel(wrap(title_of(plot.x, self.style), width))
        else:
            axes.tick_params(labelbottom=False)

    def _set_limits(self) -> None:
        self.axes.set_xlim(*unstraighten(self.plot.x, self.x))
        self.axes.set_ylim(*unstraighten(self.plot.y, self.y))

    def _mark_x(self) -> None:
        axis, width, em = self.plot.x, self.size[0], self.style.font_size
        most = int(width / em / 1.3) if axis.ticks else min(10, int(width / em / 2.5))

        def crowded() -> bool:
            ticks = choose_ticks(axis, self.x, max(most, 1))
            gap = np.diff([float(at) for at, _ in ticks]).min(initial=np.inf) / (
                self.x[1] - self.x[0]
            )
            widths = np.array([measure(text[:200]) for _, text in ticks])
            return bool(((widths[1:] + widths[:-1]) / 2 + em / 2 > gap * width).any())

        while not axis.ticks and most > 2 and crowded():
            most -= 1
        slanted = bool(axis.ticks) and crowded()
        mark(self.axes.xaxis, axis, self.x, most, room=11 * em if slanted else np.inf)
        for label in self.axes.get_xticklabels() if slanted else ():
            label.set(rotation=45, ha="right", rotation_mode="anchor")

    def _break_x(self, at: float) -> None:
        """Two slashes with a gap between them, which set the zero of a log axis apart."""
        gap, slash = 1.2, np.array([(-1.2, -3.0), (1.2, 3.0)])
        common: dict[str, Any] = {
            "transform": self.axes.get_xaxis_transform(),
            "clip_on": False,
            "zorder": 3,
        }
        shapes = [([(-gap, 0), (gap, 0)], "white", 1.2)]
        shapes += [((slash + np.array([side, 0])).tolist(), "black", 0.6) for side in (-gap, gap)]
        for corners, color, width in shapes:
            size = 2 * np.abs(corners).max() * self.unit
            look: dict[str, Any] = {
                "marker": corners,
                "ms": size,
                "mec": color,
                "mew": width * self.unit,
            }
            self.axes.plot([at], [0], scalex=False, scaley=False, mfc="none", **look, **common)


def place_on(axis: Axis, values: ArrayLike) -> Array:
    """`values` where they are drawn; NaN for those that have no place."""
    numbers = np.asarray(values, dtype=np.float64)
    if axis.zero:
        numbers = np.where(numbers == 0, axis.zero[0], numbers)
    drawable = np.isfinite(numbers) & ((numbers > 0) | (axis.scale != "log"))
    return np.where(drawable, numbers, np.nan)


def unstraighten(axis: Axis, straight: ArrayLike) -> Array:
    values = np.asarray(straight, dtype=np.float64)
    return 10 ** values.clip(-MOST_DECADES, MOST_DECADES) if axis.scale == "log" else values


def title_of(axis: Axis, style: PaperStyle) -> str:
    title = style.axes.get(axis.label, AxisStyle()).title
    return axis.label if title is None else title


def chosen_span(name: Literal["x", "y"], axis: Axis, automatic: Span, style: PaperStyle) -> Span:
    """`automatic`, with whichever ends the user has set."""
    chosen = AxisStyle() if axis.ticks else style.axes.get(axis.label, AxisStyle())
    start = None if axis.zero and chosen.low == 0 else chosen.low
    low, high = (
        usual if end is None else float(straighten(axis, end))
        for end, usual in zip((start, chosen.high), automatic, strict=True)
    )
    if np.isnan([low, high]).any():
        fault = "is logarithmic, so its range must be above zero"
    elif low >= high:
        fault = "would start beyond its end"
    elif widen((low, high)) != (low, high):
        fault = f"has a range too {'wide' if max(-low, high) > LARGEST else 'narrow'} to draw"
    else:
        return low, high
    raise InputError(f"The {name} axis {fault}.", parameter=name)


def mark(drawn: DrawnAxis, axis: Axis, span: Span, most: int, room: float = np.inf) -> None:
    """The ticks that the window would choose, and between the decades of a log axis, small ones."""
    ticks = choose_ticks(axis, span, max(most, 2))
    labels = [elide(text, room) for _, text in ticks]
    drawn.set_ticks(unstraighten(axis, [at for at, _ in ticks]), labels)
    small: Array = np.empty(0)
    if axis.scale == "log" and 1 <= span[1] - span[0] <= 10:
        decades = np.arange(np.floor(span[0]), span[1])
        small = np.outer(unstraighten(axis, decades), np.arange(1, 10)).ravel()
        small = small[small > (1.3 * axis.zero[1] if axis.zero else 0)]
    drawn.set_ticks(small, [""] * len(small), minor=True)
