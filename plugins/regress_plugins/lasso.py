"""Least squares with a penalty that sets weak terms to zero."""

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.lasso import LassoModel, fit_lasso


class Params(linear.TermsParams):
    degree: int = linear.degree_param(1)
    alpha: float | None = rg.param(
        None,
        gt=0,
        le=1e150,
        slider=(1e-6, 1e4),
        log=True,
        flexibility="falls",
        title="Penalty α",
        description="How hard the standardised coefficients are pulled to zero, in the target's "
        "units. Auto picks the value that should predict new rows best.",
    )
    l1_ratio: float = rg.param(
        1.0,
        ge=0.01,
        le=1,
        title="Lasso share",
        description="The elastic-net mix. At 1, the lasso keeps one of several similar predictors. "
        "Lower values add a ridge penalty, which shares the weight among them.",
    )


def fit(data: rg.Data, params: Params, task: rg.Task) -> LassoModel:
    return fit_lasso(data, params.to_basis(), params.alpha, params.l1_ratio, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "lasso",
            "Lasso",
            Params,
            LassoModel,
            fit,
            description="Picks out the predictors that matter, by setting the others to zero.",
            accepts=rg.Accepts(weights=True, gaps=True),
            version="2",
            suits=rg.Suits(min_predictors=2),
            purpose="Prediction",
            rank=80,
            drafts=True,
        )
    ]
