"""One analysis on 200 files: `rg.apply` against a plain loop of `rg.fit`."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import regress_core as rg
from benchmarks.harness import duration, print_table, scratch_home
from regress_core.base.cores import count_cores

N_FILES = 200
SHARED = {"target": "y", "features": "t", "compute": {"t": "seconds / 60"}, "where": "t > 0.1"}
CASES = {
    "A line, 100 rows": (100, {}),
    "A decay, 2,000 rows": (2_000, {"method": "curve", "params": {"formula": "a*exp(-k*x) + c"}}),
}


def rows(folder: Path) -> Iterator[Sequence[str]]:
    rng = np.random.default_rng(0)
    files = [folder / f"{number}.csv" for number in range(N_FILES)]
    for title, (n_rows, choices) in CASES.items():
        seconds = np.linspace(0, 300, n_rows)
        for file in files:
            y = 5 * np.exp(-seconds / rng.uniform(40, 90)) + rng.normal(1, 0.1, n_rows)
            pd.DataFrame({"seconds": seconds, "y": y}).to_csv(file, index=False)
        first = rg.fit(files[0], **SHARED, **choices)
        first.to_dict()

        start = time.perf_counter()
        looped = [rg.fit(file, **SHARED, **choices).to_dict() for file in files]
        middle = time.perf_counter()
        batch = rg.apply(first, files)
        ours, loop = time.perf_counter() - middle, middle - start
        np.testing.assert_allclose(
            [row["rmse"] for row in batch.rows], [fit["metrics"]["rmse"] for fit in looped]
        )
        yield title, duration(ours), duration(loop), f"{ours / loop:.2f}"


def main() -> None:
    header = (f"{N_FILES} files, {count_cores()} cores", "`rg.apply`", "A loop", "Ratio")
    with scratch_home(), tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder)))


if __name__ == "__main__":
    main()
