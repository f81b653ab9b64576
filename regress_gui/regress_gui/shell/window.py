"""The main window: a welcome page, and then the workspace."""

from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from regress_gui.panels.status_bar import StatusBar
from regress_gui.panels.welcome import Welcome
from regress_gui.session.session import Session
from regress_gui.shell.commands import Commands
from regress_gui.shell.dialogs.plugins_dialog import PluginsDialog
from regress_gui.shell.files.dropping import origin_of, tables_in
from regress_gui.shell.files.opening import Opener
from regress_gui.shell.files.questions import ask_consent
from regress_gui.shell.files.recovery import Recovery, describe_copy
from regress_gui.shell.files.saving import Saver
from regress_gui.widgets.banner import Banner
from regress_gui.widgets.dialog import on_screen
from regress_gui.widgets.layouts import boxed, column, finish_layouts
from regress_gui.widgets.threads import freeze_modules

if TYPE_CHECKING:
    from regress_gui.shell.workspace import Workspace

READY_AFTER_MS, SHOWN_AFTER_MS = 30, 2
NARROWEST_CENTRE = 380
FIRST_SIZE = QSize(1366, 860)


class Window(QMainWindow):
    """The main window, which takes dropped files and asks before unsaved work is lost."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._may_close = False
        self.banner = Banner(dismiss="Dismiss")
        self.welcome, self._pages = Welcome(), QStackedWidget()
        self.recovery_banner = Banner(dismiss="Later")
        self.plugin_banner = Banner(dismiss="Dismiss")
        self.saver, self.recovery = Saver(self, session), Recovery(session)
        self.opener = Opener(self, session, self.saver, self.banner)
        self.commands = Commands(self, session, self.opener, self.saver, lambda: self.workspace)
        self.status = StatusBar(session)
        self._arrange()
        self._connect()
        self.welcome.show_recent(session.settings.recent)
        self._offer_recovery()

    def _arrange(self) -> None:
        self._pages.addWidget(self.welcome)
        layout = column(self.recovery_banner, self.plugin_banner, self.banner)
        layout.setSpacing(2)
        layout.addWidget(self._pages, stretch=1)
        self.setCentralWidget(centre := boxed(layout))
        # Left to its contents, this would widen the window as the docks appear beside it.
        centre.setMinimumWidth(NARROWEST_CENTRE)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("Regress")
        if not self.restoreGeometry(self.session.settings.stored("geometry")):
            self.resize(on_screen(self, FIRST_SIZE))

    def _connect(self) -> None:
        session = self.session
        self.welcome.browse_wanted.connect(self.opener.browse)
        self.welcome.file_wanted.connect(self.opener.open)
        self.welcome.example_wanted.connect(self.opener.open_example)
        self.welcome.lessons_wanted.connect(partial(self.start_lesson, 0))
        self.commands.lesson_wanted.connect(self.start_lesson)
        self.commands.plugins_wanted.connect(self.show_plugins)
        self.welcome.new_wanted.connect(self.commands.start_new)
        session.failed.connect(self.banner.show_failure)
        session.document.refused.connect(self.banner.say)
        session.document.consent_wanted.connect(partial(ask_consent, self))
        session.plugins_changed.connect(self._report_plugins)
        session.document.about_to_open.connect(self._prepare_workspace)
        for signal in (
            session.document.opened,
            session.document.history.cleanChanged,
            self.saver.saved,
        ):
            signal.connect(self._show_title)

    @cached_property
    def workspace(self) -> "Workspace":
        """Imported late, since it brings pyqtgraph, which is slow to load."""
        from regress_gui.shell.workspace import Workspace

        freeze_modules()
        return Workspace(self, self.session, self.opener, self.commands.pin)

    def start_lesson(self, number: int) -> None:
        self._show_workspace()
        self.workspace.start_lesson(number)

    def show_plugins(self) -> None:
        dialog = PluginsDialog(self)
        dialog.reload_wanted.connect(self.session.reload_plugins)
        dialog.show_plugins(self.session.plugins)
        dialog.show()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            finish_layouts()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Once the window is on the screen, and while the worker starts, get ready for a file."""
        super().paintEvent(event)
        if "workspace" not in vars(self):
            QTimer.singleShot(READY_AFTER_MS, self, lambda: self.workspace)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and origin_of(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
            event.accept()
            self.welcome.set_hovering(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.set_hovering(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.set_hovering(False)
        if origin := origin_of(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if len(paths := tables_in(event.mimeData())) > 1:
                self.opener.open_many(paths)
            else:
                self.opener.open(origin)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.saver.has_unsaved_work() or self._is_exporting()):
            event.ignore()
            self.saver.confirm_discard(self._close_after_exports)
            return
        in_use = self._pages.currentWidget() is not self.welcome
        if in_use:
            self.workspace.docks.make_room_below(0)
        self.session.settings.store_layout(self, with_docks=in_use)
        self.saver.close()
        self.recovery.close()
        self.session.close()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _is_exporting(self) -> bool:
        return "workspace" in vars(self) and bool(self.workspace.exporter.unfinished)

    def _close_after_exports(self) -> None:
        if self._is_exporting():
            self.workspace.exporter.wait(self.close_without_asking)
        else:
            self.close_without_asking()

    def _prepare_workspace(self) -> None:
        """The panels are filled unseen and shown a moment later, which halves the stall."""
        wait = partial(QTimer.singleShot, SHOWN_AFTER_MS, self.workspace, self._show_workspace)
        QTimer.singleShot(0, self, wait)  # begun now, the wait would be over once they were filled

    def _show_workspace(self) -> None:
        if self._pages.currentWidget() is self.welcome:
            workspace = self.workspace
            typing = self.focusWidget() is workspace.table  # into a new sheet
            self._pages.addWidget(workspace.plots)
            self._pages.setCurrentWidget(workspace.plots)
            self._pages.removeWidget(self.welcome)
            workspace.docks.restore(self.session.settings.stored("docks"))
            (workspace.table if typing else workspace.plots.tabs.fit.canvas).setFocus()
            for dock_id, dock in workspace.docks.by_id.items():
                if dock_id != "lesson":
                    self.commands.panels.addAction(dock.toggleViewAction())

    def _show_title(self) -> None:
        document = self.session.document
        if document.is_open:
            name = document.title.replace("[*]", "[*][*]")  # a single one is Qt's unsaved mark
            self.setWindowTitle(f"{name}[*] – Regress")
            self.setWindowModified(not document.history.isClean())

    def _report_plugins(self) -> None:
        for dialog in self.findChildren(PluginsDialog):
            dialog.show_plugins(self.session.plugins)
        errors = [
            plugin.error for plugin in self.session.plugins if plugin.error and plugin.enabled
        ]
        self.plugin_banner.hide()
        if errors:
            more = f" {len(errors) - 1} more failed too." if len(errors) > 1 else ""
            self.plugin_banner.say(errors[0] + more, "warning", {"Plugins…": self.show_plugins})

    def _offer_recovery(self) -> None:
        path = self.recovery.newest_abandoned()
        if path is None:
            return

        def recover() -> None:
            self.opener.recover(path, partial(self.recovery.adopt, path))

        def discard() -> None:
            path.unlink(missing_ok=True)
            self._offer_recovery()

        when = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %B at %H:%M")
        message = (
            f"Regress ended unexpectedly on {when}, with unsaved work on {describe_copy(path)}."
        )
        self.recovery_banner.say(message, "note", {"Recover": recover, "Discard": discard})
