"""Gradient descent at a million rows: python -m benchmarks.descent"""

from collections.abc import Iterator, Sequence

import numpy as np

import regress_core as rg
from benchmarks.harness import (
    TARGET_HEADER,
    duration,
    linear_frame,
    median_seconds,
    print_table,
    verdict,
)
from regress_plugins.gradient_descent import Params, fit

ITERATIONS = 5_000
STEP = 1e-10  # so short that every iteration is taken
TIMING_NOISE = 0.001  # of one pass over the rows


def _data(n_rows: int) -> rg.Data:
    table = np.asfortranarray(linear_frame(n_rows, 10))
    return rg.Data(table[:, :-1], table[:, -1])


def _iteration_seconds(data: rg.Data) -> float:
    params = Params(step=STEP, max_iterations=ITERATIONS, tolerance=0)
    return median_seconds(lambda: fit(data, params, rg.Task())) / ITERATIONS


def _rows() -> Iterator[Sequence[str]]:
    long = _data(1_000_000)
    ours, short = _iteration_seconds(long), _iteration_seconds(_data(1_000))
    w = np.zeros(10)
    over_rows = median_seconds(lambda: (long.x @ w - long.y) @ long.x)
    yield (
        "One iteration at 1M × 10, after the first pass",
        duration(ours),
        f"{duration(short)} (the same at 1,000 rows)",
        f"{ours / short:.2f}",
        "no cost per row",
        verdict(ours - short < TIMING_NOISE * over_rows),
    )

    refit = median_seconds(lambda: fit(long, Params(), rg.Task(draft=True)))
    yield (
        "A whole descent at 1M × 10, after the first pass",
        duration(refit),
        f"{duration(over_rows)} (one gradient over the rows, in numpy)",
        f"{refit / over_rows:.2f}",
        "",
        "",
    )


def main() -> None:
    print_table(TARGET_HEADER, _rows())


if __name__ == "__main__":
    main()
