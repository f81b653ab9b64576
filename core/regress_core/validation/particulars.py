"""What is shown of a model when it is set beside others."""

from dataclasses import dataclass
from typing import Any

from regress_core.base.task import Task
from regress_core.contract.model import Coefficient, Statistic
from regress_core.fitting.fit import Fit
from regress_core.fitting.report import by_term
from regress_core.fitting.reporting import report_on
from regress_core.project.analysis import Analysis

SHOWN_STATISTICS = ("r_squared_transformed", "aicc")


@dataclass(frozen=True, eq=False)
class Particulars:
    """A fit to the rows that all the compared models share. `errors` is their kind."""

    n_rows: int
    coefficients: dict[str, Coefficient]
    statistics: tuple[Statistic, ...]
    errors: str | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "n_rows_used": self.n_rows,
            "errors": self.errors,
            "coefficients": [vars(row) | {"term": name} for name, row in self.coefficients.items()],
            "statistics": {each.key: each.value for each in self.statistics},
        }


def particulars_of(fit: Fit, analysis: Analysis, task: Task) -> Particulars:
    report = report_on(fit, analysis, task)
    coefficients = by_term(report.summary.coefficients)
    for group in report.groups:
        coefficients |= {f"{group.label}: {term}": row for term, row in group.figures.items()}
    key, title = (
        ("r_squared_uncentred", "R², uncentred") if report.uncentred else ("r_squared", "R²")
    )
    own = Statistic(key, title, report.metrics.r_squared, "On the rows that were fitted.")
    others = {each.key: each for each in report.summary.statistics}
    statistics = (own, *(others[key] for key in SHOWN_STATISTICS if key in others))
    return Particulars(report.counts.used, coefficients, statistics, report.summary.errors)
