"""From a dropped file to its first painted fit."""

import statistics
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.harness import (
    duration,
    median_seconds,
    verdict,
)
from benchmarks.window.clocks import (
    Rows,
    first_fit_seconds,
    ratio_row,
)
from benchmarks.window.setting import linear_file, new_window


def memory_in_use() -> int:
    """Of the window and its workers, counting the pages that they share once."""
    sizes = [p.memory_full_info() for p in (psutil.Process(), *psutil.Process().children())]
    return sum(getattr(size, "pss", size.rss) for size in sizes)


def open_thrice(path: Path) -> tuple[float, int]:
    """The median seconds, and the bytes of memory that the first opening adds."""
    with new_window() as app:
        times, sizes = [], [memory_in_use()]
        for _ in range(3):
            times.append(first_fit_seconds(app, path))
            app.settle()
            sizes.append(memory_in_use())
    return statistics.median(times), sizes[1] - sizes[0]


def rows(folder: Path) -> Rows:
    ours, _ = open_thrice(path := linear_file(folder))
    bare = median_seconds(partial(pd.read_csv, path), repeats=3)
    work = "Opening 1M × 11, to the first painted fit"
    yield ratio_row(work, ours, bare, "`pandas.read_csv`", 4)


def tenfold_rows(folder: Path) -> Rows:
    small, large = (open_thrice(linear_file(folder, millions)) for millions in (1, 10))
    works = {"Opening 10M × 11": duration, "Memory added by 10M × 11": _gigabytes}
    for (work, write), one, ten in zip(works.items(), small, large, strict=True):
        against = f"{write(one)} at 1M", f"{ten / one:.1f}"
        yield work, write(ten), *against, "about 10", verdict(ten <= 12 * one)


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"
