"""Writing an expression tree as text: the order of its parts, their signs and their brackets."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

import numpy as np

from regress_core.base.errors import PluginError
from regress_core.expressions.tree import Call, Expression, Number, Variable, call
from regress_core.fitting.coding import MISSING, Coder, Coding


class Binding(IntEnum):
    """How tightly a piece of text holds together. A looser one than its place needs is wrapped."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


class Written(NamedTuple):
    """A piece of an equation, as text."""

    text: str
    binding: Binding = Binding.ATOM


@dataclass(frozen=True)
class Input(Expression):
    """A column as the table holds it or, with `level`, whether it has that level."""

    coder: Coder
    level: str | None = None


def transformed(coder: Coder) -> Expression:
    """A numeric column as a method sees it."""
    column: Expression = Input(coder)
    if coder.per:
        column /= Input(Coder(name=coder.per, kind="number"))
    if coder.transform == "log1p":
        return call("log", 1 + column)
    return call(coder.transform, column) if coder.transform else column


def usual_input(coder: Coder) -> float:
    """What stands in a number's gap, as an equation takes it: a date is counted from its origin."""
    return float(coder.changed(transform=None).encode(np.array(coder.usual)))


class Notation:
    """The notation of plain text at full precision. Subclasses change only the spelling."""

    plus, minus, negative, times, over, raised, comma = " + ", " - ", "-", "*", "/", "^", ", "
    function_names: ClassVar[dict[str, str]] = {}

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        self._variables: list[Expression] = []
        for coder in coding.features:
            if coder.kind == "category":
                self._variables += [Input(coder, level) for level in coder.levels[1:]]
            else:
                self._variables += [transformed(coder), *[Input(coder, MISSING)] * coder.has_gaps]

    def write(self, node: Expression) -> Written:
        match node:
            case Variable(index) if 0 <= index < len(self._variables):
                return self.write(self._variables[index])
            case Input(coder, None):
                return self.column(coder)
            case Input(coder, str(level)):
                return self.indicator(coder, level)
            case Number(value) if not value < 0:
                return self.number(abs(float(value)))
            case Call("+" | "-", _):
                return self.sum(self.terms(node))
            case _ if (magnitude := _without_sign(node)) is not None:
                return self.negation(self.write(magnitude))
            case Call("*", (left, right)):
                return self.product(self.write(left), self.write(right))
            case Call("/", (left, right)):
                return self.quotient(self.write(left), self.write(right))
            case Call("^", (base, exponent)):
                return self.power(self.write(base), self.write(exponent))
            case Call(function, arguments):
                return self.function(function, [self.write(part).text for part in arguments])
        raise PluginError(f"The method's equation holds {node!r}, which cannot be written out.")

    def terms(self, node: Expression) -> list[Written]:
        """The terms of a sum, each after the first with its sign."""
        first, *others = addends_of(node)
        terms = [self.write(first)]
        for term in others:
            magnitude = _without_sign(term)
            sign = self.plus if magnitude is None else self.minus
            terms.append(Written(sign + self.held(self.write(magnitude or term), Binding.PRODUCT)))
        return terms

    def held(self, part: Written, binding: Binding) -> str:
        return part.text if part.binding >= binding else self.wrap(part.text)

    def wrap(self, text: str) -> str:
        return f"({text})"

    def number(self, value: float) -> Written:
        return Written(repr(value).removesuffix(".0"))

    def column(self, coder: Coder) -> Written:
        return Written(coder.name if coder.name.isidentifier() else f"`{coder.name}`")

    def indicator(self, coder: Coder, level: str) -> Written:
        return Written(f"[{self.column(coder).text} = {level}]")

    def sum(self, terms: Sequence[Written]) -> Written:
        if len(terms) == 1:
            return terms[0]
        return Written("".join(term.text for term in terms), Binding.SUM)

    def negation(self, part: Written) -> Written:
        return Written(self.negative + self.held(part, Binding.PRODUCT), Binding.SUM)

    def product(self, left: Written, right: Written) -> Written:
        factors = (self.held(left, Binding.PRODUCT), self.held(right, Binding.PRODUCT))
        return Written(self.times.join(factors), Binding.PRODUCT)

    def quotient(self, left: Written, right: Written) -> Written:
        parts = (self.held(left, Binding.PRODUCT), self.held(right, Binding.POWER))
        return Written(self.over.join(parts), Binding.PRODUCT)

    def power(self, base: Written, exponent: Written) -> Written:
        parts = (self.held(base, Binding.ATOM), self.held(exponent, Binding.ATOM))
        return Written(self.raised.join(parts), Binding.POWER)

    def function(self, name: str, arguments: Sequence[str]) -> Written:
        return Written(self.function_names.get(name, name) + self.wrap(self.comma.join(arguments)))


def addends_of(node: Expression) -> Sequence[Expression]:
    match node:
        case Call("+", arguments):
            return [*addends_of(arguments[0]), *arguments[1:]] if arguments else [Number(0.0)]
        case Call("-", (left, right)):
            return [*addends_of(left), _without_sign(right) or -right]
    return [node]


def _without_sign(node: Expression) -> Expression | None:
    """−`node`, if `node` would be written with a leading minus."""
    match node:
        case Number(value) if value < 0:
            return Number(-value)
        case Call("neg", (argument,)):
            return argument
        case Call("*" | "/" as operator, (left, right)) if magnitude := _without_sign(left):
            return Call(operator, (magnitude, right))
    return None
