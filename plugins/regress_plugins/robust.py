"""Regression that gives outliers less say."""

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.robust import LossName, RobustModel, fit_robust


class Params(linear.TermsParams):
    degree: int = linear.degree_param(1)
    loss: LossName = rg.param(
        "mm",
        title="Loss",
        labels={"mm": "MM-estimate", "huber": "Huber", "tukey": "Tukey's biweight"},
        description="MM ignores outliers, even those far out in x. Huber only limits their pull. "
        "Tukey ignores them, unless they have already dragged Huber's fit.",
    )
    tuning: float | None = rg.param(
        None,
        ge=0.1,
        le=1_000,
        slider=(0.5, 10),
        log=True,
        title="Threshold",
        description="How many robust standard deviations from the fit make a row an outlier. "
        "Auto is 1.345 for Huber and otherwise 4.685, which cost 5% in efficiency on clean data.",
    )
    intercept: bool = linear.intercept_param()
    errors: linear.ErrorChoice = linear.errors_param()


def fit(data: rg.Data, params: Params, task: rg.Task) -> RobustModel:
    basis = params.to_basis(intercept=params.intercept)
    return fit_robust(data, basis, params.loss, params.tuning, task, params.errors)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "robust",
            "Robust",
            Params,
            RobustModel,
            fit,
            description="Follows the bulk of the rows, and rings the outliers that it plays down.",
            accepts=rg.Accepts(weights=True),
            suits=rg.Suits(rows_per_predictor=4, targets=("amounts", "counts")),
            purpose="Models",
            rank=70,
            drafts=True,
        )
    ]
