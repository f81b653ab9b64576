"""From an edit or a filter to the painted fit, in turns with a change of predictors."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from tests.driver import Driver

from benchmarks.window.clocks import Rows, ratio_row, seconds_until_painted
from benchmarks.window.setting import MILLION, linear_file, new_window
from regress_gui.session import role_edits, sheet_edits

PEER = "a change of predictors"


def seconds_to_refit(app: Driver, act: Callable[[], object]) -> float:
    """To the painted fit of all the rows. The document is then put back as it was."""
    start = app.document.project
    seconds = seconds_until_painted(app, act, lambda: app.live.fitted.stage != "preview")
    app.settle()
    app.document.edit("Start again", start)
    app.settle()
    return seconds


def rows(folder: Path) -> Rows:
    with new_window() as app:
        app.drop(linear_file(folder))
        yield from _edit_rows(app)


def _edit_rows(app: Driver) -> Rows:
    """On the table as it was read, and again after many other edits."""
    document, start = app.document, app.document.project
    name, rng = start.analysis.roles.features[0], np.random.default_rng(0)

    def type_in(n_cells: int) -> None:
        rows = rng.choice(MILLION - 1, n_cells, replace=False)
        sheet_edits.enter(document, "Edit", {0: (rows, [f"{rng.normal():.4f}"] * n_cells)})

    def timed(edits: dict[str, Callable[[], object]]) -> Rows:
        acts = [partial(role_edits.stop_using, document, name), *edits.values()]
        peer, *times = np.median([[seconds_to_refit(app, a) for a in acts] for _ in range(5)], 0)
        for work, ours in zip(edits, times, strict=True):
            yield ratio_row(f"{work} at 1M × 11, to the painted fit", ours, peer, PEER, 2)

    yield from timed(
        {
            "An edited cell": partial(type_in, 1),
            "An added row": partial(sheet_edits.add_row, document),
            "A deleted row": partial(sheet_edits.delete_rows, document, np.array([7])),
        }
    )
    for n_cells in (100_000, *[1] * 300):
        type_in(n_cells)
    app.settle()
    yield from timed({"A cell after 300 edits and a paste of 100,000": partial(type_in, 1)})


def filter_rows(folder: Path) -> Rows:
    """The filters keep about nine rows in ten."""
    with new_window() as app:
        app.drop(linear_file(folder))
        box = app.panels.columns.filter

        def type_filter(text: str) -> None:
            box.setText(text)
            box.editingFinished.emit()

        times = [
            [
                seconds_to_refit(app, partial(type_filter, f"{name} > -1.5 and x10 < 2")),
                seconds_to_refit(app, partial(role_edits.stop_using, app.document, name)),
            ]
            for name in app.document.analysis.roles.features[:5]
        ]
    ours, peer = np.median(times, axis=0)
    yield ratio_row("A filter at 1M × 11, to the painted fit", ours, peer, PEER, 2)
