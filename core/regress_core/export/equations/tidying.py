"""What a reader of a rounded equation should be spared, and what they should be told."""

import math
import sys
from dataclasses import replace

import numpy as np

from regress_core.contract.model import Coefficient
from regress_core.export.equations.display import Display
from regress_core.export.equations.notation import addends_of
from regress_core.expressions.calculus import walk
from regress_core.expressions.tree import Call, Expression, Number, Variable, total
from regress_core.fitting.coding import Coder
from regress_core.fitting.report import Report

DUST_OF_RANGE = 1e-13
DUST_OF_SIZE = 8 * sys.float_info.epsilon


def without_dust(equation: Expression, report: Report) -> Expression:
    """Less the terms that, over the fitted ranges, are no more than the target's rounding error."""
    kept, dust = _sift(equation, report)
    return total(kept) if dust else equation


def shown_coefficients(report: Report) -> list[Coefficient]:
    """With an estimate of 0 for each term that `without_dust` leaves out."""
    equation = report.summary.equation
    _, dust = _sift(equation, report) if equation else ([], [])
    numbers = {number for term in dust for number in _numbers(term)}
    return [
        replace(row, estimate=0.0) if abs(row.estimate) in numbers else row
        for row in report.summary.coefficients
    ]


def note_shifts(equation: Expression, report: Report, notation: Display) -> tuple[str, ...]:
    """A word of explanation, if the table has powers of x and the equation those of x − c."""
    terms = {row.term for row in report.summary.coefficients}
    names, numbers = report.coding.names, _numbers(equation)
    if numbers >= {abs(row.estimate) for row in shown_coefficients(report)} - {0}:
        return ()
    shifts = set()
    for node in walk(equation):
        match node:
            case Call("+" | "-", (Variable(index), Number())) if names[index] in terms:
                shifts.add(node)
    if not shifts:
        return ()
    form = "shifted powers"
    if len(shifts) == 1:
        form = f"powers of ({notation.write(shifts.pop()).text})"
    return (f"Written in {form}, which lose fewer digits than the raw powers in the table.",)


def _sift(equation: Expression, report: Report) -> tuple[list[Expression], list[Expression]]:
    """The terms that matter, and those that do not."""
    coding, addends = report.coding, addends_of(equation)
    low, high = _coded_range(coding.target)
    limit = max(DUST_OF_RANGE * (high - low), DUST_OF_SIZE * max(abs(low), abs(high)))
    if report.yardstick:  # one wild value must not turn every term to dust
        limit = min(limit, report.yardstick.tolerance / 3 / len(addends))
    reaches = []
    for coder in coding.features:
        reach = 1.0 if coder.kind == "category" else max(map(abs, _coded_range(coder)))
        reaches += [reach] * len(coder.coded_names)
    kept: list[Expression] = []
    dust: list[Expression] = []
    for term in addends:
        (dust if _bound(term, reaches) < limit else kept).append(term)
    return kept, dust


def _coded_range(coder: Coder) -> list[float]:
    return [float(end) for end in coder.encode(np.array([coder.low, coder.high]))]


def _bound(node: Expression, reaches: list[float]) -> float:
    """The most that a product of powers can be, given its variables' `reaches`; else infinity."""
    match node:
        case Number(value):
            return abs(value)
        case Variable(index) if 0 <= index < len(reaches):
            return reaches[index]
        case Call("*" | "neg", factors):
            return math.prod(_bound(factor, reaches) for factor in factors)
        case Call("^", (base, Number(power))) if power > 0:
            with np.errstate(over="ignore"):
                return float(np.power(_bound(base, reaches), power))
    return math.inf


def _numbers(node: Expression) -> set[float]:
    return {abs(part.value) for part in walk(node) if isinstance(part, Number)}
