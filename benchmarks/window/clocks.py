"""Timing the window as a user meets it: to the end of the paint."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from tests.driver import Driver, wait_for

from benchmarks.harness import (
    duration,
    verdict,
)

Rows = Iterator[Sequence[str]]


def seconds_until_painted(
    app: Driver, act: Callable[[], object], shown: Callable[[], bool]
) -> float:
    """From `act` until a result for which `shown` holds is on the screen."""
    loop, start = QEventLoop(), time.perf_counter()

    def check() -> None:
        if app.live.failure or (app.live.is_current and shown()):
            loop.quit()

    app.live.changed.connect(check)
    QTimer.singleShot(0, loop, act)
    loop.exec()
    app.live.changed.disconnect(check)
    assert not app.live.failure, app.live.failure
    QApplication.processEvents()  # lays out and paints all that has changed
    return time.perf_counter() - start


def first_fit_seconds(app: Driver, path: Path) -> float:
    """Until the points and a fit to all the rows are painted."""
    before = app.live.data_plot
    app.document.history.setClean()
    start = time.perf_counter()
    seconds_until_painted(
        app,
        partial(app.drop, path, wait=False),
        lambda: app.live.data_plot is not before and app.live.fitted.stage != "preview",
    )
    wait_for(lambda: not app.tabs.fit.canvas.busy)
    return time.perf_counter() - start


def ratio_row(work: str, ours: float, peer: float, peer_name: str, most: float) -> Sequence[str]:
    against = f"{duration(peer)}, {peer_name}", f"{ours / peer:.2f}"
    return work, duration(ours), *against, f"at most {most}", verdict(ours <= most * peer)
