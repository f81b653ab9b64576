"""Least squares with a penalty on the size of the coefficients."""

import regress_core as rg
from regress_core.solvers import linear


class Params(linear.BasisParams):
    alpha: float | None = rg.param(
        None,
        gt=0,
        slider=(1e-10, 1e6),
        log=True,
        title="Penalty α",
        description="How hard the coefficients are pulled towards zero. Auto picks the value "
        "that best predicts each row from the others.",
    )
    standardize: bool = rg.param(
        True,
        title="Standardise",
        description="Penalise standardised columns, so that the units and offset of a predictor "
        "make no difference. Off, the raw coefficients are penalised.",
        advanced=True,
    )
    penalize_intercept: bool = rg.param(
        False,
        title="Penalise intercept",
        description="Pull the intercept towards zero too, as the textbook formula does.",
        advanced=True,
    )

    def to_penalty(self) -> linear.Penalty:
        return linear.Penalty(self.standardize, self.penalize_intercept)


def fit(data: rg.Data, params: Params, task: rg.Task) -> linear.RidgeModel:
    return linear.fit_ridge(data, params.to_basis(), params.to_penalty(), params.alpha, task)


def predict_folds(data: rg.Data, params: Params, folds: rg.Array, task: rg.Task) -> rg.Array | None:
    basis, penalty = params.to_basis(), params.to_penalty()
    return linear.ridge_folds(data, basis, penalty, params.alpha, folds, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "ridge",
            "Ridge",
            Params,
            linear.RidgeModel,
            fit,
            description="Least squares with a penalty on large coefficients, which tames "
            "overfitting and collinear predictors.",
            accepts=rg.Accepts(weights=True),
            presets={"Textbook": {"standardize": False, "penalize_intercept": True}},
            rank=40,
            drafts=True,
            predict_folds=predict_folds,
        )
    ]
