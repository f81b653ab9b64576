"""The kernel ensemble, and `regress compare`, on the 392 cars of mpg.csv."""

import statistics
import time
from collections.abc import Callable, Iterator

from benchmarks.harness import REFERENCE_DATA, duration, verdict
from benchmarks.release import run_python

CARS = REFERENCE_DATA / "uci" / "mpg.csv"
REPEATS = 3
FIT_AND_VALIDATE = """
import sys, time
import regress_core as rg
rg.fit(sys.argv[1], method="ridge").to_dict()
start = time.perf_counter()
assert rg.fit(sys.argv[1], method="kernel-ensemble", cv=10).to_dict()["validation"]
print(time.perf_counter() - start)
"""


def time_ensemble(released: bool) -> float:
    return float(run_python("-c", FIT_AND_VALIDATE, CARS, released=released))


def time_compare(released: bool) -> float:
    start = time.perf_counter()
    run_python("-m", "regress_core.cli", "compare", CARS, released=released)
    return time.perf_counter() - start


def against_release(work: str, measure: Callable[[bool], float], target: float) -> list[str]:
    """The two take turns, so that a busy spell slows both."""
    turns = [(measure(False), measure(True)) for _ in range(REPEATS)]
    ours, old = map(statistics.median, zip(*turns, strict=True))
    times = [duration(ours), f"0.1.0: {duration(old)}"]
    return [
        work,
        *times,
        f"{old / ours:.1f}× faster",
        f"{target:g}×",
        verdict(old / ours >= target),
    ]


def rows() -> Iterator[list[str]]:
    yield against_release("`regress compare` on mpg.csv, start-up included", time_compare, 2.5)
    yield against_release("The ensemble's fit and 10 folds there", time_ensemble, 3)
