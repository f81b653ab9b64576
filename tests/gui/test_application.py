from PySide6.QtGui import QFileOpenEvent
from tests.driver import wait_for
from tests.warm_workers import use_warm_workers

from regress_gui.shell import application


def test_a_file_from_the_finder_opens_even_if_it_comes_before_the_window(
    qapp, qt_garbage, cases, monkeypatch
):
    use_warm_workers(monkeypatch)
    monkeypatch.setattr(application, "catch_unexpected_errors", lambda _: None)  # pytest-qt does
    monkeypatch.setattr(qapp, "_opener", None)
    qapp.sendEvent(qapp, QFileOpenEvent(str(cases / "calibration.csv")))
    window = application.open_window()
    try:
        wait_for(lambda: window.session.live.is_final and "calibration" in window.windowTitle())
        qapp.sendEvent(qapp, QFileOpenEvent(str(cases / "gbk.csv")))
        wait_for(lambda: "gbk" in window.windowTitle())
    finally:
        window.close_without_asking()
        window.deleteLater()
