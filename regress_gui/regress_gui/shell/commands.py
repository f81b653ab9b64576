"""Every command of the window, with its shortcut and its place in the menus and the toolbar.

The workspace is built after the menus, so a command reaches it only when it is given.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from regress_core.export.equations import EQUATION_STYLES, EquationStyle
from regress_core.teaching.examples import listed_examples
from regress_core.teaching.lessons import lessons
from regress_gui.panels.tabs.ids import PLOT_TITLES, TABLE_TITLES
from regress_gui.session import edits
from regress_gui.session.document import NO_ROWS
from regress_gui.session.session import Session
from regress_gui.shell.actions import Actions
from regress_gui.shell.dialogs.about_dialog import AboutDialog
from regress_gui.shell.dialogs.gestures_dialog import GesturesDialog
from regress_gui.shell.files.dropping import origin_of
from regress_gui.shell.files.opening import Opener
from regress_gui.shell.files.saving import Saver
from regress_gui.shell.look import add_look_menus
from regress_gui.widgets.labels import without_mnemonics

if TYPE_CHECKING:
    from regress_gui.panels.table.sheet_view import SheetView
    from regress_gui.shell.files.exporting import Exporter
    from regress_gui.shell.workspace import Workspace

Keys = QKeySequence.StandardKey


class Commands(QObject):
    """The menus and the toolbar of a window."""

    lesson_wanted = Signal(int)
    plugins_wanted = Signal()

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        opener: Opener,
        saver: Saver,
        workspace: Callable[[], "Workspace"],
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._workspace = window, session, workspace
        self._opener, self._saver = opener, saver
        self._document, self._live = session.document, session.live
        self._actions = Actions(window)
        self._add, self._add_tool = self._actions.add, self._actions.add_tool
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._model_menu(bar.addMenu("&Model"))
        self._view_menu(bar.addMenu("&View"))
        self._help_menu(bar.addMenu("&Help"))
        for signal in (
            self._live.changed,
            self._document.changed,
            self._document.selection_changed,
            self._session.worker.activity_changed,
            self._session.background.activity_changed,
        ):
            signal.connect(self._actions.enable)
        self._actions.enable()

    @property
    def _exporter(self) -> "Exporter":
        return self._workspace().exporter

    def start_new(self) -> None:
        self._opener.open_blank(lambda: self._workspace().start_typing())

    def _file_menu(self, menu: QMenu) -> None:
        opener, saver = self._opener, self._saver
        self._add(menu, "&New", self.start_new, Keys.New)
        self._add_tool(self._add(menu, "&Open…", opener.browse, Keys.Open), "open", "Open")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        examples = menu.addMenu("E&xamples")
        for example in listed_examples():
            self._add(examples, example.title, partial(opener.open_example, example))
        self._add_tool(examples.menuAction(), "examples", "Examples")
        menu.addSeparator()
        self._add(menu, "Re&load", opener.reload, "F5", self._has_origin)
        self._add(menu, "&Import settings…", opener.change_reading, "Ctrl+I", self._has_origin)
        menu.addSeparator()
        self._add_tool(
            self._add(menu, "&Save", saver.save, Keys.Save, self._is_open), "save", "Save"
        )
        self._add(menu, "Save &as…", saver.save_as, "Ctrl+Shift+S", self._is_open)
        self._export_menu(self._actions.add_menu(menu, "&Export", self._is_open))
        menu.addSeparator()
        leave = self._add(menu, "&Quit", self._window.close, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

    def _export_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu, when=self._has_fit)
        add("&Figure…", lambda: self._exporter.figure(), "Ctrl+E")
        add("&Report…", lambda: self._exporter.report(), "Ctrl+Shift+E")
        add("&Coefficients…", lambda: self._exporter.coefficients())
        add("Resi&duals…", lambda: self._exporter.residuals())
        add("&Predictions…", lambda: self._exporter.predictions())
        add("S&heet…", lambda: self._exporter.sheet(), when=self._is_open)
        add("Python &script…", lambda: self._exporter.script())
        self._add_tool(menu.menuAction(), "export", "Export")

    def _edit_menu(self, menu: QMenu) -> None:
        self._actions.toolbar.addSeparator()
        self._history_commands(menu)
        self._actions.toolbar.addSeparator()
        menu.addSeparator()
        self._clipboard_commands(menu)
        menu.addSeparator()
        self._row_commands(menu)
        menu.addSeparator()
        self._sheet_commands(menu)

    def _history_commands(self, menu: QMenu) -> None:
        history = self._document.history
        for action, keys, icon_id, name in (
            (history.createUndoAction(self, "&Undo"), Keys.Undo, "undo", "Undo"),
            (history.createRedoAction(self, "&Redo"), Keys.Redo, "redo", "Redo"),
        ):
            action.setShortcuts(keys)
            menu.addAction(action)
            self._add_tool(action, icon_id, name)

    def _clipboard_commands(self, menu: QMenu) -> None:
        equation = menu.addMenu("Copy &equation")
        for style, title in EQUATION_STYLES.items():
            self._add(equation, title, partial(self._copy_equation, style), when=self._has_fit)
        self._add(menu, "Copy &figure", self._copy_figure, "Ctrl+Shift+C", self._has_fit)
        self._add(menu, "&Paste table", self._paste, Keys.Paste)

    def _row_commands(self, menu: QMenu) -> None:
        add, document = partial(self._add, menu), self._document
        self.lasso = add("&Select by dragging", self._switch_lasso, "Ctrl+L", self._is_open)
        self.lasso.setCheckable(True)
        self._add_tool(
            self.lasso,
            "select",
            "Select",
            "Drag around points to select them. Shift-drag always does.",
        )
        toggle = partial(edits.toggle_exclusion, document)
        self.exclude = add("E&xclude or restore selected rows", toggle, when=self._has_selection)
        self.exclude.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        self._add_tool(
            self.exclude, "exclude", "Exclude", "Leave the selected rows out, or restore them."
        )
        add("Restore &all rows", partial(edits.restore_all, document), when=self._has_exclusions)
        add("&Clear selection", partial(document.select, NO_ROWS), "Esc", self._has_selection)

    def _sheet_commands(self, menu: QMenu) -> None:
        def table() -> "SheetView":
            self._show_tab("table")
            self._workspace().table.setFocus()
            return self._workspace().table

        add = partial(self._add, menu, when=self._is_open)
        add("Add a ro&w", lambda: table().add_row())
        add("Add a colum&n…", lambda: table().add_column())
        add("&Delete selected rows", lambda: table().delete_rows(), when=self._has_selection)

    def _model_menu(self, menu: QMenu) -> None:
        self.pin = self._add(menu, "&Pin fit", self._pin, "Ctrl+P", self._can_pin)
        self._actions.toolbar.addSeparator()
        self._add_tool(self.pin, "pin", "Pin", "Keep this fit, to draw and compare beside others.")
        self._add(menu, "&Try all methods", self._try_all, "Ctrl+T", self._is_open)
        menu.addSeparator()
        self._add(menu, "Fit &again", self._live.refit, "Ctrl+R", self._is_open)
        self._add(menu, "&Stop", self._session.stop, "Ctrl+.", self._is_busy)
        menu.addSeparator()
        self._add(menu, "Pl&ugins…", self.plugins_wanted.emit)

    def _view_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu, when=self._is_open)
        for number, (tab_id, title) in enumerate((PLOT_TITLES | TABLE_TITLES).items(), 1):
            add(title, partial(self._show_tab, tab_id), f"Ctrl+{number}")
        menu.addSeparator()
        add("Reset &zoom", self._reset_zoom, "Ctrl+Shift+R")
        self.panels = self._actions.add_menu(menu, "&Panels", self._is_open)
        add("&Reset layout", lambda: self._workspace().docks.reset())
        menu.addSeparator()
        add_look_menus(menu, self._actions, self._session.settings)

    def _help_menu(self, menu: QMenu) -> None:
        course = menu.addMenu("&Lessons")
        for number, lesson in enumerate(lessons()):
            start = partial(self.lesson_wanted.emit, number)
            self._add(course, f"&{number + 1}. {lesson.title}", start)
        self._add(menu, "&Mouse and keyboard", lambda: GesturesDialog(self._window).open(), "F1")
        about = self._add(menu, "&About Regress", lambda: AboutDialog(self._window).open())
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _is_open(self) -> bool:
        return self._document.is_open

    def _is_busy(self) -> bool:
        return bool(self._session.worker.activity or self._session.background.activity)

    def _has_origin(self) -> bool:
        return self._is_open() and self._document.project.source.origin is not None

    def _has_fit(self) -> bool:
        return self._live.is_final

    def _has_selection(self) -> bool:
        return len(self._document.selection) > 0

    def _has_exclusions(self) -> bool:
        return self._is_open() and bool(self._document.analysis.excluded)

    def _can_pin(self) -> bool:
        project = self._document.project if self._live.fitted else None
        return project is not None and all(
            pin.setup != project.analysis.setup for pin in project.pinned
        )

    def _pin(self) -> None:
        if pin := self._live.pin:
            edits.add_pin(self._document, pin)
            self._session.announced.emit(f"Pinned “{pin.name}”. See it in the Compare tab.")
        else:
            self._session.announced.emit("The fit has not finished, so it cannot be pinned yet.")

    def _try_all(self) -> None:
        self._show_tab("compare")
        self._workspace().compare.include_everything(True)

    def _show_tab(self, tab_id: str) -> None:
        self._workspace().show_tab(tab_id)

    def _reset_zoom(self) -> None:
        self._workspace().plots.tabs.current.reset_zoom()

    def _copy_equation(self, style: EquationStyle) -> None:
        self._exporter.copy_equation(style)

    def _copy_figure(self) -> None:
        self._exporter.copy_figure()

    def _paste(self) -> None:
        if origin := origin_of(QGuiApplication.clipboard().mimeData()):
            self._opener.open(origin)
        else:
            self._session.announced.emit("The clipboard holds no cells.")

    def _switch_lasso(self) -> None:
        self._workspace().plots.tabs.set_lasso(self.lasso.isChecked())

    def _list_recent(self, menu: QMenu) -> None:
        settings = self._session.settings
        menu.clear()
        for path in settings.recent:
            title = without_mnemonics(f"{path.name}  ({path.parent.name})")
            self._add(menu, title, partial(self._opener.open, path))
        menu.addSeparator()
        self._add(menu, "&Clear list", settings.clear_recent).setEnabled(bool(settings.recent))
