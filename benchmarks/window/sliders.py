"""From a slider's step, through the worker, to the painted curve."""

import statistics
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QGraphicsView
from tests.driver import Driver

from benchmarks.harness import (
    duration,
    median_seconds,
    verdict,
)
from benchmarks.window.clocks import (
    Rows,
    first_fit_seconds,
    seconds_until_painted,
)
from benchmarks.window.setting import new_window, wave_file, wave_frame

STEP_SECONDS = 0.016
EXACT = {"draft", "final"}
DEGREE = 6  # the median of its drag
DRAGS = (
    ("Degree", "basis", "degree", [*range(3, 11), *range(9, -1, -1)] * 4),
    ("α", "ridge", "alpha", range(20, 200, 3)),
)


class PaintClock(QObject):
    """Notes when the fit plot was last painted."""

    def __init__(self, canvas: QGraphicsView) -> None:
        super().__init__(canvas)
        self.canvas, self.painted_at = canvas, 0.0
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Paint:
            return False
        self.canvas.paintEvent(event)
        self.painted_at = time.perf_counter()
        return True


def drag_seconds(app: Driver, name: str, positions: Sequence[int], stages: set[str]) -> list[float]:
    """The time of each step in one drag."""
    slider, clock, times = app.control(name).slider, PaintClock(app.tabs.fit.canvas), []
    slider.setSliderDown(True)
    for position in positions:
        start = time.perf_counter()
        seconds_until_painted(
            app, partial(slider.setValue, position), lambda: app.live.fitted.stage in stages
        )
        assert clock.painted_at > start
        times.append(clock.painted_at - start)
    slider.setSliderDown(False)
    clock.deleteLater()
    app.settle()
    return times


def drags(path: Path, size: str) -> Iterator[tuple[str, float]]:
    """Each drag's title and median step. Its slowest steps are those that lay out Result."""
    with new_window() as app:
        first_fit_seconds(app, path)
        for title, method, name, positions in DRAGS:
            app.choose_method(method)
            app.set("degree", DEGREE)
            median, slow = np.quantile(drag_seconds(app, name, positions, EXACT), [0.5, 0.9])
            tail = f"nine steps in ten: {duration(slow)}"
            yield f"{title} slider, {size} rows, to the painted curve ({tail})", median


def rows(folder: Path) -> Rows:
    from sklearn.linear_model import LinearRegression, Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    frame, peers = wave_frame(), ([LinearRegression()], [StandardScaler(), Ridge()])
    for (work, ours), peer in zip(list(drags(wave_file(folder), "1M")), peers, strict=True):
        pipeline = make_pipeline(PolynomialFeatures(DEGREE, include_bias=False), *peer)
        fit = partial(pipeline.fit, frame[["x"]].to_numpy(), frame["y"].to_numpy())
        refit = median_seconds(fit, repeats=3)
        yield (
            work,
            duration(ours),
            f"{duration(refit)}, scikit-learn's refit alone",
            f"{refit / ours:.1f} times faster",
            f"{duration(STEP_SECONDS)}; 10 times faster",
            f"{verdict(ours <= STEP_SECONDS)}; {verdict(refit >= 10 * ours)}",
        )


def tenfold_rows(folder: Path) -> Rows:
    for work, ours in drags(wave_file(folder, 10), "10M"):
        yield work, duration(ours), "", "", "none", ""


def width_rows(folder: Path) -> Rows:
    with new_window() as app:
        first_fit_seconds(app, wave_file(folder))
        app.choose_method("basis")
        app.pick(app.control("basis").choice, "Gaussian")
        for title, stages, positions, target in (
            ("preview", {"preview", *EXACT}, range(60, 140, 4), 0.05),
            ("exact result", {"final"}, range(62, 140, 12), 0.5),
        ):
            ours = statistics.median(drag_seconds(app, "width", positions, stages))
            work = f"Width slider, 1M rows, to the painted {title}"
            yield work, duration(ours), "", "", duration(target), verdict(ours <= target)
