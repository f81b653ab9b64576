"""A straight line through one predictor."""

import regress_core as rg
from regress_core.solvers import linear


class Params(rg.Params):
    intercept: bool = linear.intercept_param()
    errors: linear.ErrorChoice = linear.errors_param()


def fit(data: rg.Data, params: Params, task: rg.Task) -> linear.LeastSquaresModel:
    name = "Straight line" if params.intercept else "Straight line through the origin"
    basis = linear.Basis(intercept=params.intercept)
    return linear.fit_least_squares(data, basis, task, name, params.errors)


def predict_folds(data: rg.Data, params: Params, folds: rg.Array, task: rg.Task) -> rg.Array | None:
    return linear.least_squares_folds(data, linear.Basis(intercept=params.intercept), folds, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "linear",
            "Straight line",
            Params,
            linear.LeastSquaresModel,
            fit,
            description="The least-squares line through one predictor.",
            accepts=rg.Accepts(weights=True, sigma_x=True, max_predictors=1),
            purpose="Curves",
            rank=10,
            drafts=True,
            predict_folds=predict_folds,
        )
    ]
