"""The kernel ensemble beside six baselines on the eight sets of its paper, and on many rows.

python -m benchmarks.ensemble                  the paper's experiment
python -m benchmarks.ensemble --speed          fit time against SVR's grid search, and scaling
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

import regress_core as rg
from benchmarks.harness import REFERENCE_DATA, TARGET_HEADER, duration, print_table, verdict
from benchmarks.safer import predict_safer
from regress_plugins.kernel_ensemble import Params, fit

PAPER_SETS = ("triazines", "mpg", "forest", "mg", "redwine", "space", "abalone", "whitewine")
SETS = (*PAPER_SETS, "redwine-distinct", "whitewine-distinct")
TIMED_SETS = ("space", "abalone", "whitewine")
STRATEGIES = ("stacked", "joint")
BASELINES = ("svr", "kernel-ridge", "random-forest", "adaboost", "xgboost", "safer")
SCALING_ROWS = (10_000, 30_000, 100_000)

Scores = dict[str, float]
Results = dict[str, dict[str, pd.DataFrame]]  # set -> model -> one row of scores for each split


def load(name: str) -> rg.Data:
    """One set, with its categories coded as Regress codes them."""
    frame = pd.read_csv(REFERENCE_DATA / "uci" / f"{name.removesuffix('-distinct')}.csv")
    if name.endswith("-distinct"):
        frame = frame.drop_duplicates()
    target = frame.pop(frame.columns[-1])
    coded = pd.get_dummies(frame, prefix_sep="=", drop_first=True, dtype=float)
    return rg.Data(
        coded,
        np.log1p(target) if name == "forest" else target,
        names=list(coded),
        categories=[column.split("=")[0] if "=" in column else None for column in coded],
    )


def one_hot(data: rg.Data) -> rg.Array:
    """`data.x` with a column for the first level of each category too."""
    categories = np.array(data.categories)
    first_levels = [
        1 - data.x[:, categories == category].sum(axis=1)
        for category in dict.fromkeys(filter(None, data.categories))
    ]
    return np.column_stack([data.x, *first_levels])


def baseline(name: str, n_features: int) -> object:
    def search(estimator: object, **grid: Sequence[float]) -> GridSearchCV:
        return GridSearchCV(estimator, grid, cv=3, scoring="neg_mean_squared_error")

    gamma = [factor / n_features for factor in (0.25, 1, 4)]
    boosted = XGBRegressor(learning_rate=0.05, subsample=0.8, random_state=0)
    return {
        "svr": search(SVR(), C=[1, 4, 16], gamma=gamma),
        "kernel-ridge": search(KernelRidge(kernel="rbf"), alpha=[0.01, 0.1, 1, 10], gamma=gamma),
        "random-forest": RandomForestRegressor(200, max_features=1 / 3, random_state=0),
        "adaboost": AdaBoostRegressor(random_state=0),
        "xgboost": search(boosted, max_depth=[3, 6], n_estimators=[100, 300]),
    }[name]


def timed(work: Callable[[], object]) -> tuple[object, Scores]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def score(model: str, train: rg.Data, test: rg.Data) -> Scores:
    """Errors on `test`, in the target's units, and the time that fitting `train` took."""
    if model in STRATEGIES:
        fitted, scores = timed(lambda: fit(train, Params(strategy=model), rg.Task(reported=True)))
        predicted = fitted.predict(test.x)
        lower, upper = fitted.predict_intervals(test.x, 0.95, None).prediction
        given = np.isfinite(lower)
        scores["coverage"] = float(np.mean(((lower <= test.y) & (test.y <= upper))[given]))
        scores["withheld"] = float(np.mean(~given))
    else:
        scaler = StandardScaler()
        x = scaler.fit_transform(one_hot(train))
        mean, spread = train.y.mean(), train.y.std()
        y, new = (train.y - mean) / spread, scaler.transform(one_hot(test))
        if model == "safer":  # which fits and predicts in one step
            standard, scores = timed(lambda: predict_safer(x, y, new))
        else:
            fitted, scores = timed(lambda: baseline(model, x.shape[1]).fit(x, y))
            standard = fitted.predict(new)
        predicted = mean + spread * standard
    errors = predicted - test.y
    return {**scores, "mse": float(np.mean(errors**2)), "mae": float(np.mean(np.abs(errors)))}


def run(name: str, model: str, splits: int, seed: int, keep: Path | None) -> pd.DataFrame:
    data, rows = load(name), []
    shuffle = ShuffleSplit(splits, test_size=0.3, random_state=seed)
    for index, (train, test) in enumerate(shuffle.split(data.x)):
        kept = keep and keep / f"{name}.{model}.{seed}.{index}.json"
        if kept and kept.exists():
            rows.append(json.loads(kept.read_text(encoding="utf-8")))
            continue
        rows.append(score(model, data.take(train), data.take(test)))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(rows[-1]), encoding="utf-8")
    return pd.DataFrame(rows)


def print_errors(results: Results, models: Sequence[str], measure: str) -> None:
    def row(name: str) -> list[str]:
        errors = pd.DataFrame({model: results[name][model][measure] for model in models})
        means, deviations = errors.mean(), errors.std(ddof=0)
        decimals = 3 - int(np.floor(np.log10(means.min())))
        cells = {m: f"{means[m]:.{decimals}f} ± {deviations[m]:.{decimals}f}" for m in models}
        return [name, *(f"**{cells[m]}**" if m == means.idxmin() else cells[m] for m in models)]

    print(f"Test {measure.upper()}, mean ± standard deviation over the splits\n")
    print_table(("Set", *models), map(row, results))


def print_means(
    title: str, results: Results, models: Sequence[str], key: str, write: Callable[[float], str]
) -> None:
    print(f"{title}\n")
    rows = ([name, *(write(results[name][m][key].mean()) for m in models)] for name in results)
    print_table(("Set", *models), rows)


def print_ratios(results: Results, baselines: Sequence[str]) -> None:
    """The default's MSE over that of whichever baseline is best on each set."""
    rows, ratios = [], {}
    for name, found in results.items():
        means = pd.Series({model: found[model]["mse"].mean() for model in baselines})
        ratios[name] = found["stacked"]["mse"].mean() / means.min()
        rows.append([name, means.idxmin(), f"{ratios[name]:.3f}", "", ""])
    if set(PAPER_SETS) <= set(ratios) and set(baselines) == set(BASELINES):
        mean = np.exp(np.mean(np.log([ratios[name] for name in PAPER_SETS])))
        rows.append(
            ["Geometric mean of eight", "", f"{mean:.3f}", "≤ 0.975", verdict(mean <= 0.975)]
        )
    print_table(("Set", "Best baseline", "Stacked MSE ÷ its MSE", "Target", "Result"), rows)


def paper_rows(results: Results) -> Iterator[list[str]]:
    """The three figures that the paper reports, under a protocol that it does not state."""

    def ours(name: str, measure: str) -> rg.Array:
        return np.array([results[name][model][measure].mean() for model in STRATEGIES])

    lead = results["space"]["svr"]["mse"].mean() - ours("space", "mse")
    for title, paper, figures in (
        ("Abalone, MAE", 1.5124, ours("abalone", "mae")),
        ("Mg, MAE", 0.0857, ours("mg", "mae")),
        ("Space, SVR's MSE minus ours", 0.0021, lead),
    ):
        yield [title, *(f"{figure:.4f}" for figure in (paper, *figures))]


def experiment(options: argparse.Namespace) -> None:
    models, splits = options.models, options.splits or 10
    results = {
        name: {model: run(name, model, splits, options.seed, options.keep) for model in models}
        for name in options.sets
    }
    print_errors(results, models, "mse")
    print_errors(results, models, "mae")
    print_means("Fit time, tuning included", results, models, "seconds", duration)
    if strategies := [model for model in models if model in STRATEGIES]:
        title = "Test rows inside the 95% prediction interval"
        print_means(title, results, strategies, "coverage", "{:.1%}".format)
        print_means("Test rows with no interval", results, strategies, "withheld", "{:.1%}".format)
    if "stacked" in models and (baselines := [model for model in models if model in BASELINES]):
        print_ratios(results, baselines)
    if {"abalone", "mg", "space"} <= set(results) and {*STRATEGIES, "svr"} <= set(models):
        print_table(("Figure", "Paper", *STRATEGIES), paper_rows(results))


def target_row(
    work: str, ours: float, peer: float, limit: float, write: Callable[[float], str] = duration
) -> list[str]:
    ratio = ours / peer
    return [work, write(ours), write(peer), f"{ratio:.2f}", f"≤ {limit:g}", verdict(ratio <= limit)]


def speed_rows(options: argparse.Namespace) -> Iterator[list[str]]:
    for name in TIMED_SETS:
        ours, svr = (
            run(name, model, options.splits or 3, options.seed, None)[options.clock].median()
            for model in ("stacked", "svr")
        )
        yield target_row(f"Fit {name}, against SVR's grid search", ours, svr, 1)

    test = rg.Data(*make_friedman1(20_000, noise=1, random_state=options.seed + 1))
    fewest, most = SCALING_ROWS[0], SCALING_ROWS[-1]
    full = rg.Data(*make_friedman1(most, noise=1, random_state=options.seed))
    scores = {rows: score("stacked", full.take(slice(rows)), test) for rows in SCALING_ROWS}
    times = {rows: found[options.clock] for rows, found in scores.items()}
    for rows in SCALING_ROWS[1:]:
        work = f"Fit Friedman #1, {rows:,} rows, against {fewest:,} rows"
        yield target_row(work, times[rows], times[fewest], 1.2 * rows / fewest)
    yield target_row(f"Fit Friedman #1, {most:,} rows, against a minute", times[most], 60, 1)
    work = "Test MSE there, against XGBoost's (the noise alone is 1)"
    boosted = score("xgboost", full, test)
    yield target_row(work, scores[most]["mse"], boosted["mse"], 1, "{:.3f}".format)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    models = (*STRATEGIES, *BASELINES)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--models", nargs="+", choices=models, default=models)
    parser.add_argument("--splits", type=int, help="how many splits: 10, or 3 with --speed")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the splits")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse scores")
    parser.add_argument("--speed", action="store_true", help="check the speed targets instead")
    parser.add_argument("--clock", choices=("seconds", "cpu"), default="seconds")
    options = parser.parse_args()
    if options.speed:
        print_table(TARGET_HEADER, speed_rows(options))
    else:
        experiment(options)


if __name__ == "__main__":
    main()
