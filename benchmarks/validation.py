"""Diagnostics, tuning and prediction at a million rows, each against one fit."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import TARGET_HEADER, duration, linear_frame, median_seconds, print_table
from regress_core.analysis.dataset import prepare
from regress_core.analysis.fit import Fit, fit_dataset
from regress_core.analysis.setup import Roles
from regress_core.evaluation.diagnostics import diagnose
from regress_core.evaluation.folds import Validation
from regress_core.evaluation.learning import learning_curve
from regress_core.plugin.registry import default_registry
from regress_core.prediction.predict import predict_table
from regress_core.tables.frames import table_from_frame

ROWS = 1_000_000
PREDICTORS = 10


def measure() -> Iterator[tuple[str, ...]]:
    table = table_from_frame(linear_frame(ROWS, PREDICTORS))
    dataset = prepare(table, Roles(target="y", features=table.names[:-1]))
    method = default_registry().method("multivariate")

    def fit() -> Fit:
        """With an empty cache, and as far as its training figures."""
        found = fit_dataset(replace(dataset, data=dataset.data.take(slice(None))), method, {})
        found.report()
        return found

    one_fit = median_seconds(fit)
    works = {
        "Diagnostics": diagnose,
        "Learning curve": lambda found: learning_curve(found, Validation()),
        "Prediction with intervals": lambda found: predict_table(found, table),
    }
    for name, work in works.items():
        fits = [fit() for _ in range(6)]
        seconds = median_seconds(lambda work=work, fits=fits: work(fits.pop()))
        ratio = seconds / one_fit
        yield (
            f"{name}, {ROWS:,} × {PREDICTORS}",
            duration(seconds),
            f"one fit, {duration(one_fit)}",
            f"{ratio:.2f}",
        )


def main() -> None:
    print_table(TARGET_HEADER[:4], measure())


if __name__ == "__main__":
    main()
