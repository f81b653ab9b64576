"""Fit calibration.csv with an installed Regress, on the command line and in the window."""

import json
import math
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

CUBIC_RMSE = 0.0933
PATIENCE_MS = 120_000


def fit_on_the_command_line() -> dict:
    command = [Path(sys.executable).with_name("regress"), "fit", "calibration.csv"]
    return json.loads(subprocess.check_output([*command, "--method", "basis", "--json"]))


def fit_in_the_window() -> dict:
    """Start the `regress-gui` command, choose the polynomial, and read its fit."""
    from PySide6.QtCore import QTimer

    from regress_gui.shell import application

    open_window, found = application.open_window, {}

    def open_and_watch(file):
        window = open_window(file)
        live = window.session.live

        def follow():
            if live.is_final and live.report.analysis.method != "basis":
                methods = window.workspace.method.list
                methods.setCurrentItem(methods.entries["basis"])
            elif live.is_final and window.workspace.plots.tabs.fit.canvas.isVisible():
                found.update(live.report.to_dict())
                window.close_without_asking()

        live.changed.connect(lambda: QTimer.singleShot(0, follow))
        QTimer.singleShot(PATIENCE_MS, window.close_without_asking)
        return window

    application.open_window = open_and_watch
    sys.argv = ["regress-gui", "calibration.csv"]
    hook = sys.excepthook
    entry_points(group="gui_scripts")["regress-gui"].load()()
    sys.excepthook = hook
    return found


if __name__ == "__main__":
    printed, shown = fit_on_the_command_line(), fit_in_the_window()
    assert math.isclose(printed["metrics"]["rmse"], CUBIC_RMSE, abs_tol=5e-5), printed
    assert shown["coefficients"] == printed["coefficients"], shown
    print("The command line and the window both give the cubic.")
