"""Least squares, ridge and `glm` at a million rows: whole fits, slider steps and validation.

Slider figures are for the core alone; `benchmarks.window` times them through the worker.
"""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler

import regress_core as rg
from benchmarks.harness import (
    TARGET_HEADER,
    duration,
    linear_frame,
    median_seconds,
    print_table,
    verdict,
)
from regress_core.api.arguments import TableLike
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.host.registry import default_registry
from regress_core.project.validation import Validation
from regress_core.reading.frames import table_from_frame
from regress_core.validation.validate import cross_validate
from tests import fits as shortcuts

ROWS = 1_000_000
CURVE_POINTS = 400
EXACT_SECONDS = 0.5
REGISTRY = default_registry()

Row = Sequence[str]


def curved_frame() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.uniform(400, 700, ROWS)
    return pd.DataFrame({"x": x, "y": np.sin(x / 40) + 0.1 * rng.normal(size=ROWS)})


def dataset_of(frame: pd.DataFrame) -> Dataset:
    return shortcuts.dataset_of(
        table_from_frame(frame), target="y", features=tuple(frame.columns[:-1])
    )


def fit(dataset: Dataset, method: str, params: Mapping[str, Any], draft: bool = False) -> Fit:
    return fit_dataset(dataset, REGISTRY.method(method), params, rg.Task(draft=draft))


def whole_fit(frame: TableLike, method: str = "multivariate", **params: Any) -> object:
    """From the frame to coefficients, errors, tests and metrics, with nothing cached."""
    return rg.fit(frame, target="y", method=method, params=params).report.to_dict()


def checked_fit(frame: TableLike) -> object:
    """The same, and then the findings, which the peer has no counterpart to."""
    return rg.fit(frame, target="y", method="multivariate").to_dict()


def statsmodels_fit(frame: pd.DataFrame) -> object:
    """The same figures from the same frame."""
    result = sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit()
    return result.params, result.bse, result.pvalues, result.conf_int(), result.rsquared, result.aic


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def memory_row(what: str, data: TableLike, size: float) -> Row:
    extra = peak_bytes(partial(whole_fit, data))
    peer, ratio = f"{megabytes(size)} (the data)", f"{extra / size:.2f}×"
    return what, megabytes(extra), peer, ratio, "at most 1.5×", verdict(extra <= 1.5 * size)


def fits() -> Iterator[Row]:
    for width, target, peer_repeats in ((10, 8, 5), (50, 14, 1)):
        frame = linear_frame(ROWS, width)
        # The peer goes first. A virtual machine can take ten times as long over memory that it has
        # not used lately, and only the peer, which needs far more, gets over that in its warm-up.
        peer = median_seconds(partial(statsmodels_fit, frame), peer_repeats)
        ours = median_seconds(partial(whole_fit, frame))
        yield (
            f"Fit with inference, 1M × {width}",
            duration(ours),
            f"{duration(peer)} (statsmodels)",
            f"{peer / ours:.1f}× faster",
            f"{target}× faster",
            verdict(peer / ours >= target),
        )
        checked = median_seconds(partial(checked_fit, frame))
        ratio = f"{peer / checked:.1f}× faster"
        yield f"The same with findings, 1M × {width}", duration(checked), "", ratio, "", ""
        yield memory_row(f"Its extra memory, 1M × {width}", frame, frame.memory_usage().sum())


def statsmodels_glm(frame: pd.DataFrame, family: Any) -> object:
    result = sm.GLM(frame["y"], sm.add_constant(frame.drop(columns="y")), family).fit()
    return result.params, result.bse, result.pvalues, result.conf_int(), result.aic


def generalised() -> Iterator[Row]:
    frame, rng = linear_frame(ROWS, 10), np.random.default_rng(1)
    x = frame.drop(columns="y")
    mean = np.exp((x - x.mean()) / x.std() @ np.linspace(-0.5, 0.5, 10))
    for name, y, family in (
        ("Logistic", rng.binomial(1, mean / (1 + mean)), sm.families.Binomial()),
        ("Poisson", rng.poisson(mean), sm.families.Poisson()),
    ):
        frame = x.assign(y=y.astype(float))
        ours = median_seconds(partial(whole_fit, frame, "glm"), 3)
        peer = median_seconds(partial(statsmodels_glm, frame, family), 3)
        yield (
            f"{name} fit with inference, 1M × 10",
            duration(ours),
            f"{duration(peer)} (statsmodels)",
            f"{peer / ours:.1f}× faster",
            "5× faster",
            verdict(peer / ours >= 5),
        )


def gaps() -> Iterator[Row]:
    """A frame's columns are copied, out of the caller's reach. With no gaps, x is that copy."""
    frame = linear_frame(ROWS, 10)
    frame.iloc[::100, 0] = np.nan
    size = frame.memory_usage().sum()
    for what, data in (("a frame", frame), ("a table already read", rg.read(frame))):
        yield memory_row(f"Extra memory with 1% of rows missing, from {what}", data, size)


def scaling() -> Iterator[Row]:
    small, large = (partial(whole_fit, linear_frame(rows, 10)) for rows in (ROWS, 10 * ROWS))
    for what, measure, write in (
        ("Fit with inference", median_seconds, duration),
        ("Its extra memory", peak_bytes, megabytes),
    ):
        base, ours = measure(small), measure(large)
        yield (
            f"{what}, 10M × 10",
            write(ours),
            f"{write(base)} (1M × 10)",
            f"{ours / base:.1f}×",
            "about 10×",
            "",
        )


def step_seconds(
    frame: pd.DataFrame, method: str, steps: Sequence[Mapping[str, Any]], *, draft: bool
) -> float:
    """The median over all steps but the first. No step repeats, so none finds its own answer."""
    dataset, times = dataset_of(frame), []
    grid = np.linspace(dataset.data.x.min(axis=0), dataset.data.x.max(axis=0), CURVE_POINTS)
    for params in steps:
        start = time.perf_counter()
        fitted = fit(dataset, method, params, draft)
        shortcuts.report_of(fitted, quick=True)
        fitted.predict_coded(grid)
        fitted.intervals_coded(grid)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def sliders() -> Iterator[Row]:
    curved, wide = curved_frame(), linear_frame(ROWS, 10)
    degrees = [{"degree": degree} for degree in range(2, 16)]
    alphas = [{"degree": 8, "alpha": alpha} for alpha in np.geomspace(1e-6, 1e4, 15)]
    for what, frame, method, steps, degree, peer in (
        ("Degree step", curved, "basis", degrees, 8, LinearRegression()),
        ("α step", curved, "ridge", alphas, 8, Ridge()),
        ("Degree step, ridge with automatic α", curved, "ridge", degrees, 8, Ridge()),
        ("Degree step, 10 predictors", wide, "multivariate", degrees[:5], 1, LinearRegression()),
    ):
        ours = step_seconds(frame, method, steps, draft=True)
        pipeline = make_pipeline(StandardScaler(), PolynomialFeatures(degree), peer)
        refit = median_seconds(partial(pipeline.fit, frame.drop(columns="y"), frame["y"]), 3)
        yield (
            f"{what}, 1M rows",
            duration(ours),
            f"{duration(refit)} (scikit-learn, degree {degree})",
            f"{refit / ours:.0f}× faster",
            "10× faster",
            verdict(refit >= 10 * ours),
        )

    counts, widths = range(3, 31, 3), np.geomspace(0.2, 5, 10)
    pipeline = make_pipeline(SplineTransformer(16), LinearRegression())
    refit = median_seconds(partial(pipeline.fit, curved[["x"]], curved["y"]), 3)
    for what, steps in (
        ("Gaussian count 3 to 30", [{"basis": "gaussian", "count": n} for n in counts]),
        ("Sigmoid count 3 to 30", [{"basis": "sigmoid", "count": n} for n in counts]),
        ("Spline count 3 to 30", [{"basis": "spline", "count": n} for n in counts]),
        ("Gaussian width 0.2 to 5", [{"basis": "gaussian", "width": s} for s in widths]),
    ):
        ours = step_seconds(curved, "basis", steps, draft=False)
        yield (
            f"{what}, exact, 1M rows",
            duration(ours),
            f"{duration(refit)} (scikit-learn, 18 splines)",
            f"{refit / ours:.1f}× faster",
            duration(EXACT_SECONDS),
            verdict(ours <= EXACT_SECONDS),
        )

    thresholds = [{"tuning": tuning} for tuning in np.geomspace(1, 3, 6)]
    for what, frame in (("1M rows", curved), ("1M × 10", wide)):
        ours = step_seconds(frame, "robust", thresholds, draft=False)
        target = duration(EXACT_SECONDS), verdict(ours <= EXACT_SECONDS)
        yield f"Robust threshold 1 to 3, exact, {what}", duration(ours), "", "", *target


def validation() -> Iterator[Row]:
    curved, wide = curved_frame(), linear_frame(ROWS, 10)
    tenfold = Validation(scheme="k-fold", folds=10)
    for what, frame, method, params in (
        ("multivariate, 1M × 10", wide, "multivariate", {}),
        ("a straight line, 1M rows", curved, "linear", {}),
        ("a cubic, 1M rows", curved, "basis", {}),
        ("6 splines, 1M rows", curved, "basis", {"basis": "spline"}),
        ("ridge with automatic α, 1M × 10", wide, "ridge", {"degree": 1}),
    ):
        one = median_seconds(partial(whole_fit, frame, method, **params))
        times = []
        for _ in range(5):
            fitted = fit(dataset_of(frame), method, params)
            shortcuts.report_of(fitted)
            start = time.perf_counter()
            cross_validate(fitted, tenfold, rg.Task())
            times.append(time.perf_counter() - start)
        ours = statistics.median(times)
        yield (
            f"10-fold validation of {what}",
            duration(ours),
            f"{duration(one)} (one fit)",
            f"{ours / one:.1f}×",
            "at most 3×",
            verdict(ours <= 3 * one),
        )


def main() -> None:
    sections = (fits, generalised, gaps, scaling, sliders, validation)
    print_table(TARGET_HEADER, (row for section in sections for row in section()))


if __name__ == "__main__":
    main()
