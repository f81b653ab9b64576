"""A `View`: its plots in a grid, its caption, and the controls of its replay."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from regress_core.base import Array
from regress_core.contract.views import View
from regress_core.figures.figure import grid_cells
from regress_core.figures.rescaling import AXES, AxisName, can_rescale, rescale
from regress_gui.plots.canvas import PlotCanvas, count_from_one
from regress_gui.plots.caption import Caption
from regress_gui.plots.replay import ReplayBar
from regress_gui.widgets.layouts import Scrolling, boxed

CAPTION_SHARE = 0.18  # of the height, at most
NARROWEST_LINES, SHORTEST_LINES = 13, 9  # of one plot among several, in lines of text


class ViewWidget(QWidget):
    """A widget that shows one `View`. Its signals and its selection are those of its canvases."""

    rows_picked = Signal(object, bool)
    x_clicked = Signal(float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.view: View | None = None
        self._canvases: list[PlotCanvas] = []
        self._switched: set[tuple[str, str, AxisName]] = set()
        self._selection: Array = np.empty(0, dtype=np.intp)
        self._dimmed = self._lasso = False
        self._locate: Callable[[int], str] = count_from_one
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)

        self.replay = ReplayBar()
        self.replay.step_changed.connect(self._show_step)
        self.caption = Caption()
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._placed: object = None
        plots = Scrolling()
        plots.hold(boxed(self._grid))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(plots, stretch=1)
        layout.addWidget(self.replay)
        layout.addWidget(self.caption)
        self.show_view(None)

    def canvases(self) -> list[PlotCanvas]:
        return list(self._canvases)

    def show_view(self, view: View | None) -> None:
        """Canvases are used again, so a plot whose axes stay the same keeps its zoom."""
        self.view = view
        view = view or View("", ())
        if len(view.plots) != len(self._canvases):
            self._lay_out(len(view.plots))
        self.replay.set_steps(view.steps)
        for canvas, plot in zip(self._canvases, view.plots, strict=True):
            shown = plot
            for name in AXES:
                if (plot.x.label, plot.y.label, name) in self._switched and can_rescale(plot, name):
                    shown = rescale(shown, name)
            canvas.show_plot(shown)
        self._show_step(self.replay.step)
        self.caption.show_text(view.caption)
        self.setAccessibleName(view.title)

    def switch_scale(self, canvas: PlotCanvas, name: AxisName) -> None:
        """Between linear and logarithmic, for this plot and later ones of the same things."""
        if plot := canvas.plot:
            self._switched ^= {(plot.x.label, plot.y.label, name)}
            self.show_view(self.view)

    def set_selection(self, rows: Array) -> None:
        self._selection = rows
        for canvas in self._canvases:
            canvas.set_selection(rows)

    def set_dimmed(self, dimmed: bool) -> None:
        self._dimmed = dimmed
        self.caption.setEnabled(not dimmed)
        for canvas in self._canvases:
            canvas.set_dimmed(dimmed)

    def set_row_names(self, locate: Callable[[int], str]) -> None:
        self._locate = locate
        for canvas in self._canvases:
            canvas.set_row_names(locate)

    def set_lasso(self, on: bool) -> None:
        self._lasso = on
        for canvas in self._canvases:
            canvas.set_lasso(on)

    def reset_zoom(self) -> None:
        for canvas in self._canvases:
            canvas.reset_zoom()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.caption.set_room(int(CAPTION_SHARE * self.height()))
        self._place()

    def _show_step(self, step: int) -> None:
        for canvas in self._canvases:
            canvas.chart.set_step(step)

    def _lay_out(self, count: int) -> None:
        for canvas in self._canvases[count:]:
            self._grid.removeWidget(canvas)
            canvas.show_plot(None)
            canvas.hide()
            canvas.deleteLater()
        del self._canvases[count:]
        while len(self._canvases) < count:
            self._canvases.append(self._new_canvas())
        self._place()

    def _place(self) -> None:
        """Plots that would be too small to read go two abreast, and scroll."""
        count, line = len(self._canvases), self.fontMetrics().height()
        cells = list(grid_cells(count))
        if any(column > 1 for _, column, _ in cells) and self.width() < 3 * NARROWEST_LINES * line:
            cells = [(*divmod(index, 2), 1) for index in range(count)]
        if (cells, line) == self._placed:
            return
        self._placed = cells, line
        for canvas, (row, column, columns) in zip(self._canvases, cells, strict=True):
            self._grid.removeWidget(canvas)
            self._grid.addWidget(canvas, row, column, 1, columns)
            canvas.setMinimumHeight(SHORTEST_LINES * line if count > 2 else 0)

    def _new_canvas(self) -> PlotCanvas:
        canvas = PlotCanvas(self)
        canvas.set_selection(self._selection)
        canvas.set_dimmed(self._dimmed)
        canvas.set_lasso(self._lasso)
        canvas.set_row_names(self._locate)
        canvas.rows_picked.connect(self.rows_picked)
        canvas.x_clicked.connect(self.x_clicked)
        return canvas
