"""A curve made of polynomials, bells, steps or splines."""

import regress_core as rg
from regress_core.solvers import linear


class Params(linear.BasisParams):
    intercept: bool = linear.intercept_param()
    errors: linear.ErrorChoice = linear.errors_param()


def fit(data: rg.Data, params: Params, task: rg.Task) -> linear.LeastSquaresModel:
    basis = params.to_basis(intercept=params.intercept)
    return linear.fit_least_squares(data, basis, task, errors=params.errors)


def predict_folds(data: rg.Data, params: Params, folds: rg.Array, task: rg.Task) -> rg.Array | None:
    basis = params.to_basis(intercept=params.intercept)
    return linear.least_squares_folds(data, basis, folds, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "basis",
            "Polynomial / basis",
            Params,
            linear.LeastSquaresModel,
            fit,
            description="A least-squares curve: a polynomial, or a sum of Gaussians, sigmoids "
            "or cubic splines.",
            accepts=rg.Accepts(weights=True, sigma_x=True),
            suits=rg.Suits(
                max_predictors=10,
                min_numbers=1,
                rows_per_predictor=8,
                targets=("amounts", "counts"),
            ),
            purpose="Curves",
            rank=30,
            drafts=True,
            predict_folds=predict_folds,
        )
    ]
