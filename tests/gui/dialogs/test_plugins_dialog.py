from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QPushButton

from regress_core.host.registry import PluginInfo, Registry
from regress_core.host.sources import disabled_plugins, plugin_folder
from regress_gui.shell.dialogs.plugins_dialog import PluginsDialog

LINEAR = PluginInfo("linear", "0.1.0", "Built in", ("linear",))
ACME = PluginInfo("acme", "2.1", "Package acme", ("acme.a", "acme.b"))
BROKEN = PluginInfo("<b>.py", "", "<b>.py", error="Plugin “<b>.py” failed: <i>no</i>.\nSecond.")


@pytest.fixture
def dialog(qtbot):
    dialog = PluginsDialog()
    qtbot.addWidget(dialog)
    dialog.show_plugins([LINEAR, ACME])
    dialog.show()
    return dialog


def cells(dialog, row):
    return [dialog.list.topLevelItem(row).text(column) for column in range(4)]


def test_lists_version_origin_and_methods_or_error(dialog):
    dialog.show_plugins([ACME, BROKEN, replace(LINEAR, methods=(), enabled=False)])
    assert cells(dialog, 0) == ["acme", "2.1", "Package acme", "acme.a, acme.b"]
    assert cells(dialog, 1)[3] == "Failed: <i>no</i>."
    assert cells(dialog, 2)[3] == "Disabled"
    assert dialog.list.topLevelItem(2).checkState(0) == Qt.CheckState.Unchecked
    assert dialog.status.text() == "3 plugins, 1 with an error"


def test_a_new_error_is_selected_and_copies_as_plain_text(dialog, qtbot):
    dialog.show_plugins([LINEAR, ACME, BROKEN])
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        qtbot.keyClick(dialog.details, key, Qt.KeyboardModifier.ControlModifier)
    assert BROKEN.error in QApplication.clipboard().text()
    QApplication.clipboard().clear()


def test_the_selection_survives_a_reload(dialog, qtbot):
    dialog.show_plugins([LINEAR, ACME, BROKEN])
    qtbot.keyClick(dialog.list, Qt.Key.Key_Up)
    dialog.show_plugins([ACME, BROKEN])
    assert "acme.a, acme.b" in dialog.details.toPlainText()
    dialog.show_plugins([])
    assert dialog.details.toPlainText() == ""


def test_a_tick_is_remembered_and_reloads(dialog, qtbot):
    dialog.reload_wanted.connect(
        lambda: dialog.show_plugins([replace(LINEAR, enabled=not disabled_plugins())])
    )
    for disabled in ({"linear"}, set()):
        with qtbot.waitSignal(dialog.reload_wanted):
            qtbot.keyClick(dialog.list, Qt.Key.Key_Space)
        assert disabled_plugins() == disabled


def test_a_tick_that_cannot_be_saved_is_put_back(dialog, qtbot, regress_home):
    regress_home.write_text("a file where the folder should be")
    qtbot.keyClick(dialog.list, Qt.Key.Key_Space)
    assert "could not be saved" in dialog.error.text()
    assert dialog.list.topLevelItem(0).checkState(0) == Qt.CheckState.Checked


def test_reload_gives_a_plugin_that_hung_another_trial(dialog, qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("REGRESS_PLUGIN_SECONDS", "1")
    ready = tmp_path / "ready"
    plugin_folder().mkdir(parents=True)
    (plugin_folder() / "slow.py").write_text(
        f"import os, time\nwhile not os.path.exists({str(ready)!r}): time.sleep(0.1)\n1 / 0"
    )
    assert "still loading" in Registry().plugins()[-1].error
    ready.touch()
    assert "still loading" in Registry().plugins()[-1].error
    with qtbot.waitSignal(dialog.reload_wanted):
        qtbot.mouseClick(dialog.reload_button, Qt.MouseButton.LeftButton)
    assert "ZeroDivisionError" in Registry().plugins()[-1].error


@pytest.mark.parametrize("opens", [True, False])
def test_the_plugin_folder_is_created_and_opened_or_named(dialog, qtbot, monkeypatch, opens):
    asked = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: asked.append(url) or opens)
    qtbot.mouseClick(dialog.folder_button, Qt.MouseButton.LeftButton)
    assert [Path(url.toLocalFile()) for url in asked] == [plugin_folder()]
    assert plugin_folder().is_dir()
    assert (str(plugin_folder()) in dialog.error.text()) != opens


def test_every_control_has_an_accessible_name(dialog):
    controls = [dialog.list, dialog.details, *dialog.findChildren(QPushButton)]
    assert all(control.accessibleName() for control in controls)
