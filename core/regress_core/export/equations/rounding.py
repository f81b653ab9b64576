"""The fewest digits, and the form, in which an equation on screen still gives the fit."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.export.equations.display import Display
from regress_core.export.equations.notation import addends_of
from regress_core.expressions.calculus import OPERATIONS, walk
from regress_core.expressions.tree import Call, Expression, Number, Variable, total
from regress_core.fitting.yardstick import Yardstick

FEWEST_DIGITS, EASY_DIGITS, ALL_DIGITS = 4, 6, 17
# The window, which writes equations, never imports scipy.
_OPERATIONS: dict[str, Callable[..., Any]] = {**OPERATIONS, "erf": np.vectorize(math.erf)}


@dataclass(frozen=True)
class Rounded:
    """An equation, and the significant `digits` for each size of number in it: `least` or more."""

    equation: Expression
    digits: Mapping[float, int]
    least: int


def round_equation(equation: Expression, yardstick: Yardstick) -> Rounded:
    """With more digits or, where that takes too many, in powers of x less a round centre.

    Of a sum too long to show, only the terms that are shown count.
    """
    addends = addends_of(equation)
    shown = Display.shown_addends(addends)
    plain = _round(equation, total(shown), yardstick)
    if plain.least <= EASY_DIGITS or len(shown) < len(addends):
        return plain
    centred = _centred(equation, yardstick.x)
    if len(addends_of(centred)) > Display.MAX_TERMS:
        return plain
    return min(plain, _round(centred, centred, yardstick), key=lambda found: found.least)


def _round(equation: Expression, shown: Expression, yardstick: Yardstick) -> Rounded:
    x, extras = yardstick.x, _extra_digits(shown, yardstick.x)
    with np.errstate(all="ignore"):
        exact, least = _evaluate(shown, x, {}), FEWEST_DIGITS
        while True:
            digits = {size: min(least + extra, ALL_DIGITS) for size, extra in extras.items()}
            printed = {size: _as_printed(size, count) for size, count in digits.items()}
            misses = np.nan_to_num(np.abs(_evaluate(shown, x, printed) - exact), nan=np.inf)
            miss = np.max(np.where(np.isfinite(exact), misses, 0))
            if miss <= yardstick.tolerance or least >= ALL_DIGITS:
                return Rounded(equation, digits, least)
            lacking = np.log10(miss / yardstick.tolerance)
            least += int(lacking) if 1 < lacking < ALL_DIGITS - least else 1


def _extra_digits(node: Expression, x: Array) -> dict[float, int]:
    """For each size of number; in x − c, the digits of c that lie above the range of x."""
    extras: dict[float, int] = {}
    for part in walk(node):
        match part:
            case Number(value) if math.isfinite(value):
                extras.setdefault(abs(value), 0)
            case Call("+" | "-", (Variable(index), Number(value))) if 0 <= index < x.shape[1]:
                if 0 < (span := float(np.ptp(x[:, index]))) < abs(value) < math.inf:
                    extras[abs(value)] = int(math.log10(abs(value)) - math.log10(span))
    return extras


def _as_printed(size: float, digits: int) -> float:
    return size if size == math.pi else float(format_number(size, digits).replace("−", "-"))


def _evaluate(node: Expression, x: Array, printed: Mapping[float, float]) -> Any:
    match node:
        case Number(value):
            return math.copysign(printed.get(abs(value), value), value)
        case Variable(index) if 0 <= index < x.shape[1]:
            return x[:, index]
        case Call(function, arguments) if arguments:
            return _OPERATIONS[function](*(_evaluate(part, x, printed) for part in arguments))
    return 0.0  # an empty sum, or something that the notation will refuse


def _centred(equation: Expression, x: Array) -> Expression:
    """With the plain powers of each variable that lies off zero expanded about its middle."""
    powers: dict[int, dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    constant, order = Fraction(0), list[Expression | int]()
    for term in addends_of(equation):
        match _monomial(term):
            case weight, _, 0:
                constant += weight
            case weight, int(index), power if 0 <= index < x.shape[1] and _centre(x[:, index]):
                order += [index] * (index not in powers)
                powers[index][power] += weight
            case _:
                order.append(term)
    terms: list[Expression] = []
    for item in order:
        if isinstance(item, Expression):
            terms.append(item)
            continue
        centre, weights = _centre(x[:, item]), powers[item]
        shifted = Variable(item) - centre if centre > 0 else Variable(item) + -centre
        for power in range(max(weights) + 1):
            parts = (
                w * math.comb(k, power) * Fraction(centre) ** (k - power)
                for k, w in weights.items()
            )
            share = sum(parts, Fraction(0))
            if not power:
                constant += share
            elif share:
                terms.append(float(share) * (shifted**power if power > 1 else shifted))
    return total([float(constant), *terms]) if powers else equation


def _monomial(node: Expression) -> tuple[Fraction, int | None, int] | None:
    """(w, index, k), if `node` is w · x[index]ᵏ."""
    match node:
        case Number(value) if math.isfinite(value):
            return Fraction(value), None, 0
        case Variable(index):
            return Fraction(1), index, 1
        case Call("^", (Variable(index), Number(power))) if power in range(1, 31):
            return Fraction(1), index, int(power)
        case Call("neg", (argument,)) if found := _monomial(argument):
            return -found[0], found[1], found[2]
        case Call("*", (left, right)) if (a := _monomial(left)) and (b := _monomial(right)):
            if len(indices := {a[1], b[1]} - {None}) <= 1:
                return a[0] * b[0], next(iter(indices), None), a[2] + b[2]
    return None


def _centre(values: Array) -> float:
    """A short number near the middle, or zero if the values come that near to it."""
    low, high = float(values.min()), float(values.max())
    if low == high or min(abs(low), abs(high)) < (high - low) / 4 or low < 0 < high:
        return 0.0
    return round((low + high) / 2, -math.floor(math.log10((high - low) / 5)))
