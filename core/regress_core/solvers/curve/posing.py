"""From a typed formula and its rows of settings to a problem in numbers."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, format_number, listing
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.curve.formula import parse_formula
from regress_core.solvers.curve.laws import AS_GIVEN, Law, law_of
from regress_core.solvers.curve.model import Parameter
from regress_core.solvers.curve.problem import CurveProblem
from regress_core.solvers.curve.remarks import remark_on_measure, remark_on_names


@dataclass(frozen=True, eq=False)
class PosedCurve:
    """A `problem` with the positions of its `free` parameters. The rest is as in `CurveModel`."""

    problem: CurveProblem
    free: list[int]
    text: str
    columns: dict[str, int]
    origin: float
    unit: float
    first_levels: dict[str, tuple[int, ...]]
    settings: tuple[Parameter, ...]
    warnings: list[str]
    notes: list[str]


def pose(
    data: Data, text: str, rows: Sequence[Parameter], task: Task, *, from_zero: bool
) -> PosedCurve:
    """A law chooses an origin and a unit for x, unless `from_zero`."""
    law, columns = law_of(text), _columns(data, text)
    origin, unit = AS_GIVEN
    if law:
        x, extent = data.x[:, columns["x"]], data.extent
        _check_sign(law, data.names[columns["x"]], x)
        if not from_zero:
            origin, unit = law.origin_and_unit(
                x, None if extent is None else extent[:, columns["x"]]
            )
    first_levels = {f"{p.name}={p.levels[0]}": p.columns for p in data.predictors if p.levels}
    formula = parse_formula(
        text,
        columns,
        len(data.names),
        data.target,
        origin=origin,
        unit=unit,
        first_levels=first_levels,
        misnomers={} if law else _misnomers(data),
    )
    by_name = {row.name.strip(): row for row in rows if row.name.strip()}
    settings = tuple(_setting(name, by_name.get(name), law) for name in formula.parameters)
    _check(settings, len(data.y))
    lower, upper, free = limits_of(settings)
    problem = CurveProblem(formula, data, lower, upper, heartbeat_of(task))
    if problem.target_norm == np.inf:
        raise InputError(f"“{data.target}” is too large to square. Express it in larger units.")
    warnings, notes = remark_on_names(formula, data, list(by_name))
    notes += remark_on_measure(data.names[columns["x"]], origin, unit)
    return PosedCurve(
        problem, free, text, columns, origin, unit, first_levels, settings, warnings, notes
    )


def limits_of(settings: Sequence[Parameter]) -> tuple[Array, Array, list[int]]:
    """The lower and upper bounds, and the positions of the parameters that are free."""
    lower, upper = np.reshape([row.bounds for row in settings], (-1, 2)).T
    return (
        lower,
        upper,
        [i for i, row in enumerate(settings) if not row.fixed and lower[i] < upper[i]],
    )


def given_starts(settings: Sequence[Parameter]) -> Array:
    """Within their bounds, and NaN where they are left to be found."""
    lower, upper, _ = limits_of(settings)
    given = np.clip(np.array([row.start for row in settings], dtype=float), lower, upper)
    return np.where(lower == upper, lower, given)


def with_starts(settings: Sequence[Parameter], start: Array) -> tuple[Parameter, ...]:
    return tuple(
        row.model_copy(update={"start": float(value)})
        for row, value in zip(settings, start, strict=True)
    )


def refusal(message: str, settings: Sequence[Parameter]) -> InputError:
    rows = [row.model_dump() for row in settings]
    return InputError(message, parameter="parameters", chosen={"parameters": rows})


def heartbeat_of(task: Task) -> Callable[[], None]:
    """The number of steps is not known in advance, so progress creeps towards the end."""
    beats = itertools.count()
    return lambda: task.progress(1 - 1000 / (1000 + next(beats)))


def _columns(data: Data, text: str) -> dict[str, int]:
    """`x` is the column of that name, or else the first number.

    A law knows no other, so that a column called "height" cannot take a parameter's place.
    """
    named = {name: index for index, name in enumerate(data.names)}
    first = data.categories.index(None) if None in data.categories else 0
    x = {"x": named.get("x", first)}
    return x if law_of(text) else x | named


def _check_sign(law: Law, name: str, x: Array) -> None:
    """Fitted to logarithms such as −9 to −4, a law of doses would give a wrong slope and EC90."""
    if law.raw_x and x.min() < 0 and (law.log_x or x.max() <= 0):
        raise InputError(
            f"{law.name} does not take a negative x, and “{name}” goes down to "
            f"{format_number(float(x.min()))}. If it holds logarithms, "
            + ("choose the law “Response to log dose”, or " if law.log_x else "")
            + "compute a column that undoes them."
        )


def _misnomers(data: Data) -> dict[str, str]:
    """For each predictor that a formula must call something else, what to write instead."""
    advice = {}
    for each in data.predictors:
        if each.levels:
            spelt = [f'"{each.name}={level}"' for level in each.levels]
            advice[each.name] = (
                f"“{each.name}” is a category. Name one of its levels, with the quotes, for 1 in "
                f"its rows and 0 elsewhere: {listing(spelt, limit=8)}."
            )
        elif (coded := data.names[each.columns[0]]) != each.name:
            advice[each.name] = f'“{each.name}” is transformed. Write "{coded}", with the quotes.'
    return advice


def _setting(name: str, row: Parameter | None, law: Law | None) -> Parameter:
    """A law's own bounds hold unless the row has others, or fixes the parameter."""
    changes: dict[str, object] = {"name": name}
    row = row or Parameter()
    if law and row.lower is None and row.upper is None and not row.fixed:
        changes |= {"lower": law.parameters[name].lower, "upper": law.parameters[name].upper}
    return row.model_copy(update=changes)


def _check(settings: Sequence[Parameter], n_rows: int) -> None:
    for row in settings:
        lower, upper = row.bounds
        if lower > upper:
            raise refusal(f"The lower bound of “{row.name}” is above its upper bound.", settings)
        if row.fixed and row.start is None:
            raise refusal(f"“{row.name}” is fixed, so it needs a start to be fixed at.", settings)
        if row.fixed and row.start is not None and not lower <= row.start <= upper:
            raise refusal(f"“{row.name}” is fixed at a value outside its bounds.", settings)
    n_free = sum(not row.fixed for row in settings)
    if n_free > n_rows:
        raise refusal(
            f"The formula has {n_free} free parameters, but there are only {count(n_rows, 'row')}.",
            settings,
        )
