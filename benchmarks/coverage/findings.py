"""How often a true model is called underfit or overfit, and how often a wrong one is found."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

import regress_core as rg
from benchmarks.coverage.setting import Setting

Columns: TypeAlias = dict[str, rg.Array]
Rng: TypeAlias = np.random.Generator

MOST_FALSE_ALARMS, FEWEST_FOUND = 0.1, 0.8
RUNS, QUICK_RUNS = 100, 15
QUICK = ("16 rows, 6 predictors", "10 even x", "36 months", "30 random x")


def _setting(
    name: str,
    draw: Callable[[Rng], Columns],
    fault: str | None = None,
    keywords: Mapping[str, Any] | None = None,
) -> Setting:
    """`fault` is the kind of finding that is due, or None if the model is the true one."""
    kinds, figure = ({fault}, "found") if fault else ({"underfit", "overfit"}, "false alarms")

    def trial(rng: Rng) -> dict[str, float]:
        cv = None if fault == "underfit" else "automatic"
        fit = rg.fit(draw(rng), "y", cv=cv, **(keywords or {}))
        return {figure: any(finding.kind in kinds for finding in fit.findings)}

    target = (FEWEST_FOUND, 1) if fault else (0, MOST_FALSE_ALARMS)
    quick = any(words in name for words in QUICK)
    return Setting(name, trial, {figure: target}, RUNS, QUICK_RUNS * quick)


def plane(n_rows: int, n_predictors: int, rng: Rng) -> Columns:
    x = rng.normal(size=(n_predictors, n_rows))
    return {f"x{i}": each for i, each in enumerate(x)} | {"y": x.sum(0) + rng.normal(size=n_rows)}


def line(n_rows: int, rng: Rng, *, even: bool = False, repeats: int = 1) -> Columns:
    x = np.linspace(0, 10, n_rows) if even else rng.uniform(0, 10, n_rows // repeats)
    x = np.repeat(x, repeats)
    return {"x": x, "y": x + rng.normal(size=n_rows)}


def fan(n_rows: int, rng: Rng) -> Columns:
    x = rng.lognormal(0, 0.8, n_rows)
    return {"x": x, "y": 3 * x + x * rng.normal(size=n_rows)}


def heavy_tails(n_rows: int, rng: Rng) -> Columns:
    x = rng.uniform(0, 10, n_rows)
    return {"x": x, "y": x + rng.standard_t(2, n_rows)}


def clustered(n_clusters: int, rng: Rng) -> Columns:
    site = np.repeat(np.arange(n_clusters), 8)
    x = rng.uniform(0, 10, n_clusters)[site] + rng.normal(0, 0.1, len(site))
    noise = rng.normal(size=n_clusters)[site] + rng.normal(0, 0.5, len(site))
    return {"x": x, "site": site, "y": x + noise}


def cubic(n_rows: int, rng: Rng) -> Columns:
    x = rng.uniform(-2, 2, n_rows)
    return {"x": x, "y": x**3 - 2 * x + rng.normal(0, 0.5, n_rows)}


def series(n_rows: int, days: int, rng: Rng, *, rho: float = 0, season: float = 0) -> Columns:
    day, noise = np.arange(n_rows) * days, rng.normal(size=n_rows)
    for row in range(1, n_rows):
        noise[row] += rho * noise[row - 1]
    y = 3 * day / day[-1] + season * np.sin(2 * np.pi * (day / 365.25 + rng.random())) + noise
    return {"date": np.datetime64("2015-01-01") + day.astype("m8[D]"), "y": y}


def saturation(x: rg.Array, rng: Rng) -> Columns:
    """Michaelis and Menten's curve, with scatter of 3% of its plateau."""
    return {"x": x, "y": 10 * x / (2 + x) + rng.normal(0, 0.3, len(x))}


def _degree(degree: int) -> dict[str, Any]:
    return {"method": "basis", "params": {"degree": degree}}


SETTINGS = (
    _setting("True plane, 16 rows, 6 predictors", partial(plane, 16, 6)),
    _setting("True plane, 40 rows, 3 predictors", partial(plane, 40, 3)),
    _setting("True plane, 200 rows, 10 predictors", partial(plane, 200, 10)),
    _setting("True line, 10 rows", partial(line, 10)),
    _setting("True line, 30 rows", partial(line, 30)),
    _setting("True line, 8 settings in triplicate", partial(line, 24, repeats=3)),
    _setting("True line, SD proportional to a skewed x, 20 rows", partial(fan, 20)),
    _setting("True line, SD proportional to a skewed x, 100 rows", partial(fan, 100)),
    _setting("True line, t₂ noise, 30 rows", partial(heavy_tails, 30)),
    _setting("True line, 20 clusters of 8", partial(clustered, 20), None, {"cluster": "site"}),
    _setting("True line, AR(0.7) noise, 40 dates", partial(series, 40, 30, rho=0.7)),
    _setting("True line, AR(0.7) noise, 120 dates", partial(series, 120, 30, rho=0.7)),
    _setting("True cubic, 16 rows", partial(cubic, 16), None, _degree(3)),
    _setting("True cubic, 60 rows", partial(cubic, 60), None, _degree(3)),
    _setting(
        "Line through saturation, 10 even x",
        partial(saturation, np.linspace(0.5, 12, 10)),
        "underfit",
    ),
    _setting(
        "Line through saturation, 10 doubling x",
        partial(saturation, 0.1 * 2.0 ** np.arange(10)),
        "underfit",
    ),
    _setting(
        "Line through saturation, 30 even x",
        partial(saturation, np.linspace(0.5, 12, 30)),
        "underfit",
    ),
    _setting(
        "Line through saturation, 16 doubling x",
        partial(saturation, np.geomspace(0.1, 50, 16)),
        "underfit",
    ),
    _setting(
        "Line through saturation, 16 even x",
        partial(saturation, np.linspace(0.5, 12, 16)),
        "underfit",
    ),
    _setting(
        "Line through a season of 1.5 SD, 36 months",
        partial(series, 36, 30, season=1.5),
        "underfit",
    ),
    _setting(
        "Line through a season of 1 SD, 156 weeks", partial(series, 156, 7, season=1), "underfit"
    ),
    _setting("Ninth degree on a line, 30 random x", partial(line, 30), "overfit", _degree(9)),
    _setting(
        "Ninth degree on a line, 30 even x", partial(line, 30, even=True), "overfit", _degree(9)
    ),
    _setting(
        "Ninth degree on a line, 15 even x", partial(line, 15, even=True), "overfit", _degree(9)
    ),
)
