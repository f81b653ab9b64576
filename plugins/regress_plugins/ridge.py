"""Least squares with a penalty on the size of the coefficients."""

import regress_core as rg
from regress_core.solvers import linear


class Params(linear.TermsParams):
    degree: int | None = rg.param(  # type: ignore[assignment]  # `settled` fills it in
        None,
        ge=1,
        le=linear.basis.MAX_DEGREE,
        slider=(1, linear.basis.SLIDER_DEGREE),
        when={"basis": ["polynomial"]},
        title="Degree",
        description="The highest power of each predictor. Auto is 3 for one predictor, and 1 for "
        "several.",
    )
    alpha: float | None = rg.param(
        None,
        gt=0,
        slider=(1e-10, 1e6),
        log=True,
        flexibility="falls",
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
    errors: linear.ErrorChoice = linear.errors_param()

    def settled(self, data: rg.Data) -> "Params":
        """With a degree, if that was left automatic."""
        several = sum(bool(predictor.columns) for predictor in data.predictors) > 1
        return self.model_copy(update={"degree": self.degree or (1 if several else 3)})

    def to_penalty(self) -> linear.Penalty:
        return linear.Penalty(self.standardize, self.penalize_intercept)


def fit(data: rg.Data, params: Params, task: rg.Task) -> linear.RidgeModel:
    basis = params.settled(data).to_basis()
    model = linear.fit_ridge(data, basis, params.to_penalty(), params.alpha, task, params.errors)
    if params.degree is None and params.basis == "polynomial" and not basis.terms:
        return model.model_copy(update={"chosen": {**model.chosen, "degree": basis.degree}})
    return model


def predict_folds(data: rg.Data, params: Params, folds: rg.Array, task: rg.Task) -> rg.Array | None:
    basis, penalty = params.settled(data).to_basis(), params.to_penalty()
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
            accepts=rg.Accepts(weights=True, gaps=True),
            presets={"Textbook": {"standardize": False, "penalize_intercept": True}},
            version="2",
            purpose="Prediction",
            rank=40,
            drafts=True,
            predict_folds=predict_folds,
        )
    ]
