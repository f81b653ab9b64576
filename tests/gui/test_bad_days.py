"""Other programs, full stops and damaged files, none of which may cost work."""

import os
import shutil
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QHeaderView, QLineEdit, QMainWindow, QMessageBox
from tests.driver import wait_for

from regress_core.base.atomic import atomic_write, drafts_of
from regress_core.sheet.table import Column, Table
from regress_core.storage.files import load_project, save_project
from regress_gui.panels.table.table_model import TableModel
from regress_gui.session.document import Document
from regress_gui.session.settings import Settings
from regress_gui.session.spool_folder import lock_file
from regress_gui.shell.files.recovery import Recovery


def test_a_window_outlasts_a_cleaning_another_writer_and_an_early_quit(app, tmp_path):
    x = np.arange(40_000)
    np.savetxt(
        data := tmp_path / "data.csv", np.c_[x, x + x % 7], "%d", ",", header="x,y", comments=""
    )
    app.drop(data)
    folder = app.session.folder
    n_files = len(list(folder.iterdir()))
    app.menu("Reload")
    wait_for(lambda: len(list(folder.iterdir())) <= n_files, 10)

    shutil.rmtree(folder, ignore_errors=os.name == "nt")  # which keeps the files that are in use
    app.menu("Pin")
    app.choose_method("basis")
    assert app.report.counts.used == len(x) and not lock_file(folder / "window.lock").tryLock(0)

    app.save_as(path := tmp_path / "work.regress")

    def saved_method():  # read between writes, as Windows cannot replace a file that is open
        return app.window.saver._writer.submit(load_project, path).result().analysis.method

    for _ in range(2):  # its own saves are no cause to ask
        app.window.saver.save()
    save = app.window.saver.save
    save(lambda: save_project(load_project(path).with_method("ridge"), path))
    wait_for(lambda: saved_method() == "ridge", 30)
    for answer, kept in [("Cancel", "ridge"), ("Discard", "basis")]:
        app.menu("Save")
        wait_for(lambda: app.dialog(QMessageBox), 30)
        assert "work.regress has changed" in app.dialog(QMessageBox).text()
        app.answer(answer)
        wait_for(lambda kept=kept: saved_method() == kept, 30)

    def quit_while_exporting(target):
        app.menu("Residuals…")
        dialog = app.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(target))
        dialog.accept()
        assert not app.window.close() and target.name in app.dialog(QMessageBox).text()

    (worker := psutil.Process(app.session.worker.pid)).suspend()
    quit_while_exporting(tmp_path / "lost.csv")
    worker.kill()
    wait_for(lambda: app.dialog(QMessageBox) is None, 30)
    assert app.window.isVisible() and "lost.csv" in app.error
    app.settle()
    quit_while_exporting(target := tmp_path / "residuals.csv")
    wait_for(lambda: not app.window.isVisible())
    assert len(target.read_bytes().splitlines()) == 1 + len(x)


def test_only_the_drafts_of_dead_windows_are_cleared(qtbot, regress_home):
    (folder := regress_home / "recovery").mkdir(parents=True, exist_ok=True)
    lock = lock_file(folder / "alive.lock")
    assert lock.tryLock(0)
    (folder / ".regress-0123456789ab.tmp").write_text("data")
    with atomic_write(folder / "alive.regress"):
        session = QObject()
        session.document = Document(session)
        Recovery(session).close()
        assert set(folder.glob(".*")) == drafts_of(folder / "alive.regress") != set()


def test_settings_that_were_cut_short_anywhere_are_harmless(qtbot, monkeypatch, regress_home):
    window, settings = QMainWindow(), Settings()
    settings.scheme = "dark"
    for name in ("a.csv", "λ, b.csv"):
        settings.remember(Path(name))
    settings.store_layout(window, with_docks=True)
    whole = (regress_home / "window.ini").read_bytes()
    assert [path.name for path in Settings().recent] == ["λ, b.csv", "a.csv"]
    for size in range(len(whole)):
        (home := regress_home / str(size)).mkdir()
        (home / "window.ini").write_bytes(whole[:size])
        monkeypatch.setenv("REGRESS_HOME", str(home))
        settings = Settings()
        window.restoreGeometry(settings.stored("geometry"))
        window.restoreState(settings.stored("docks"))
        assert settings.scheme in ("dark", "system") and len(settings.recent) <= 2


def test_the_table_shows_each_number_whatever_stands_beside_it(qtbot):
    header = QHeaderView(Qt.Orientation.Horizontal)

    def shown(*values):
        model = TableModel(header, digits=10)
        model.show_table(Table("t", (Column("x", "number", np.array(values)),)))
        return [model.data(model.index(row, 0)) for row in range(len(values))]

    assert shown(5.126, 9.9e37, 4.5) == ["5.126", "9.9e37", "4.500"]
    assert shown(5.126, 123456789012.0) == ["5.126", "123456789012.000"]
    assert shown(1e7 / 3, 2e7 / 3, 5.126) == ["3333333", "6666667", "5.126"]
    assert shown(0, 1e-9, -2.5e-7, 0.001) == ["0.000", "1e−9", "−2.5e−7", "0.001"]
    assert shown(1e-9 / 3, 0) == ["3.33333e−10", "0"]
    assert shown(1 / 3, -20 / 3, np.nan) == ["0.33333", "−6.66667", ""]
