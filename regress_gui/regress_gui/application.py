"""Starting Qt and opening the window."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from regress_gui.faults import catch_unexpected_errors
from regress_gui.session import Session
from regress_gui.settings import Settings
from regress_gui.theme import application_icon, apply_theme
from regress_gui.threads import collect_garbage_on_this_thread
from regress_gui.window import Window


def create_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Regress")
    application.setWindowIcon(application_icon())
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(Settings().scheme))
    collect_garbage_on_this_thread(application)
    return application


def open_window(file: Path | None = None) -> Window:
    session = Session()
    apply_theme(session.settings.scheme)
    window = Window(session)
    catch_unexpected_errors(session.failed.emit)
    if file:
        window.opener.open(file)
    window.show()
    return window
