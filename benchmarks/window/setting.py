"""The files that the window opens, and a new window for each part."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from tests.driver import Driver

from benchmarks.harness import linear_frame

MILLION = 1_000_000


@contextmanager
def new_window() -> Iterator[Driver]:
    app = Driver()
    try:
        app.settle()
        yield app
    finally:
        app.close()


def wave_frame() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.uniform(size=MILLION)
    y = x + 0.3 * np.sin(2 * np.pi * x) + rng.normal(scale=0.1, size=MILLION)
    return pd.DataFrame({"x": x, "y": y})


def wave_file(folder: Path, millions: int = 1) -> Path:
    return _file(folder, "wave", wave_frame, millions)


def linear_file(folder: Path, millions: int = 1) -> Path:
    return _file(folder, "linear", lambda: linear_frame(MILLION, 10), millions)


def _file(folder: Path, name: str, make: Callable[[], pd.DataFrame], millions: int) -> Path:
    """A larger file repeats the first million rows."""
    path = folder / f"{name}-{millions}M.csv"
    if path.exists():
        return path
    if millions == 1:
        path.write_bytes(make().to_csv(index=False, float_format="%.6f").encode())
    else:
        heading, _, body = _file(folder, name, make, 1).read_bytes().partition(b"\n")
        path.write_bytes(heading + b"\n" + body * millions)
    return path
