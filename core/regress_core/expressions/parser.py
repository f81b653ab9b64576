"""Reading typed text into an expression tree. The text is never run as code.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed}
signed  = {"+" | "-"} power
power   = atom ["^" signed]
atom    = number | name | "quoted name" | function "(" sum {"," sum} ")" | "(" sum ")"
"""

import difflib
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from regress_core.base.errors import InputError
from regress_core.base.formatting import count, listing, quoted
from regress_core.expressions.tokens import (
    BRACKETS,
    MAX_CHARACTERS,
    MAX_DEPTH,
    QUOTING_ADVICE,
    RAISED_POWERS,
    Token,
    TokenReader,
)
from regress_core.expressions.tree import FUNCTIONS, Call, Expression, Number, Variable, call


def _unary(function: str) -> Callable[[Expression], Expression]:
    return lambda argument: call(function, argument)


BUILDERS: dict[str, Callable[..., Expression]] = {
    **{function: _unary(function) for function in FUNCTIONS},
    **{f"arc{function}": _unary(f"a{function}") for function in ("sin", "cos", "tan")},
    "ln": _unary("log"),
    "log2": lambda argument: call("log", argument) / call("log", 2),
    "erfc": lambda argument: 1 - call("erf", argument),
    "pow": lambda base, exponent: base**exponent,
    "max": lambda first, second: call("max", first, second),
    "min": lambda first, second: call("min", first, second),
}


def parse(
    text: str,
    names: Mapping[str, Expression],
    resolve_other: Callable[[str, bool], Expression],
    what: str,
    *,
    start: int = 0,
) -> Expression:
    """The tree of `text` from `start` on, in which each of `names` stands for its expression.

    `resolve_other(name, is_quoted)` says what any other name stands for, or raises an `InputError`,
    which is then pointed at the name. Messages call the text `what`, as in "the formula".
    """
    return Parser(text, start, names, resolve_other, what).read_all()


def parse_with_names(
    text: str, names: Sequence[str], what: str, definitions: Mapping[str, Expression] | None = None
) -> Expression:
    """The tree of `text`, in which `Variable(i)` is `names[i]`.

    The only other names allowed are those of `definitions`, which are written out in their place.
    """
    known: dict[str, Expression] = {name: Variable(index) for index, name in enumerate(names)}
    known.update(definitions or {})

    def refuse(name: str, is_quoted: bool) -> Expression:
        advice = f"The names are {quoted(list(known))}." if known else "There are no names to use."
        if not all(map(str.isidentifier, known)):
            advice += QUOTING_ADVICE
        if near := difflib.get_close_matches(name, known, n=1):
            advice = f"Did you mean “{near[0]}”? {advice}"
        raise InputError(f"“{name}” is not a known name. {advice}")

    return parse(text, known, refuse, what)


def _deeper_than(node: Expression, limit: int) -> bool:
    if not isinstance(node, Call):
        return False
    return limit == 0 or any(_deeper_than(argument, limit - 1) for argument in node.arguments)


class Parser(TokenReader):
    """A recursive descent, with a method for each line of the grammar."""

    functions: ClassVar[Mapping[str, object]] = BUILDERS

    def __init__(
        self,
        text: str,
        start: int,
        names: Mapping[str, Expression],
        resolve_other: Callable[[str, bool], Expression],
        what: str,
    ) -> None:
        if len(text) > MAX_CHARACTERS:
            raise _refusal(what, f"is longer than the limit of {MAX_CHARACTERS:,} characters.")
        super().__init__(text, what, start)
        self.names = names
        self.resolve_other = resolve_other

    def read_all(self) -> Expression:
        tree = self._expression()
        if self.next.kind != "end":
            raise self._expected("an operator such as * or +")
        if _deeper_than(tree, MAX_DEPTH):
            problem = f"is nested deeper than the limit of {MAX_DEPTH} operations."
            raise _refusal(self.what, problem)
        return tree

    def _expression(self) -> Expression:
        """All that may stand in brackets, or as an argument."""
        return self._sum()

    def _sum(self) -> Expression:
        tree = self._product()
        while operator := self._take("+", "-"):
            if operator == "+" and isinstance(tree, Call) and tree.function == "+":
                tree = call("+", *tree.arguments, self._product())
            else:
                tree = call(operator, tree, self._product())
        return tree

    def _product(self) -> Expression:
        tree = self._signed()
        while operator := self._take("*", "/"):
            tree = call(operator, tree, self._signed())
        return tree

    def _signed(self) -> Expression:
        with self._nested(self.next):
            sign = self._take("+", "-")
            tree = self._signed() if sign else self._power()
        return -tree if sign == "-" else tree

    def _power(self) -> Expression:
        # As a base, e is Euler's number; elsewhere it is the name that follows a, b, c and d.
        if self.next.text == "e" and self._tokens[-2].text == "^" and "e" not in self.names:
            del self._tokens[-2:]
            return call("exp", self._signed())
        base = self._atom()
        if superscript := self._take(*RAISED_POWERS):
            return base ** RAISED_POWERS[superscript]
        return base ** self._signed() if self._take("^") else base

    def _atom(self) -> Expression:
        if bracket := self._take(*BRACKETS):
            tree = self._expression()
            self._close(bracket)
            return tree
        if self.next.kind in ("symbol", "end"):
            raise self._expected("a number, a name or “(”")
        token = self._tokens.pop()
        if token.kind == "number":
            if math.isinf(float(token.text)):
                raise self._mistake(token, "this number is too large.")
            return Number(float(token.text))
        if token.kind == "quoted":
            return self._name(token, token.name)
        if bracket := self._take(*BRACKETS):
            return self._function(token, bracket)
        if token.text not in self.names and token.text.lower() in ("pi", "π"):
            return Number(math.pi)
        return self._name(token, token.text)

    def _name(self, token: Token, name: str) -> Expression:
        if name in self.names:
            return self.names[name]
        try:
            return self.resolve_other(name, token.kind == "quoted")
        except InputError as error:
            raise self._mistake(token, str(error)) from None

    def _function(self, token: Token, bracket: str) -> Expression:
        name = token.text.lower()
        if name not in self.functions:
            if near := difflib.get_close_matches(name, self.functions, n=1):
                advice = f"Did you mean {near[0]}?"
            else:
                advice = (
                    f"To multiply, write {token.text}*{bracket}. "
                    f"The functions are {listing(sorted(self.functions), limit=100)}."
                )
            raise self._mistake(token, f"“{token.text}” is not a function. {advice}")
        return self._apply(token, self._arguments(bracket))

    def _arguments(self, bracket: str) -> list[Expression]:
        arguments = [self._expression()]
        while self._take(","):
            arguments.append(self._expression())
        self._close(bracket)
        return arguments

    def _apply(self, token: Token, arguments: list[Expression]) -> Expression:
        build = BUILDERS[token.text.lower()]
        self._check_count(token, len(inspect.signature(build).parameters), arguments)
        return build(*arguments)

    def _check_count(self, token: Token, needed: int, arguments: list[Expression]) -> None:
        if len(arguments) != needed:
            takes = f"{token.text.lower()} takes {count(needed, 'argument')}"
            raise self._mistake(token, f"{takes}, not {len(arguments)}.")

    def _close(self, bracket: str) -> None:
        if not self._take(BRACKETS[bracket]):
            raise self._expected(f"an operator or “{BRACKETS[bracket]}”")


def _refusal(what: str, problem: str) -> InputError:
    return InputError(f"{what[0].upper()}{what[1:]} {problem}")
