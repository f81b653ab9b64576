"""What a formula's user is told about its names, its solution, and where it is undefined."""

from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number, listing, quoted
from regress_core.contract.data import Data
from regress_core.expressions.calculus import variables_in
from regress_core.solvers.curve.formula import Formula
from regress_core.solvers.curve.problem import linearize
from regress_core.solvers.curve.search import CurveSolution

LARGEST_VALUE = 1e290


def remark_on_names(
    formula: Formula, data: Data, row_names: Sequence[str]
) -> tuple[list[str], list[str]]:
    warnings: list[str] = []
    notes: list[str] = []
    if strays := [name for name in row_names if name not in formula.parameters]:
        # While a parameter has no row, a stray one may be its name mistyped.
        remarks = notes if set(formula.parameters) <= set(row_names) else warnings
        remarks.append(
            f"Ignored the settings for {quoted(strays)}: the formula's parameters are "
            f"{quoted(formula.parameters) or 'none'}."
        )
    predictors = [
        category or name for name, category in zip(data.names, data.categories, strict=True)
    ]
    in_tree = variables_in(formula.tree)
    used = dict.fromkeys(name for index, name in enumerate(predictors) if index in in_tree)
    if unused := [name for name in dict.fromkeys(predictors) if name not in used]:
        warnings.append(f"The formula uses {quoted(list(used))}, but not {quoted(unused)}.")
    return warnings, notes


def remark_on_measure(name: str, origin: float, unit: float) -> list[str]:
    if origin == 0 and unit == 1:
        return []
    how = f"from {origin:.15g}" if origin else f"in units of {unit:.15g}"
    return [f"“{name}” is far from zero, so the law measures it {how}, as the equation shows."]


def remark_on_solution(
    formula: Formula,
    solution: CurveSolution,
    free: Sequence[int],
    residual_df: int,
) -> list[str]:
    names = formula.parameters
    warnings = []
    sizes = np.abs(solution.values)
    extreme = (sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE))
    if extreme.any():
        warnings.append(
            f"{quoted([names[extreme.argmax()]])} has reached the limit of floating-point numbers, "
            "so this may not be the best fit. Count x from near the data, as in (x - 2000)."
        )
    if not solution.converged:
        warnings.append(
            "The fit did not converge, so these are only the best values reached, with no standard "
            "errors. Try other starting values, bounds, or a formula that suits the data better."
        )
    if loose := [names[index] for index in solution.free if not solution.determined[index]]:
        warnings.append(
            f"The data cannot determine {quoted(loose)}: other values give the same curve. "
            "Fix a parameter, simplify the formula, or try other starting values."
        )
    if held := [names[index] for index in free if index not in solution.free]:
        warnings.append(
            f"The fit stopped at a bound for {quoted(held)}. Standard errors treat that as fixed."
        )
    if residual_df == 0:
        warnings.append("There are as many parameters as rows, so there are no standard errors.")
    return warnings


def say_where_undefined(formula: Formula, data: Data, values: Array) -> str:
    curve = linearize(formula, data.x, values, ())[:, 0]
    row = np.argmax(np.where(np.isfinite(curve), np.abs(curve), np.inf))
    place = [
        f"{data.names[column]} = {format_number(data.x[row, column])}"
        for column in sorted(variables_in(formula.tree))
        if column < formula.n_columns
    ]
    tried = [
        f"{name} = {format_number(value)}"
        for name, value in zip(formula.parameters, values, strict=True)
    ]
    using = f", with {listing(tried)}" if tried else ""
    return f"The formula is undefined or too large at {listing(place)}{using}."
