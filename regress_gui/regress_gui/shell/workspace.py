"""The panels that show a document. They are built just after launch, to keep that quick."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from regress_core.teaching.lessons import LessonStep
from regress_gui.panels.columns.panel import ColumnsPanel
from regress_gui.panels.compare.panel import ComparePanel
from regress_gui.panels.lesson_panel import LessonPanel
from regress_gui.panels.method.panel import MethodPanel
from regress_gui.panels.plot_area import PlotArea
from regress_gui.panels.predict import PredictPanel
from regress_gui.panels.result.panel import ResultPanel
from regress_gui.panels.table.sheet_view import SheetView
from regress_gui.panels.tabs.ids import TABLE_TITLES
from regress_gui.session.session import Session
from regress_gui.shell.docks import Area, Docks
from regress_gui.shell.files.exporting import Exporter
from regress_gui.shell.files.opening import Opener
from regress_gui.widgets.labels import explain
from regress_gui.widgets.text_size import text_scale

ROOMY_SHARE, WIDE_SHARE = 0.33, 0.5


class Workspace(QObject):
    """All the panels, in their docks and wired to each other."""

    def __init__(self, window: QMainWindow, session: Session, opener: Opener, pin: QAction) -> None:
        super().__init__(window)
        document, live = session.document, session.live
        self.plots = PlotArea(session)  # first, so that it is also the first to hear of a new fit
        self.method = MethodPanel(session)
        self.columns = ColumnsPanel(document, self.method)
        self.result = ResultPanel(live, session.validation, session.checks)
        self.lesson = LessonPanel()
        self.table = SheetView(document)
        self.compare, self.predict = ComparePanel(session, pin), PredictPanel(live)
        self.exporter = Exporter(window, session, self.plots.tabs, self.compare, self.predict)

        self.tables = QTabWidget()
        explain(self.tables.tabBar(), "Tables")
        self._tables = {"table": self.table, "compare": self.compare, "predict": self.predict}
        for tab_id, panel in self._tables.items():
            self.tables.addTab(panel, TABLE_TITLES[tab_id])

        self.docks = Docks(window)
        self._add_docks()
        self._connect(session, opener)

    def _add_docks(self) -> None:
        self.docks.add("data", "Columns", self.columns, Area.LeftDockWidgetArea)
        self.docks.add("method", "Method", self.method, Area.LeftDockWidgetArea)
        self.docks.add("lesson", "Lesson", self.lesson, Area.RightDockWidgetArea)
        self.docks.add("result", "Result", self.result, Area.RightDockWidgetArea)
        below = self.docks.add("tables", "Tables", self.tables, Area.BottomDockWidgetArea)
        below.setTitleBarWidget(QWidget())  # its tabs are title enough, and height is scarce

    def _connect(self, session: Session, opener: Opener) -> None:
        self.tables.currentChanged.connect(self._make_room)
        self.compare.room_wanted.connect(self._make_room)
        self.plots.source.change.clicked.connect(opener.change_reading)
        self.result.copy_wanted.connect(self.exporter.copy_equation)
        self.result.validation_form.test_file_wanted.connect(opener.choose_test_table)
        rows = self.predict.file
        rows.file_wanted.connect(
            lambda: opener.reader.choose_table("Choose rows to predict", rows.predict)
        )
        rows.export_wanted.connect(self.exporter.predictions)
        unknowns = self.predict.calibrate
        unknowns.file_wanted.connect(
            lambda: opener.reader.choose_table("Choose unknowns", unknowns.read)
        )
        unknowns.export_wanted.connect(self.exporter.unknowns)
        for view in (self.table, rows.table, unknowns.table):
            view.refused.connect(session.announced)
        self.lesson.step_wanted.connect(lambda step: opener.open_step(step, self._show_step))

    def _make_room(self) -> None:
        shown = self.tables.currentWidget()
        beside = shown is self.compare and self.compare.is_side_by_side
        share = WIDE_SHARE if beside else min(ROOMY_SHARE * text_scale(), WIDE_SHARE)
        self.docks.make_room_below(0 if shown is self.table else share)

    def show_tab(self, tab_id: str) -> None:
        """One of the plots or of the tables beneath them."""
        if tab_id in self._tables:
            self.docks.by_id["tables"].show()
            self.tables.setCurrentWidget(self._tables[tab_id])
        else:
            self.plots.tabs.show_tab(tab_id)

    def start_typing(self) -> None:
        self.show_tab("table")
        self.table.setFocus()
        self.table.go_to(0, 0)

    def start_lesson(self, number: int) -> None:
        self.docks.show_lesson()
        self.lesson.start(number)

    def _show_step(self, step: LessonStep) -> None:
        self.tables.setCurrentWidget(self.table)
        self.show_tab(step.tab)
        self.columns.example.button.setChecked(any(claim.settings for claim in step.claims))
