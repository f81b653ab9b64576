"""Sweeps with the default folds, of every parameter that the Tune tab offers."""

import time
from collections.abc import Iterator

import pandas as pd

import regress_core as rg
from benchmarks.harness import REFERENCE_DATA, duration, verdict
from regress_core.fitting.fit import Fit
from regress_core.project.validation import Validation
from regress_core.validation.sweep import sweep
from regress_core.validation.sweep_values import sweepable

METHODS = ("lasso", "curve", "robust", "gradient-descent")
LONGEST_SECONDS = 1.0


def sweep_seconds(fit: Fit, name: str) -> float:
    """The best of three or, where it is slow, one run. Each has folds and caches of its own."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2 * LONGEST_SECONDS:
        start = time.perf_counter()
        sweep(fit, name, Validation())
        times.append(time.perf_counter() - start)
    return min(times)


def rows() -> Iterator[list[str]]:
    cars = pd.read_csv(REFERENCE_DATA / "uci" / "mpg.csv").dropna()
    for method in METHODS:
        one, seven = (rg.fit(cars, "mpg", x, method=method).fit for x in ("horsepower", None))
        for grid in sweepable(one.method.params.model_json_schema(), one.param_values):
            times = [sweep_seconds(fit, grid.name) for fit in (one, seven)]
            yield [
                f"Tune {one.method.title}, {grid.title}, {len(cars)} rows × 1 and × 7",
                " and ".join(map(duration, times)),
                "",
                "",
                duration(LONGEST_SECONDS),
                verdict(max(times) < LONGEST_SECONDS),
            ]
