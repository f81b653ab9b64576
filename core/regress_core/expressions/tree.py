"""Equations as trees, so that one model can be written as text, LaTeX, Python or Excel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

# "+" takes any number of arguments, "neg" one, and the other operators two.
OPERATORS = frozenset({"+", "-", "*", "/", "^", "neg"})
# "max" and "min" take two arguments, the others one. "log" is the natural logarithm.
FUNCTIONS = frozenset(
    {"exp", "log", "log10", "sqrt", "abs", "max", "min", "erf"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"}
)


class Expression:
    """A node of an equation. Build one with arithmetic: `2.5 + 0.3 * Variable(0) ** 2`."""

    __array_ufunc__ = None  # makes numpy scalars defer to the reflected operators below

    def __add__(self, other: Expression | float) -> Expression:
        return call("+", self, other)

    def __radd__(self, other: float) -> Expression:
        return call("+", other, self)

    def __sub__(self, other: Expression | float) -> Expression:
        return call("-", self, other)

    def __rsub__(self, other: float) -> Expression:
        return call("-", other, self)

    def __mul__(self, other: Expression | float) -> Expression:
        return call("*", self, other)

    def __rmul__(self, other: float) -> Expression:
        return call("*", other, self)

    def __truediv__(self, other: Expression | float) -> Expression:
        return call("/", self, other)

    def __rtruediv__(self, other: float) -> Expression:
        return call("/", other, self)

    def __pow__(self, other: Expression | float) -> Expression:
        return call("^", self, other)

    def __rpow__(self, other: float) -> Expression:
        return call("^", other, self)

    def __neg__(self) -> Expression:
        return call("neg", self)


@dataclass(frozen=True)
class Number(Expression):
    """A constant."""

    value: float


@dataclass(frozen=True)
class Variable(Expression):
    """A column of `Data.x`, by position."""

    index: int


@dataclass(frozen=True)
class Call(Expression):
    """One of `OPERATORS` or `FUNCTIONS`, with its arguments."""

    function: str
    arguments: tuple[Expression, ...]


def call(function: str, *arguments: Expression | float) -> Expression:
    """Apply one of `OPERATORS` or `FUNCTIONS`."""
    if function not in OPERATORS and function not in FUNCTIONS:
        raise ValueError(f"An equation cannot use “{function}”.")
    return Call(
        function, tuple(a if isinstance(a, Expression) else Number(float(a)) for a in arguments)
    )


def total(terms: Iterable[Expression | float]) -> Expression:
    """The sum of `terms`, as one flat node however many there are."""
    return call("+", *terms)
