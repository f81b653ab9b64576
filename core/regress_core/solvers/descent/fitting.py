"""Least squares by gradient descent, held against the closed form."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.formatting import count, format_number
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Statistic
from regress_core.contract.views import View
from regress_core.solvers.descent import optimizer
from regress_core.solvers.descent.bowl import Bowl
from regress_core.solvers.descent.model import DescentModel
from regress_core.solvers.descent.views import replay_divergence
from regress_core.solvers.linear import (
    Basis,
    ErrorChoice,
    LeastSquaresModel,
    factor_of,
    fit_least_squares,
)

RuleName: TypeAlias = Literal["auto", "fixed", "decaying", "golden", "quadratic"]

RULES = {
    "auto": ("line search", optimizer.shortened_search),
    "fixed": ("λ = {}", optimizer.fixed_step),
    "decaying": ("λ = {}/k", optimizer.decaying_step),
    "golden": ("golden section", optimizer.golden_section),
    "quadratic": ("quadratic interpolation", optimizer.quadratic_interpolation),
}
SCHEDULES = {"fixed": 0, "decaying": 1}  # the step of iteration k is λ / k to this power
AUTOMATIC_TOLERANCE = 1e-11  # of the gradient's length at the start
SAME_FIT = 1e-5  # of the target's standard deviation


def fit_by_descent(
    data: Data,
    task: Task,
    *,
    rule: RuleName,
    step: float | None,
    max_iterations: int,
    tolerance: float | None,
    standardize: bool,
    numerical_gradient: bool,
    errors: ErrorChoice = "classical",
) -> DescentModel:
    """Descend on E(w) = ½‖Φw − y‖² from w⁰ = 0.

    The rule "auto" takes a given `step` as fixed, and without one searches along the gradient.
    """
    closed, bowl = data.cached(_closed_form_and_bowl, standardize, task=task.part(0, 0.3))
    factor = factor_of(data, Basis(), task.quiet())
    start, limit = np.zeros(len(bowl.terms)), bowl.stable_limit()

    chosen, notes = {}, []
    if step is None:
        step = limit / 2
        if rule == "auto":
            notes.append("The line search finds a new step at each iteration.")
        else:
            chosen["step"] = step
    elif rule == "auto":
        rule = "fixed"
    elif rule in ("golden", "quadratic"):
        notes.append("A line search finds its own steps: λ is only the first that it tries.")
    unstable = rule == "fixed" and step >= limit
    if unstable and task.predictions_only:
        raise _divergence(step, limit)
    if unstable:  # and so run only to be drawn
        max_iterations, tolerance = min(max_iterations, optimizer.EVERY_ITERATION_UP_TO), 0
    if tolerance is None:
        steepest = float(np.hypot.reduce(bowl.gradient(start)))
        tolerance = chosen["tolerance"] = AUTOMATIC_TOLERANCE * steepest

    label, make_rule = RULES[rule]
    power = SCHEDULES.get(rule)
    leap = None if power is None else optimizer.leap_on_quadratic(bowl.r, lambda k: step / k**power)
    path = optimizer.descend(
        bowl.excess,
        optimizer.forward_difference(bowl.excess) if numerical_gradient else bowl.gradient,
        start,
        make_rule(step),
        tolerance=tolerance,
        max_iterations=max_iterations,
        task=task.part(0.3, 1),
        leap=leap,
        record=not task.predictions_only,
    )
    climbed = step >= limit and path.values[-1] > path.values[0]
    if unstable or climbed or path.outcome == "diverged":
        raise _divergence(step, limit, replay_divergence(bowl, path) if step >= limit else ())

    coefficients = bowl.coefficients(path.points[-1])
    gap = float(np.linalg.norm(factor.r @ (coefficients - closed.coefficients)))
    gap /= math.sqrt(factor.total_weight)
    arrived = gap <= SAME_FIT * (factor.spread or abs(factor.offset))
    warnings = list(closed.warnings)
    if not arrived or path.outcome == "out of iterations":
        warnings.append(_shortfall(path, gap, standardize))
    else:
        notes.append(f"Converged in {count(int(path.iterations[-1]), 'iteration')}.")
    model = DescentModel.of(
        factor,
        coefficients,
        uncertainty=closed.uncertainty if arrived else None,
        dropped=closed.dropped,
        converged=bool(arrived),
        bowl=bowl,
        path=path,
        closed_form=closed.coefficients,
        name=f"Gradient descent, {label.format(format_number(step, 3))}",
        warnings=tuple(warnings),
        notes=tuple(notes),
        chosen=chosen,
    ).with_errors(data, errors, task.quiet())
    if model.covariance and model.covariance.kind != "classical":  # F depends on the kind too
        closed = fit_least_squares(data, Basis(), task.quiet(), errors=errors)
    statistics = (*_statistics(path, limit), *(closed.statistics if arrived else ()))
    return model.model_copy(update={"statistics": statistics})


def _closed_form_and_bowl(
    data: Data, standardize: bool, task: Task
) -> tuple[LeastSquaresModel, Bowl]:
    closed = fit_least_squares(data, Basis(), task.part(0, 1, draft=True))
    factor = factor_of(data, Basis(), task.quiet())
    kept = [index for index in range(factor.design.width) if index not in closed.dropped]
    return closed, Bowl.of(factor, kept, standardize=standardize)


def _divergence(step: float, limit: float, views: Sequence[View] = ()) -> InputError:
    if step < limit:
        return InputError(
            "On these raw columns the gradient is too large to square. Standardise them.",
            parameter="standardize",
        )
    return InputError(
        f"The descent diverges with a step of {format_number(step)}. "
        f"Choose one below the stable limit of {format_number(limit)}, or a line search.",
        parameter="step",
        views=views,
    )


def _shortfall(path: optimizer.DescentPath, gap: float, standardized: bool) -> str:
    iterations = count(int(path.iterations[-1]), "iteration")
    what_happened, remedy = {
        "out of iterations": (f"in {iterations}", "Allow more iterations"),
        "converged": (f"although it met the tolerance after {iterations}", "Lower the tolerance"),
        "stalled": (f"and after {iterations} no step lowers the loss", "Try another step rule"),
    }[path.outcome]
    return (
        f"The descent did not converge {what_happened}. Its predictions differ from the closed "
        f"form's by {format_number(gap, 2)} (root mean square). "
        f"{remedy}{'' if standardized else ', or standardise the columns'}."
    )


def _statistics(path: optimizer.DescentPath, limit: float) -> list[Statistic]:
    return [
        Statistic(
            "iterations", "Iterations", int(path.iterations[-1]), "How many steps were taken."
        ),
        Statistic(
            "gradient_norm",
            "Gradient norm",
            float(path.gradient_norms[-1]),
            "How steep the loss still was where the descent stopped.",
        ),
        Statistic(
            "stable_limit",
            "Stable step limit",
            limit,
            "2/λ_max(ΦᵀΦ): a fixed step of this size or more diverges.",
        ),
    ]
