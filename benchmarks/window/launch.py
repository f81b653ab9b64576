"""From a new process to a painted window."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.window.clocks import Rows, ratio_row

# Each prints a line once its window has been painted.
PAINTED = """
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget
class Watcher(QObject):
    painted = False
    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and not self.painted:
            self.painted = True
            QTimer.singleShot(0, lambda: (print(flush=True), window.close()))
        return False
watcher = Watcher()
for widget in (window, *window.findChildren(QWidget)):
    widget.installEventFilter(watcher)
application.exec()
"""
BARE_WINDOW = """
import pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.resize(1366, 740)
window.show()
"""
OUR_WINDOW = """
from regress_gui.launch import start
application, window = start()
"""


def rows(_: Path) -> Rows:
    def seconds_to_paint(code: str) -> float:
        start = time.perf_counter()
        command = [sys.executable, "-c", code + PAINTED]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            return time.perf_counter() - start

    times = [[seconds_to_paint(code) for code in (OUR_WINDOW, BARE_WINDOW)] for _ in range(7)]
    ours, bare = np.median(times, axis=0)
    yield ratio_row("Launch to a painted window", ours, bare, "a bare window", 2)
