"""Nonlinear least squares on a typed formula."""

from collections.abc import Sequence
from typing import Any, Literal

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.curve import (
    DEFAULT_FORMULA,
    LAWS,
    CurveModel,
    Parameter,
    fit_curve,
    fit_curves,
    fit_shared,
)

DRAFT_EVALUATIONS = 20  # a curve that needs more after an automatic start seldom suits the data


class Params(rg.Params):
    formula: str = rg.param(
        DEFAULT_FORMULA,
        title="Formula",
        syntax="formula",
        description='Write it in x or in column names, with "quotes" round a name that has spaces. '
        "Any other name is a parameter to fit. It may use + - * / ^, pi, and functions such as "
        "exp, log (natural), log10, sqrt, abs, sin, atan, tanh, erf, min and max.",
    )
    parameters: tuple[Parameter, ...] = rg.param(
        (),
        title="Parameters",
        description="A start, bounds and a fixed switch for each parameter in the formula.",
    )
    intervals: Literal["profile", "linearised"] = rg.param(
        "profile",
        title="Intervals",
        description="A profile interval holds the values that fit nearly as well once the other "
        "parameters adjust, and may be lopsided or open. A linearised one is ± t standard errors.",
        advanced=True,
    )
    origin: Literal["auto", "zero"] = rg.param(
        "auto",
        title="Origin of x",
        description="Where x is far from zero, as years are, a law from the library measures it "
        "from near the data. The equation shows how.",
        labels={"auto": "Near the data", "zero": "Zero"},
        advanced=True,
    )
    errors: linear.ErrorChoice = linear.errors_param()
    max_evaluations: int = rg.param(
        1_000,
        ge=1,
        le=100_000,
        log=True,
        title="Evaluations",
        description="The most trial curves that a search may try before it gives up.",
        advanced=True,
    )


def fit(data: rg.Data, params: Params, task: rg.Task) -> CurveModel:
    return fit_curve(data, params.formula, params.parameters, task=task, **_options(params, task))


def fit_each(groups: Sequence[rg.Data], params: Params, task: rg.Task) -> list[CurveModel | None]:
    options = _options(params, task)
    return fit_curves(groups, params.formula, params.parameters, task=task, **options)


def _options(params: Params, task: rg.Task) -> dict[str, Any]:
    most = params.max_evaluations
    return {
        "evaluations": min(most, DRAFT_EVALUATIONS) if task.draft else most,
        "profile": params.intervals == "profile",
        "from_zero": params.origin == "zero",
        "errors": params.errors,
    }


def fit_groups(
    groups: Sequence[rg.Data],
    params: Params,
    starts: Sequence[CurveModel | None],
    also: Sequence[str],
    task: rg.Task,
) -> Sequence[CurveModel | None] | None:
    ticked = [row.name.strip() for row in params.parameters if row.shared]
    if not (ticked or also):
        return None
    profile = task.reported and params.intervals == "profile"
    return fit_shared(groups, [*ticked, *also], starts, task, profile=profile, errors=params.errors)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "curve",
            "Formula",
            Params,
            CurveModel,
            fit,
            description="Fit any formula that you type, or a law such as a decay or a peak.",
            accepts=rg.Accepts(weights=True, sigma_x=True),
            presets={name: law.as_preset() for name, law in LAWS.items()},
            suits=rg.Suits(max_predictors=1, min_numbers=1, targets=("amounts", "counts")),
            purpose="Curves",
            rank=55,
            fit_each=fit_each,
            fit_shared=fit_groups,
        )
    ]
