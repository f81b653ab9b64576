"""Fitting a formula, to one table or to many small groups side by side."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.role import SIGMA_X
from regress_core.solvers.curve.batch import settle
from regress_core.solvers.curve.canonical import shorten
from regress_core.solvers.curve.formula import Formula
from regress_core.solvers.curve.laws import law_of
from regress_core.solvers.curve.model import CurveModel, Parameter, statistics_of
from regress_core.solvers.curve.posing import (
    PosedCurve,
    given_starts,
    heartbeat_of,
    limits_of,
    pose,
    refusal,
    with_starts,
)
from regress_core.solvers.curve.problem import CurveProblem, linearize
from regress_core.solvers.curve.remarks import remark_on_solution, say_where_undefined
from regress_core.solvers.curve.runaway import rein_in
from regress_core.solvers.curve.search import SAMPLE_ROWS, CurveSolution, polish, solve
from regress_core.solvers.curve.starts import REFINING_ROWS, find_starts, guess_starts
from regress_core.solvers.errors import ErrorChoice
from regress_core.solvers.errors.known import effective_weights, minimize_effective_variance

ROWS_AT_A_TIME = 20_000  # of all the groups that are searched side by side


class _Start(NamedTuple):
    """Starting `values`, the same rounded to be `shown`, and what was wrong with those typed."""

    values: Array
    shown: Array
    automatic: bool
    complaint: str


def fit_curve(
    data: Data,
    text: str,
    rows: Sequence[Parameter],
    evaluations: int,
    task: Task,
    *,
    profile: bool = True,
    from_zero: bool = False,
    errors: ErrorChoice = "classical",
) -> CurveModel:
    """Minimise Σ weight × (y − f(x; θ))² over the parameters θ that are not fixed.

    Standard errors are those of the linearised model: cov θ = s²(JᵀWJ)⁻¹. With `profile`, a fit
    that is reported gets profile intervals. A law chooses an origin and a unit for x, unless
    `from_zero`.
    """
    posed = pose(data, text, rows, task.part(0.3, 1), from_zero=from_zero)
    start = _start_of(posed, None, task.part(0, 0.3))
    return _fit_from(posed, start, evaluations, profile, errors, task)


def fit_curves(
    groups: Sequence[Data],
    text: str,
    rows: Sequence[Parameter],
    evaluations: int,
    task: Task,
    *,
    profile: bool = True,
    from_zero: bool = False,
    errors: ErrorChoice = "classical",
) -> list[CurveModel | None]:
    """`fit_curve` for each group, or None for one that is better left to it.

    Each group has the search that it would have alone, so none depends on its neighbours. Those of
    one size only take their steps together.
    """
    models: list[CurveModel | None] = [None] * len(groups)
    if (law := law_of(text)) is None:
        return models
    alike: dict[object, dict[int, PosedCurve]] = defaultdict(dict)
    for index, data in enumerate(groups):
        if len(data.y) <= REFINING_ROWS:
            with suppress(InputError):
                part = task.part(index / len(groups), (index + 1) / len(groups))
                posed = pose(data, text, rows, part, from_zero=from_zero)
                turn = index * len(data.y) // ROWS_AT_A_TIME
                alike[posed.origin, posed.unit, len(data.y), turn][index] = posed

    for batch in alike.values():
        first, problems = next(iter(batch.values())), [each.problem for each in batch.values()]
        guesses = guess_starts(problems, given_starts(first.settings), law)
        starts = {}
        for (index, posed), guess in zip(batch.items(), guesses, strict=True):
            with suppress(InputError):
                if (start := _start_of(posed, guess, task.quiet())).automatic and first.free:
                    starts[index] = start
        if not starts:
            continue
        points = np.array([start.values for start in starts.values()])
        points = settle([batch[index].problem for index in starts], points, first.free)
        for (index, start), point in zip(starts.items(), points, strict=True):
            with suppress(InputError):
                near = start._replace(values=point)
                models[index] = _fit_from(batch[index], near, evaluations, profile, errors, task)
    return models


def _fit_from(
    posed: PosedCurve,
    start: _Start,
    evaluations: int,
    profile: bool,
    errors: ErrorChoice,
    task: Task,
) -> CurveModel:
    problem, free, warnings = posed.problem, posed.free, list(posed.warnings)
    formula, data = problem.formula, problem.data
    if start.complaint:
        warnings.append(f"{start.complaint} Automatic starting values were used instead.")

    solution = solve(problem, start.values, free, evaluations, automatic=start.automatic)
    settings = with_starts(posed.settings, start.shown)
    if problem.residual_norm(solution.values) == np.inf:
        raise refusal(say_where_undefined(formula, data, solution.values), settings)
    if uncertain_x := SIGMA_X.name in data.roles:
        solution = _allow_for_x_errors(problem, solution, task.quiet())
        weights = effective_weights(
            data, lambda x: linearize(formula, x, solution.values, ())[:, 0]
        )
        data = data.with_values(data.x, data.y, weights)
    adrift = not (uncertain_x or (solution.converged and solution.determined[solution.free].all()))
    if tamer := rein_in(problem, solution, free) if adrift else None:
        solution = tamer
    residual_df = len(data.y) - solution.covariance_root.shape[1]
    warnings += remark_on_solution(formula, solution, free, residual_df)
    if tamer:
        warnings.append(
            "The closest fit shoots off just beyond the data. This is the tamest curve within "
            "one standard error of it."
        )
    rss, total_log_weight = solution.residual_norm**2, float(np.log(data.weights).sum())
    model = CurveModel(
        text=posed.text,
        columns=posed.columns,
        n_columns=formula.n_columns,
        target=data.target,
        origin=posed.origin,
        unit=posed.unit,
        first_levels=posed.first_levels,
        settings=settings,
        values=solution.values,
        covariance_root=solution.covariance_root,
        determined=solution.determined,
        converged=solution.converged,
        rss=rss,
        residual_df=residual_df,
        typical_weight=math.exp(total_log_weight / len(data.y)),
        statistics=statistics_of(data, rss, len(data.y), residual_df, total_log_weight),
        warnings=tuple(warnings),
        notes=tuple(posed.notes),
    ).with_errors(data, errors, task.quiet())
    return model.with_profiles(problem) if profile and task.reported else model


def _allow_for_x_errors(problem: CurveProblem, found: CurveSolution, task: Task) -> CurveSolution:
    """The minimum of the effective variance, from the fit that took x as exact."""
    free, values = list(found.free), found.values.copy()

    def linearize_at(x: Array, trial: Array) -> Array:
        values[free] = trial
        return linearize(problem.formula, x, values, free)

    bounds = problem.lower[free], problem.upper[free]
    values[free], factor, converged = minimize_effective_variance(
        problem.data, linearize_at, found.values[free], task, bounds
    )
    return replace(found, values=values, factor=factor, converged=converged)


def _start_of(posed: PosedCurve, guess: Array | None, task: Task) -> _Start:
    """Cached, so that a change of another setting needs no search."""
    problem, guessed = posed.problem, None if guess is None else tuple(guess.tolist())
    key = problem.formula, posed.settings, posed.text, guessed
    return problem.data.cached(_find_start, *key, task=task)


def _find_start(
    data: Data,
    formula: Formula,
    settings: Sequence[Parameter],
    text: str,
    guessed: Sequence[float] | None,
    task: Task,
) -> _Start:
    lower, upper, free = limits_of(settings)
    problem = CurveProblem(formula, data, lower, upper, heartbeat_of(task))
    given, law, complaint = given_starts(settings), law_of(text), ""

    def search(guess: Array | None = None) -> Array:
        if guess is None and law:
            [guess] = guess_starts([problem], given, law)
        return find_starts(problem, given, guess)

    start = search(None if guessed is None else np.array(guessed))
    if problem.residual_norm(start) == np.inf:
        typed, complaint = with_starts(settings, start), say_where_undefined(formula, data, start)
        if not np.isnan(given[free]).all():
            given[free] = np.nan
            start = search()
        if problem.residual_norm(start) == np.inf:
            raise refusal(f"{complaint} Change the formula or the starting values.", typed)
    shown = shorten(problem.sample(REFINING_ROWS), start, np.flatnonzero(np.isnan(given)).tolist())
    automatic = bool(np.isnan(given[free]).all())
    # These last steps are the same under any other setting. Groups take them together instead.
    if automatic and guessed is None:
        near = polish(problem.sample(SAMPLE_ROWS), start, free)
        start = near.values if near.converged else start
    return _Start(start, shown, automatic, complaint)
