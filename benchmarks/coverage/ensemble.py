"""Whether the kernel ensemble's 95% prediction intervals hold new rows."""

from functools import partial

import numpy as np
from numpy.random import Generator

import regress_core as rg
from benchmarks.coverage.setting import Setting
from regress_plugins import kernel_ensemble

NEW_ROWS = 200
SHAPES = (np.sin, lambda x: 0.3 * x, lambda x: np.exp(x / 4) / 4, lambda x: 3 * x / (1 + x))


def trial(
    rng: Generator,
    settings: int,
    predictors: int = 1,
    replicates: int = 1,
    shared: float = 0.0,
    uneven: bool = False,
    clustered: bool = False,
) -> dict[str, float | None]:
    """The first predictor acts through one of `SHAPES`, and the others do nothing.

    The rows of a setting have noise of size `shared` in common. If `clustered`, they differ in the
    first predictor. `top` is the highest fifth of the range, and `beyond` the intervals given up to
    40% of the range above it.
    """
    shape, noise = SHAPES[rng.integers(len(SHAPES))], rng.choice([0.05, 0.2, 0.4])

    def measure(x: rg.Array, setting: rg.Array) -> rg.Array:
        scatter = noise * (0.1 + 0.18 * x[:, 0] if uneven else 1)
        common = rng.normal(0, shared, len(x))[setting]
        return np.asarray(shape(x[:, 0]) + common + scatter * rng.normal(size=len(x)))

    setting = np.repeat(np.arange(settings), replicates)
    x = rng.uniform(0, 10, (settings, predictors))[setting]
    if clustered:
        x[:, 0] = rng.uniform(0, 10, len(x))
    data = rg.Data(x, measure(x, setting), roles={"cluster": setting} if clustered else None)
    model = kernel_ensemble.fit(data, kernel_ensemble.Params(), rg.Task(reported=True))

    def held(start: float, end: float) -> float:
        new = rng.uniform(x.min(axis=0), x.max(axis=0), (NEW_ROWS, predictors))
        new[:, 0] = x[:, 0].min() + np.ptp(x[:, 0]) * rng.uniform(start, end, NEW_ROWS)
        bounds = model.predict_intervals(new, 0.95, None).prediction
        assert bounds is not None
        y = measure(new, np.arange(NEW_ROWS))
        return float(np.mean(((bounds[0] <= y) & (y <= bounds[1]))[np.isfinite(bounds[0])]))

    return {"cover": held(0, 1), "top": held(0.8, 1), "beyond": held(1, 1.4)}


TARGETS = {"cover": (0.9, 1), "beyond": (0.8, 1)}

SETTINGS = [
    Setting(f"Ensemble: {words}", each, TARGETS, runs=60, quick_runs=quick)
    for words, each, quick in [
        ("20 rows", partial(trial, settings=20), 0),
        ("80 rows, 3 predictors", partial(trial, settings=80, predictors=3), 0),
        ("uneven scatter, 100 rows", partial(trial, settings=100, uneven=True), 8),
        (
            "uneven scatter, 3 predictors",
            partial(trial, settings=100, predictors=3, uneven=True),
            0,
        ),
        ("8 settings × 4 replicates", partial(trial, settings=8, replicates=4), 0),
        (
            "20 settings × 4 replicates that share noise",
            partial(trial, settings=20, replicates=4, shared=0.5),
            12,
        ),
        (
            "15 clusters of 4 rows",
            partial(trial, settings=15, predictors=2, replicates=4, shared=0.5, clustered=True),
            0,
        ),
    ]
]
