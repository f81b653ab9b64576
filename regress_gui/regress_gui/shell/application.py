"""Starting Qt and opening the window."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from regress_gui.session.session import Session
from regress_gui.session.settings import Settings
from regress_gui.shell.window import Window
from regress_gui.widgets.faults import catch_unexpected_errors
from regress_gui.widgets.theme import application_icon
from regress_gui.widgets.threads import collect_garbage_on_this_thread


class Application(QApplication):
    """macOS opens a file by sending the application an event, and not by an argument."""

    _opener: Callable[[Path], None] | None = None
    _early_file: Path | None = None  # asked for before there was a window

    def open_files_with(self, opener: Callable[[Path], None]) -> None:
        self._opener, file, self._early_file = opener, self._early_file, None
        if file:
            opener(file)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            if self._opener:
                self._opener(Path(event.file()))
            else:
                self._early_file = Path(event.file())
            return True
        return super().event(event)


def create_application() -> Application:
    application = Application(sys.argv[:1])
    application.setApplicationName("Regress")
    application.setWindowIcon(application_icon())
    application.styleHints().colorSchemeChanged.connect(lambda: Settings().apply_look())
    collect_garbage_on_this_thread(application)
    return application


def open_window(file: Path | None = None) -> Window:
    session = Session()
    session.settings.apply_look()
    window = Window(session)
    catch_unexpected_errors(session.failed.emit)
    if isinstance(application := QApplication.instance(), Application):
        application.open_files_with(window.opener.open)
    if file:
        window.opener.open(file)
    window.show()
    return window
