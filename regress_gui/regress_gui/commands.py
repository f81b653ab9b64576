"""Every command of the window, with its shortcut and its place in the menus and the toolbar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from regress_core.examples import listed_examples
from regress_core.export.equations import EQUATION_STYLES
from regress_core.lessons import lessons
from regress_gui import edits
from regress_gui.dialogs.about_dialog import AboutDialog
from regress_gui.dialogs.gestures_dialog import GesturesDialog
from regress_gui.document import NO_ROWS
from regress_gui.files.opening import origin_of
from regress_gui.theme import Scheme, apply_theme, icon
from regress_gui.widgets.labels import without_mnemonics

if TYPE_CHECKING:
    from regress_gui.window import Window

Keys = QKeySequence.StandardKey
Condition = Callable[[], object]

SCHEMES: dict[Scheme, str] = {"system": "&System", "light": "&Light", "dark": "&Dark"}


class Commands(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._document, self._live = window.session.document, window.session.live
        self._conditions: dict[QAction, Condition] = {}
        self._toolbar = window.addToolBar("Toolbar")
        self._toolbar.setObjectName("Toolbar")
        self._toolbar.setMovable(False)
        self._toolbar.setIconSize(QSize(18, 18))
        self._toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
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
        ):
            signal.connect(self._enable)
        for worker in (self._session.worker, self._session.background):
            worker.activity_changed.connect(self._enable)
        self._enable()

    def _file_menu(self, menu: QMenu) -> None:
        window, opener, is_open = self._window, self._window.opener, self._is_open
        self._tool("open", self._add(menu, "&Open…", opener.browse, Keys.Open))
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = menu.addMenu("E&xamples")
        for example in listed_examples():
            self._add(samples, example.title, partial(opener.open_example, example))
        self._tool("examples", samples.menuAction())
        menu.addSeparator()
        self._add(menu, "Re&load", opener.reload, "F5", self._has_origin)
        self._add(menu, "&Import settings…", opener.change_reading, "Ctrl+I", self._has_origin)
        menu.addSeparator()
        save = self._add(menu, "&Save", window.saver.save, Keys.Save, is_open)
        self._tool("save", save)
        self._add(menu, "Save &as…", window.saver.save_as, "Ctrl+Shift+S", is_open)
        export = menu.addMenu("&Export")
        for title, command, keys in (
            ("&Figure…", lambda: window.workspace.exporter.figure(), "Ctrl+E"),
            ("&Report…", lambda: window.workspace.exporter.report(), "Ctrl+Shift+E"),
            ("&Coefficients…", lambda: window.workspace.exporter.coefficients(), None),
            ("Resi&duals…", lambda: window.workspace.exporter.residuals(), None),
            ("&Predictions…", lambda: window.workspace.exporter.predictions(), None),
            ("Python &script…", lambda: window.workspace.exporter.script(), None),
        ):
            self._add(export, title, command, keys, self._has_fit)
        self._conditions[export.menuAction()] = is_open
        self._tool("export", export.menuAction())
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit_menu(self, menu: QMenu) -> None:
        window, document = self._window, self._document
        self._toolbar.addSeparator()
        for action, keys, name in (
            (document.history.createUndoAction(self, "&Undo"), Keys.Undo, "undo"),
            (document.history.createRedoAction(self, "&Redo"), Keys.Redo, "redo"),
        ):
            action.setShortcuts(keys)
            action.setIconText(name.capitalize())
            menu.addAction(action)
            self._tool(name, action)
        self._toolbar.addSeparator()
        menu.addSeparator()
        equation = menu.addMenu("Copy &equation")
        for style, title in EQUATION_STYLES.items():
            copy = partial(lambda chosen: window.workspace.exporter.copy_equation(chosen), style)
            self._add(equation, title, copy, when=self._has_fit)
        copy_figure = lambda: window.workspace.exporter.copy_figure()  # noqa: E731
        self._add(menu, "Copy &figure", copy_figure, "Ctrl+Shift+C", self._has_fit)
        self._add(menu, "&Paste table", self._paste, Keys.Paste)
        menu.addSeparator()
        self.lasso = self._add(
            menu, "&Select by dragging", self._switch_lasso, "Ctrl+L", self._is_open
        )
        self.lasso.setCheckable(True)
        self.lasso.setIconText("Select")
        self._tool(
            "select", self.lasso, "Drag around points to select them. Shift-drag always does."
        )
        selected = lambda: len(document.selection)  # noqa: E731
        exclude = partial(edits.toggle_exclusion, document)
        self.exclude = self._add(
            menu, "E&xclude or restore selected rows", exclude, "Del", selected
        )
        self.exclude.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        self.exclude.setIconText("Exclude")
        self._tool("exclude", self.exclude, "Leave the selected rows out, or restore them.")
        self._add(
            menu,
            "Restore &all rows",
            partial(edits.restore_all, document),
            when=lambda: document.is_open and document.state.roles.excluded,
        )
        self._add(menu, "&Clear selection", lambda: document.select(NO_ROWS), "Esc", selected)

    def _model_menu(self, menu: QMenu) -> None:
        self.pin = self._add(menu, "&Pin fit", self._pin, "Ctrl+P", self._can_pin)
        self.pin.setIconText("Pin")
        self._toolbar.addSeparator()
        self._tool("pin", self.pin, "Keep this fit, to draw and compare beside others.")
        self._add(menu, "&Try all methods", self._try_all, "Ctrl+T", self._is_open)
        menu.addSeparator()
        self._add(menu, "Fit &again", self._live.refit, "Ctrl+R", self._is_open)
        self._add(menu, "&Stop", self._session.stop, "Ctrl+.", self._is_busy)
        menu.addSeparator()
        self._add(menu, "Pl&ugins…", self._window.show_plugins)

    def _view_menu(self, menu: QMenu) -> None:
        window, is_open = self._window, self._is_open
        titles = ("Fit", "Diagnostics", "Tune", "Table", "Compare", "Predict")
        for number, title in enumerate(titles, 1):
            show = partial(lambda chosen: window.workspace.show_tab(chosen), title)
            self._add(menu, title, show, f"Ctrl+{number}", is_open)
        menu.addSeparator()
        reset = lambda: window.workspace.plots.tabs.current.reset_zoom()  # noqa: E731
        self._add(menu, "Reset &zoom", reset, "Ctrl+0", is_open)
        self.panels = menu.addMenu("&Panels")
        self._conditions[self.panels.menuAction()] = is_open
        self._add(menu, "&Reset layout", lambda: window.workspace.docks.reset(), when=is_open)
        colours, group = menu.addMenu("&Colours"), QActionGroup(self)
        for scheme, title in SCHEMES.items():
            action = group.addAction(self._add(colours, title, partial(self._use_scheme, scheme)))
            action.setCheckable(True)
            action.setChecked(scheme == self._session.settings.scheme)

    def _help_menu(self, menu: QMenu) -> None:
        course = menu.addMenu("&Lessons")
        for number, lesson in enumerate(lessons()):
            start = partial(self._window.start_lesson, number)
            self._add(course, f"&{number + 1}. {lesson.title}", start)
        self._add(menu, "&Mouse and keyboard", lambda: GesturesDialog(self._window).open(), "F1")
        about = self._add(menu, "&About Regress", lambda: AboutDialog(self._window).open())
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _add(
        self,
        menu: QMenu,
        title: str,
        command: Callable[[], object],
        keys: str | QKeySequence.StandardKey | None = None,
        when: Condition | None = None,
    ) -> QAction:
        action = QAction(title, menu)
        menu.addAction(action)
        action.triggered.connect(lambda: command())
        if keys:
            action.setShortcut(QKeySequence(keys))
        if when:
            self._conditions[action] = when
        return action

    def _tool(self, icon_name: str, action: QAction, description: str = "") -> None:
        action.setIcon(icon(icon_name))
        action.setToolTip(description)
        self._toolbar.addAction(action)
        button = self._toolbar.widgetForAction(action)
        if isinstance(button, QToolButton):
            button.setAccessibleName(action.iconText())
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            if isinstance(menu := action.menu(), QMenu):  # or Qt leaves the button lit
                under_mouse = Qt.WidgetAttribute.WA_UnderMouse
                menu.aboutToHide.connect(lambda: button.setAttribute(under_mouse, False))

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _is_open(self) -> bool:
        return self._document.is_open

    def _is_busy(self) -> bool:
        return bool(self._session.worker.activity or self._session.background.activity)

    def _has_origin(self) -> bool:
        return self._is_open() and self._document.state.source.origin is not None

    def _has_fit(self) -> bool:
        return self._live.is_final

    def _can_pin(self) -> bool:
        state = self._document.state if self._live.fitted else None
        return state is not None and all(pin.setup != state.setup for pin in state.pins)

    def _pin(self) -> None:
        if record := self._live.record:
            edits.pin(self._document, record)
            self._session.announced.emit(f"Pinned “{record.name}”. See it in the Compare tab.")
        else:
            self._session.announced.emit("The fit has not finished, so it cannot be pinned yet.")

    def _try_all(self) -> None:
        self._window.workspace.show_tab("Compare")
        self._window.workspace.compare.include_everything(True)

    def _paste(self) -> None:
        if origin := origin_of(QGuiApplication.clipboard().mimeData()):
            self._window.opener.open(origin)
        else:
            self._session.announced.emit("The clipboard holds no cells.")

    def _switch_lasso(self) -> None:
        self._window.workspace.plots.tabs.set_lasso(self.lasso.isChecked())

    def _use_scheme(self, scheme: Scheme) -> None:
        self._session.settings.scheme = scheme
        apply_theme(scheme)

    def _list_recent(self, menu: QMenu) -> None:
        settings = self._session.settings
        menu.clear()
        for path in settings.recent:
            title = without_mnemonics(f"{path.name}  ({path.parent.name})")
            self._add(menu, title, partial(self._window.opener.open, path))
        menu.addSeparator()
        self._add(menu, "&Clear list", settings.clear_recent).setEnabled(bool(settings.recent))
