"""A tab for one of a method's own views."""

from PySide6.QtGui import QShowEvent

from regress_core.contract.views import View
from regress_core.figures.figure import Figure
from regress_core.sheet.table import Table
from regress_gui.panels.tabs.plot_tab import PlotTab
from regress_gui.plots import ViewWidget
from regress_gui.session.document import Document


class ViewTab(PlotTab):
    """The tab of one view. While hidden it draws nothing, to spare a moving slider the work."""

    def __init__(self, document: Document) -> None:
        self.plots = ViewWidget()
        super().__init__(document, self.plots)
        self.view: View | None = None
        self._current = False
        self._arrange(None, self.plots)

    def show_view(self, view: View, table: Table | None, current: bool) -> None:
        """`table` is the one whose rows the view draws."""
        self.view, self._table, self._current = view, table, current
        self.dimmer.follow(view, self._current)
        if self.isVisible():
            self._draw()

    def figure(self) -> Figure | None:
        self._draw()
        return self._figure_of(self.plots) if self._current else None

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        if self.plots.view is not self.view:
            self.plots.show_view(self.view)
