"""Least squares on any number of predictors."""

import regress_core as rg
from regress_core.solvers import linear


class Params(linear.TermsParams):
    degree: int = linear.degree_param(1, slider_end=6)
    interactions: bool = rg.param(
        False,
        flexibility="rises",
        title="Interactions",
        description="Add the product of each pair of predictors, so that the effect of one "
        "can depend on another.",
    )
    intercept: bool = linear.intercept_param()
    errors: linear.ErrorChoice = linear.errors_param()


def basis_of(params: Params) -> linear.Basis:
    return params.to_basis(intercept=params.intercept, interactions=params.interactions)


def fit(data: rg.Data, params: Params, task: rg.Task) -> linear.LeastSquaresModel:
    return linear.fit_least_squares(data, basis_of(params), task, errors=params.errors)


def predict_folds(data: rg.Data, params: Params, folds: rg.Array, task: rg.Task) -> rg.Array | None:
    return linear.least_squares_folds(data, basis_of(params), folds, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "multivariate",
            "Multivariate",
            Params,
            linear.LeastSquaresModel,
            fit,
            description="Least squares on several predictors, numeric or categorical, "
            "with optional powers and interactions.",
            accepts=rg.Accepts(weights=True),
            suits=rg.Suits(min_predictors=2, rows_per_predictor=2),
            purpose="Models",
            rank=50,
            drafts=True,
            predict_folds=predict_folds,
        )
    ]
