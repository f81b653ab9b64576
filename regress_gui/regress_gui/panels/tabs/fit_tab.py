"""The data, the fit and its residuals."""

from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QStackedWidget, QWidget

from regress_core.contract.views import Plot
from regress_core.figures import choose_view, compose, list_views
from regress_core.figures.figure import Figure
from regress_core.fitting.coding import Coder, Coding
from regress_core.project.computed import filter_if_possible
from regress_core.sheet.ranges import with_range
from regress_core.worker.fitting import DataPlot
from regress_gui.forms.control import ValueBox
from regress_gui.forms.rows import RowsControl
from regress_gui.panels.tabs.figure_controls import FigureControls
from regress_gui.panels.tabs.plot_tab import LogSwitches, PlotTab, control_row
from regress_gui.plots import PlotCanvas, SurfaceView
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.dimmer import Dimmer
from regress_gui.widgets.inputs import Choice
from regress_gui.widgets.labels import explain
from regress_gui.widgets.layouts import STRETCH, boxed, column

LINES_FOR_TWO = 21


class FitTab(PlotTab):
    """The tab of the fit, above a strip of its residuals."""

    def __init__(self, live: LiveFit) -> None:
        self.canvas, self.strip = PlotCanvas(), PlotCanvas()
        super().__init__(live.document, self.canvas, self.strip)
        self._live = live
        self._coding: Coding | None = None
        self._drawn: tuple[object, ...] = ()
        self._editing_rows = False
        self._exported: Plot | None = None
        self._residuals: Plot | None = None
        self.surface = SurfaceView()
        self.strip.link_x(self.canvas)
        self._along: Coder | None = None
        for each in (self.canvas, self.strip):
            each.x_range_dragged.connect(self._keep_range)
        self._strip_dimmer = Dimmer(self, self.strip.set_dimmed)

        self.views = Choice("View", "What the plot shows.", characters=22)
        self.views.chosen.connect(live.show_view)
        self.solid = QCheckBox("3-D")
        explain(self.solid, "3-D", "Show the surface in three dimensions. Drag to turn it.")
        self.solid.toggled.connect(self._choose_page)

        flat = column(self.canvas, self.strip)
        flat.setSpacing(0)
        flat.setStretch(0, 72)
        flat.setStretch(1, 28)
        self._pages = QStackedWidget()
        self._pages.addWidget(boxed(flat))
        self._pages.addWidget(self.surface)
        self.picture = FigureControls(live.document)
        self._controls = control_row(self.views, self.solid, STRETCH, self.picture)
        self._arrange(self._controls, self._pages)
        live.changed.connect(self._show)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        live.document.opened.connect(self.reset_zoom)

    def figure(self) -> Figure | None:
        if self._live.is_pending or not (self._exported and self._residuals):
            return None
        solid = self._pages.currentWidget() is self.surface
        style = self._document.analysis.style.paper.changed(
            view=self._live.view, camera=self.surface.camera if solid else None
        )
        zooms = [] if solid else [self.canvas.zoom, self.strip.zoom]
        return Figure([self._exported, self._residuals], stacked=True, zooms=zooms, style=style)

    def list_log_switches(self, place: QPoint) -> LogSwitches:
        boxes = self.picture.switches if self._live.data_plot else {}
        return {name: (box.isChecked(), box.click) for name, box in boxes.items()}

    def reset_zoom(self) -> None:
        super().reset_zoom()
        self.surface.reset_zoom()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_strip()

    def _show_strip(self) -> None:
        """In a short tab the fit takes all the height, as two slivers would show nothing."""
        tall = self.height() >= LINES_FOR_TWO * self.fontMetrics().height()
        self.strip.setVisible(tall and self._live.failure is None)
        if (plot := self._residuals if tall else None) is not self.strip.plot:
            self.strip.show_plot(plot)  # with none, the fit's plot labels x itself

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        editing = isinstance(focused, ValueBox) and isinstance(focused.parent(), RowsControl)
        if editing != self._editing_rows:
            self._editing_rows = editing
            self._show()

    def _dim(self, dimmed: bool) -> None:
        self.canvas.set_dimmed(dimmed)
        self.surface.set_dimmed(dimmed)

    def _show(self) -> None:
        live = self._live
        self._table = live.data_plot_table
        settled = live.is_current or live.fitted is None
        self.dimmer.follow(live.fitted, settled and not live.awaits_data_plot)
        self._strip_dimmer.follow(live.rows, not live.is_pending)
        self._show_strip()
        self._say_if_empty(live.data_plot is None, live.failure is not None)
        parts = (live.data_plot, live.fitted, live.rows, self._editing_rows)
        if parts == self._drawn:
            return
        self._drawn = parts
        main = strip = None
        if live.data_plot:
            self._offer_views(live.data_plot)
            stale = live.fitted is None or live.fitted.rows is not live.rows
            layers = live.fitted.layers if live.fitted else None
            main, strip = compose(live.data_plot.plot, layers, live.rows, rows_are_stale=stale)
        idle = self.views.isHidden() and self.picture.isHidden()
        self._controls.setVisible(live.data_plot is not None and not idle)
        self._exported = main
        if main and live.fitted and self._editing_rows:
            main = replace(main, layers=[*main.layers, *live.fitted.layers.while_editing])
        self.canvas.show_plot(main)
        if self._document.is_dragging:
            self.canvas.paint_now()  # ahead of the other panels, as the eye is on it
        self.surface.show_plot(main)
        self._residuals = strip
        self._show_strip()

    def _offer_views(self, data_plot: DataPlot) -> None:
        coding = data_plot.coding
        view = choose_view(coding, self._live.view)
        self._along = view.along if view.along and view.along.kind != "category" else None
        self.canvas.offers_range = self.strip.offers_range = self._along is not None
        self.views.setVisible(len(coding.predictors) > 1)
        self.picture.show_for(data_plot, view)
        if coding is not self._coding:
            self._coding = coding
            self.views.offer((each.key, each.title) for each in list_views(coding))
        self.views.select(view.key)
        self.solid.setVisible(view.kind == "surface")
        self._choose_page()

    def _keep_range(self, low: float, high: float) -> None:
        project = self._document.project
        if self._along and self._table is project.table:
            where = filter_if_possible(project.table, project.analysis.where)
            where = with_range(where, project.table, self._along.name, low, high)
            self._document.edit("Filter rows", project.with_choices(where=where))

    def _choose_page(self) -> None:
        self._pages.setCurrentIndex(self.solid.isChecked() and not self.solid.isHidden())
