"""Panning, zooming and picking among millions of points: `python -m benchmarks.panning`.

A frame is timed from the key press until the sharp picture is painted. The peer is pyqtgraph's own
scatter plot, on 1M points. A stall is the longest single turn of the event loop.
"""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import TARGET_HEADER, duration, median_seconds, print_table, verdict
from regress_core.contract.views import Axis, Band, Line, Plot, Points
from regress_gui.plots import PlotCanvas

SIZE = (900, 560)
FRAME_TARGETS = {1_000_000: 0.033, 10_000_000: 0.150}
STALL_TARGET = 0.050
CURVE_TARGET = 0.033
PANS = [Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Down] * 4
ZOOMS = ([Qt.Key.Key_Plus] * 4 + [Qt.Key.Key_Minus] * 4) * 2


class Stopwatch:
    def __init__(self, canvas: PlotCanvas) -> None:
        self.canvas = canvas
        self.longest_stall = 0.0

    def time(self, action: Callable[..., object], *arguments: object) -> float:
        """The seconds until the canvas has done, and painted, all that `action` set off."""
        start = time.perf_counter()
        self._turn(action, *arguments)
        while self.canvas.busy:
            self._turn(QApplication.processEvents)
        for _ in range(2):  # the scene asks for a repaint, then the view paints
            self._turn(QApplication.processEvents)
        return time.perf_counter() - start

    def _turn(self, action: Callable[..., object], *arguments: object) -> None:
        start = time.perf_counter()
        action(*arguments)
        self.longest_stall = max(self.longest_stall, time.perf_counter() - start)


def mapped_points(n_rows: int, folder: Path) -> Points:
    """Read-only memory maps, as the window gets them."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows)
    columns = {"x": x, "y": x + rng.standard_t(6, n_rows), "rows": np.arange(n_rows)}
    for name, values in columns.items():
        np.save(folder / name, values)
    return Points(**{name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in columns})


def with_curve(plot: Plot, slope: float) -> Plot:
    x = np.linspace(-5, 5, 400)
    y = slope * x + np.sin(x)
    bands = [Band(x, y - 3, y + 3, "prediction", faint=True), Band(x, y - 1, y + 1, "confidence")]
    return replace(plot, layers=[*bands, *plot.layers, Line(x, y, "fit")])


def peer_frame_seconds(points: Points) -> float:
    widget = pg.PlotWidget()
    widget.resize(*SIZE)
    widget.addItem(pg.ScatterPlotItem(points.x, points.y, size=3, pen=None))

    def pan() -> None:
        widget.getViewBox().translateBy(x=0.01)
        widget.grab()

    seconds = median_seconds(pan, repeats=1)
    widget.close()
    return seconds


def lasso_nearly_everything(canvas: PlotCanvas, watch: Stopwatch) -> None:
    surface, button = canvas.viewport(), Qt.MouseButton.LeftButton
    shift, (width, height) = Qt.KeyboardModifier.ShiftModifier, SIZE
    watch.time(QTest.mousePress, surface, button, shift, QPoint(100, 50))
    for corner in (QPoint(width - 50, 50), QPoint(width - 50, height - 70)):
        watch.time(QTest.mouseMove, surface, corner)
    watch.time(QTest.mouseMove, surface, QPoint(100, height - 70))
    watch.time(QTest.mouseRelease, surface, button, shift, QPoint(100, height - 70))


def measure(n_rows: int, folder: Path) -> Iterator[Sequence[str]]:
    points, name = mapped_points(n_rows, folder), f"{n_rows // 10**6}M points"
    plot = Plot(Axis("x"), Axis("y"), [points])
    peer = peer_frame_seconds(points) if n_rows == min(FRAME_TARGETS) else None
    canvas = PlotCanvas()
    canvas.rows_picked.connect(lambda rows, _: canvas.set_selection(rows))
    canvas.resize(*SIZE)
    canvas.show()
    QTest.qWaitForWindowExposed(canvas)
    watch = Stopwatch(canvas)
    watch.time(canvas.show_plot, with_curve(plot, 1))

    def row(work: str, seconds: float, target: float, peer: float | None = None) -> Sequence[str]:
        against = (duration(peer), f"{peer / seconds:.0f}× faster") if peer else ("–", "–")
        figures = (duration(seconds), *against, duration(target), verdict(seconds <= target))
        return (f"{work}, {name}", *figures)

    for work, keys in (("Pan", PANS), ("Zoom", ZOOMS)):
        frames = [watch.time(QTest.keyClick, canvas, key) for key in keys]
        yield row(work, statistics.median(frames), FRAME_TARGETS[n_rows], peer)
    steps = [watch.time(canvas.show_plot, with_curve(plot, s)) for s in np.linspace(0, 2, 30)]
    yield row("Redraw the curve and bands", statistics.median(steps), CURVE_TARGET)
    for across in range(100, SIZE[0], 50):
        watch.time(QTest.mouseMove, canvas.windowHandle(), QPoint(across, SIZE[1] // 2))
    lasso_nearly_everything(canvas, watch)
    watch.time(QTest.keyClick, canvas, Qt.Key.Key_Left)
    yield row(
        "Longest stall in showing, panning, hover and lasso", watch.longest_stall, STALL_TARGET
    )
    canvas.show_plot(None)
    canvas.close()


def rows() -> Iterator[Sequence[str]]:
    for n_rows in FRAME_TARGETS:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield from measure(n_rows, Path(folder))


def main() -> None:
    application = QApplication.instance() or QApplication([])
    print_table(TARGET_HEADER, rows())
    application.processEvents()


if __name__ == "__main__":
    main()
