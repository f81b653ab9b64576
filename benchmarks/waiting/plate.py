"""96 dose-response curves in one table, with no starts, against lmfit from a guess."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import lmfit  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
import pandas as pd

import regress_core as rg
from benchmarks.harness import duration, median_seconds, verdict
from regress_core.base import Array

WELLS = 96
DOSES = np.repeat(np.append(0, np.geomspace(1e-9, 1e-5, 9)), 3)
LARGEST_RATIO, LEAST_GAIN = 2, 5
ONE_IN = 8  # of the wells get lmfit's `conf_interval`, which is slow


def logistic(x: Array, final: float, initial: float, ec50: float, hill: float) -> Array:
    return np.asarray(final + (initial - final) / (1 + (x / ec50) ** hill))


def responses() -> Array:
    """A row for each well."""
    rng = np.random.default_rng(0)
    shapes = zip(10 ** rng.uniform(-8, -6, WELLS), rng.uniform(0.8, 2, WELLS), strict=True)
    curves = np.array([logistic(DOSES, 10, 100, *shape) for shape in shapes])
    return np.asarray(curves + rng.normal(0, 4, curves.shape))


def regress_fit(plate: pd.DataFrame, intervals: str) -> object:
    law: dict[str, Any] = {"method": "curve", "preset": "Logistic (4PL)"}
    return rg.fit(plate, "y", "dose", group="well", params={"intervals": intervals}, **law).groups


def peer_fit(wells: Array, *, intervals: bool) -> None:
    model = lmfit.Model(logistic)
    with warnings.catch_warnings(action="ignore"):
        for y in wells:
            guess = model.make_params(final=y.min(), initial=y.max(), ec50=np.median(DOSES), hill=1)
            found = model.fit(y, guess, x=DOSES, nan_policy="propagate")
            if intervals:
                with suppress(ValueError, lmfit.MinimizerException):
                    found.conf_interval(sigmas=[0.95])


def rows() -> Iterator[list[str]]:
    wells = responses()
    labels = np.repeat([f"well {number + 1}" for number in range(WELLS)], len(DOSES))
    plate = pd.DataFrame({"well": labels, "dose": np.tile(DOSES, WELLS), "y": wells.ravel()})

    ours = median_seconds(partial(regress_fit, plate, "linearised"), 3)
    peer = median_seconds(partial(peer_fit, wells, intervals=False), 3)
    yield [
        f"{WELLS} dose-response curves with no starts, to their estimates",
        duration(ours),
        f"{duration(peer)} (lmfit, from a guess)",
        f"{ours / peer:.1f}×",
        f"within {LARGEST_RATIO}×",
        verdict(ours <= LARGEST_RATIO * peer),
    ]
    ours = median_seconds(partial(regress_fit, plate, "profile"), 3)
    peer = ONE_IN * median_seconds(partial(peer_fit, wells[::ONE_IN], intervals=True), 1)
    yield [
        "The same, with profile intervals",
        duration(ours),
        f"{duration(peer)} (`conf_interval`, scaled from {WELLS // ONE_IN} curves)",
        f"{peer / ours:.0f}× faster",
        f"{LEAST_GAIN}× faster",
        verdict(peer >= LEAST_GAIN * ours),
    ]
