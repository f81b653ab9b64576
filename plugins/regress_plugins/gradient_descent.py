"""Least squares by gradient descent, with a replay of how it got there."""

from typing import Literal

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.descent import DescentModel, RuleName, fit_by_descent


class Params(rg.Params):
    step_rule: RuleName = rg.param(
        "auto",
        title="Step rule",
        labels={
            "auto": "Automatic",
            "fixed": "Fixed λ",
            "decaying": "Decaying λ/k",
            "golden": "Golden section",
            "quadratic": "Quadratic interpolation",
        },
        description="How far each iteration goes. Automatic uses the step λ if you give one, "
        "and otherwise searches along the gradient.",
    )
    step: float | None = rg.param(
        None,
        gt=0,
        slider=(1e-7, 1),
        log=True,
        when={"step_rule": ["auto", "fixed", "decaying"]},
        title="Step λ",
        description="The multiple of the gradient taken at each iteration. Too small crawls, and "
        "too large diverges.",
    )
    max_iterations: int = rg.param(
        100_000,
        ge=1,
        le=10_000_000,
        slider=(1, 100_000),
        log=True,
        title="Iterations",
        description="The most steps to take before giving up.",
    )
    tolerance: float | None = rg.param(
        None,
        ge=0,
        slider=(1e-12, 1),
        log=True,
        title="Tolerance ε",
        description="Stop once the gradient is no longer than this. Auto waits until it is "
        "1e-11 of what it was at the start.",
    )
    standardize: bool = rg.param(
        True,
        title="Standardise",
        description="Descend on columns of mean 0 and variance 1, so that their units do not "
        "slow it down. Coefficients are still reported in your units.",
    )
    gradient: Literal["analytic", "numerical"] = rg.param(
        "analytic",
        title="Gradient",
        labels={"analytic": "Analytic", "numerical": "Forward difference"},
        description="Take the gradient from its formula, or by nudging each coefficient by 1e-6.",
        advanced=True,
    )
    errors: linear.ErrorChoice = linear.errors_param()


def fit(data: rg.Data, params: Params, task: rg.Task) -> DescentModel:
    return fit_by_descent(
        data,
        task,
        rule=params.step_rule,
        step=params.step,
        max_iterations=params.max_iterations,
        tolerance=params.tolerance,
        standardize=params.standardize,
        numerical_gradient=params.gradient == "numerical",
        errors=params.errors,
    )


TEXTBOOK = {
    "step_rule": "fixed",
    "step": 0.0007,
    "max_iterations": 200,
    "tolerance": 1e-6,
    "standardize": False,
    "gradient": "numerical",
}
RAW_LINE_SEARCH = TEXTBOOK | {"step_rule": "golden", "step": None, "gradient": "analytic"}


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        rg.Method(
            "gradient-descent",
            "Gradient descent",
            Params,
            DescentModel,
            fit,
            description="Least squares found step by step, with a replay of the way down.",
            accepts=rg.Accepts(weights=True),
            presets={"Textbook": TEXTBOOK, "Line search on raw columns": RAW_LINE_SEARCH},
            purpose="Models",
            rank=75,
            drafts=True,
        )
    ]
