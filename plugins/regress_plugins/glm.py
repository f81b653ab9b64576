"""Logistic, Poisson, negative binomial and Gamma regression."""

import regress_core as rg
from regress_core.solvers import glm, linear


class _Family(rg.Params):
    family: glm.FamilyChoice = rg.param(
        "auto",
        title="Family",
        labels={
            "auto": "Automatic",
            "binomial": "Binomial (logistic)",
            "poisson": "Poisson",
            "negative-binomial": "Negative binomial",
            "gamma": "Gamma",
        },
        description="Binomial is for yes or no, or events out of trials. Poisson is for counts, "
        "negative binomial for counts that vary more, and Gamma for positive amounts.",
    )


class Params(linear.TermsParams, _Family):
    degree: int = linear.degree_param(1, slider_end=6)
    intercept: bool = linear.intercept_param()
    errors: linear.ErrorChoice = linear.errors_param()


def fit(data: rg.Data, params: Params, task: rg.Task) -> glm.GlmModel:
    basis = params.to_basis(intercept=params.intercept)
    return glm.fit_glm(data, basis, params.family, params.errors, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "glm",
            "Generalised linear",
            Params,
            glm.GlmModel,
            fit,
            description="Logistic, Poisson, negative binomial and Gamma regression: for yes or no, "
            "proportions, counts and positive amounts.",
            accepts=rg.Accepts(weights=True),
            roles=[glm.EXPOSURE, glm.TRIALS],
            suits=rg.Suits(rows_per_predictor=2, targets=("counts", "binary")),
            purpose="Models",
            rank=55,
        )
    ]
