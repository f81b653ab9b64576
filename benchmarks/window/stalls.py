"""The longest time for which the window does not answer, in each kind of heavy work."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from tests.driver import Driver, pause, wait_for

from benchmarks.harness import (
    duration,
    verdict,
)
from benchmarks.window.clocks import Rows
from benchmarks.window.setting import linear_file, new_window

STALL_SECONDS = 0.05


def longest_stall(work: Callable[[], object]) -> float:
    beats = [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    work()
    timer.stop()
    return float(np.diff([*beats, time.perf_counter()]).max())


def rows(folder: Path) -> Rows:
    with new_window() as app:
        yield stall_row(app, linear_file(folder), "1M", sweep=True)


def tenfold_rows(folder: Path) -> Rows:
    with new_window() as app:
        yield stall_row(app, linear_file(folder, 10), "10M", sweep=False)


def stall_row(app: Driver, path: Path, size: str, *, sweep: bool) -> Sequence[str]:
    table = app.panels.table

    def save() -> None:
        app.window.saver.save_to(path.with_suffix(".regress"))
        wait_for(app.document.history.isClean)

    def sort() -> None:
        table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
        wait_for(lambda: table.rows.order is not None)

    def scroll() -> None:
        bar = table.verticalScrollBar()
        for position in np.linspace(0, bar.maximum(), 50):
            bar.setValue(int(position))
            pause(3)

    stalls = {"load": longest_stall(partial(app.drop, path))}
    stalls["fit"] = longest_stall(partial(app.choose_method, "ridge"))
    if sweep:
        stalls["sweep"] = longest_stall(partial(sweep_alpha, app))
    stalls |= {work.__name__: longest_stall(work) for work in (save, sort, scroll)}
    detail = ", ".join(f"{name} {seconds * 1000:.0f}" for name, seconds in stalls.items())
    worst = max(stalls.values())
    work = f"Longest stall at {size} × 11 (ms: {detail})"
    return work, duration(worst), "", "", duration(STALL_SECONDS), verdict(worst <= STALL_SECONDS)


def sweep_alpha(app: Driver) -> None:
    app.panels.show_tab("tune")  # with no wait for its first sweep, of the degree
    app.pick(app.tabs.tune.vary, app.control("alpha").field.title)
    assert app.tabs.tune.answer.is_current
    app.show("Fit")
