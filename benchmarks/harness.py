"""Timing, data and tables shared by the benchmarks."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TARGET_HEADER = ("Work", "Regress", "Peer", "Ratio", "Target", "Result")


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of `work`, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def linear_frame(n_rows: int, n_predictors: int) -> pd.DataFrame:
    """Normal predictors x1, x2… and a noisy linear target y."""
    rng = np.random.default_rng(0)
    columns = {f"x{index + 1}": rng.normal(size=n_rows) for index in range(n_predictors)}
    target = sum(rng.normal() * column for column in columns.values()) + rng.normal(size=n_rows)
    return pd.DataFrame({**columns, "y": target})


@contextmanager
def scratch_home() -> Iterator[None]:
    """Keep a benchmark's windows away from the user's settings, plugins and recent files."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, REGRESS_HOME=home):
        yield


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()
