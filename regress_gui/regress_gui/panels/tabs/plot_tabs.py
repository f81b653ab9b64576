"""The fixed tabs, and one more for each view that the method or the validation brings."""

from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QTabWidget

from regress_core.contract.views import View
from regress_core.sheet.table import Table
from regress_core.worker.messages import Failure
from regress_core.worker.questions import own_views
from regress_gui.panels.tabs.diagnostics_tab import DiagnosticsTab
from regress_gui.panels.tabs.fit_tab import FitTab
from regress_gui.panels.tabs.ids import PLOT_TITLES, by_tab_id
from regress_gui.panels.tabs.plot_tab import PlotTab
from regress_gui.panels.tabs.tune_tab import TuneTab
from regress_gui.panels.tabs.view_tab import ViewTab
from regress_gui.session.answer import Answer, Question
from regress_gui.session.session import Session
from regress_gui.widgets.labels import explain, without_mnemonics


class PlotTabs(QTabWidget):
    """The tabs of plots. `extra` holds those that come and go, by id."""

    copy_wanted, export_wanted = Signal(), Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._lasso = False
        self._method: str | None = None
        self._awaited: str | None = None
        self._refusal: Failure | None = None
        self.extra: dict[str, ViewTab] = {}
        explain(self.tabBar(), "Plots")
        self.setElideMode(Qt.TextElideMode.ElideNone)
        self.fit = FitTab(session.live)
        self.diagnostics = DiagnosticsTab(session.live)
        self.tune = TuneTab(session.live)
        for tab_id, tab in self.tabs().items():
            self.addTab(tab, PLOT_TITLES[tab_id])

        self.views: Answer[tuple[View, ...]] = Answer(
            session.live, "Drawing views", own_views, Question
        )
        self.views.changed.connect(self._show_views)
        session.validation.changed.connect(self._show_views)
        session.live.changed.connect(self._follow_refusal)
        self._document.opened.connect(self._start_afresh)
        self._document.changed.connect(self._drop_views_of_another_method)

    @property
    def current(self) -> PlotTab:
        return cast(PlotTab, self.currentWidget())

    def tabs(self) -> dict[str, PlotTab]:
        return {"fit": self.fit, "diagnostics": self.diagnostics, "tune": self.tune, **self.extra}

    def show_tab(self, tab_id: str) -> None:
        """Now or, for a view that is still being worked out, when it comes."""
        self._awaited = None if tab_id in self.tabs() else tab_id
        self.setCurrentWidget(self.tabs().get(tab_id, self.fit))

    def set_lasso(self, on: bool) -> None:
        self._lasso = on
        for tab in self.tabs().values():
            tab.set_lasso(on)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        tab = self.current
        if not tab.rect().contains(tab.mapFromGlobal(event.globalPos())):
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, (logarithmic, switch) in tab.list_log_switches(event.globalPos()).items():
            action = menu.addAction(f"Log &{name} axis", switch)
            action.setCheckable(True)
            action.setChecked(logarithmic)
        menu.addAction("&Reset zoom", tab.reset_zoom)
        menu.addSeparator()
        for title, wanted in (("&Copy", self.copy_wanted), ("&Export…", self.export_wanted)):
            menu.addAction(title, wanted.emit).setEnabled(tab.figure() is not None)
        menu.popup(event.globalPos())

    def _start_afresh(self) -> None:
        self._refusal = None
        self._show_views()
        self.show_tab("fit")

    def _follow_refusal(self) -> None:
        """Its views stand in for the model's until the next come, so that a slider is steady."""
        failure = self._session.live.failure
        if failure and failure.views:
            self._refusal = failure
        if self._refusal:
            self._show_views()

    def _drop_views_of_another_method(self) -> None:
        if self._method != self._document.analysis.method:
            self._method, self._refusal = self._document.analysis.method, None
            self.views.forget()
            self.views.refresh()

    def _list_views(self) -> dict[str, tuple[View, Table | None, bool]]:
        """By tab: each view, the table of its rows, and whether it is current."""
        failure, validation = self._session.live.failure, self._session.validation
        if self.views.is_current and not failure:
            self._refusal = None
        views, table, current = self.views.value or (), self.views.table, self.views.is_current
        if self._refusal:
            views, current = self._refusal.views, self._refusal is failure
            table = self._document.project.table if current else None
        listed = {tab_id: (view, table, current) for tab_id, view in by_tab_id(views).items()}
        if validation.value and validation.value.view:
            listed["test"] = (validation.value.view, validation.table, validation.is_current)
        return listed

    def _show_views(self) -> None:
        wanted = self._list_views()
        for tab_id in self.extra.keys() - wanted.keys():
            tab = self.extra.pop(tab_id)
            if tab is self.current:
                self.setCurrentWidget(self.fit)
            self.removeTab(self.indexOf(tab))
            tab.deleteLater()
        for tab_id, (view, table, current) in wanted.items():
            if tab_id not in self.extra:
                self.extra[tab_id] = ViewTab(self._document)
                self.extra[tab_id].set_lasso(self._lasso)
                self.addTab(self.extra[tab_id], "")
            self._retitle(self.extra[tab_id], without_mnemonics(view.title))
            self.extra[tab_id].show_view(view, table, current)
        if self._awaited in self.extra:
            self.show_tab(self._awaited)

    def _retitle(self, tab: ViewTab, title: str) -> None:
        if self.tabText(index := self.indexOf(tab)) != title:  # setting it lays the bar out again
            self.setTabText(index, title)
