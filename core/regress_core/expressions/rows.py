"""Expressions about a table's rows: the formula language, with conditions, labels and dates.

expression = all {"or" all}
all        = negation {"and" negation}
negation   = {"not"} comparison
comparison = sum {("<" | "<=" | ">" | ">=" | "==" | "!=") sum} | sum ["not"] "in" "(" list ")"
atom       = 'label' | any atom of a formula
"""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.expressions.parser import Parser
from regress_core.expressions.tokens import (
    BRACKETS,
    KEYWORDS,
    MAX_CHARACTERS,
    QUOTING_ADVICE,
    TOKEN,
    Token,
    tokenize,
    write_name,
)
from regress_core.expressions.tree import Call, Expression

COMPARISONS = {
    **{symbol: symbol for symbol in ("<", "<=", ">", ">=", "==", "!=")},
    **{"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="},
}
SUMMARIES = ("mean", "min", "max")
DATE_PARTS = ("year", "month", "day", "weekday", "dayofyear", "hour", "minute")
ARGUMENTS = {"if": 3, "missing": 1, "round": 1, **dict.fromkeys((*SUMMARIES, *DATE_PARTS), 1)}


@dataclass(frozen=True)
class Reference(Expression):
    """A column, and the token that names it."""

    name: str
    token: Token


@dataclass(frozen=True)
class QuotedLabel(Expression):
    """Text in single quotes, which is a date if it stands beside one."""

    text: str
    token: Token


@dataclass(frozen=True)
class Operation(Call):
    """A call of something that formulas do not have."""

    token: Token = field(kw_only=True)


def parse_rows(text: str, names: Collection[str], what: str) -> Expression:
    """The tree of `text`, among columns with these `names`. Messages call the text `what`."""

    def refuse(name: str, is_quoted: bool) -> Expression:
        advice = f"The columns are {quoted(list(names), limit=20)}."
        if not all(map(str.isidentifier, names)):
            advice += QUOTING_ADVICE
        folded = {each.casefold(): each for each in names}
        if near := difflib.get_close_matches(name.casefold(), folded, n=1):
            advice = f"Did you mean {write_name(folded[near[0]])}?"
        raise InputError(f"“{name}” is not a column. {advice} A label goes in single quotes.")

    return _RowParser(text, 0, dict.fromkeys(names, Expression()), refuse, what).read_all()


def references(tree: Expression, *, summarised: bool = True) -> Iterator[Reference]:
    """In the order of the text. `summarised` takes in those inside a mean, minimum or maximum."""
    if isinstance(tree, Reference):
        yield tree
    elif isinstance(tree, Call) and (summarised or not is_summary(tree)):
        for argument in tree.arguments:
            yield from references(argument, summarised=summarised)


def is_summary(tree: Expression) -> bool:
    return isinstance(tree, Operation) and tree.function in SUMMARIES


def rename_column(text: str, old: str, new: str, names: Collection[str]) -> str:
    """`text`, a computed column's or a filter's, once the column `old` among `names` is `new`.

    Labels, functions and constants that are spelled the same stay, and so does a mistyped text.
    """
    try:
        found = {r.token for r in references(parse_rows(text, names, "it")) if r.name == old}
    except InputError:
        return text
    for token in sorted(found, key=lambda token: -token.position):
        before, after = text[: token.position], text[token.position + len(token.text) :]
        left, right = (" " * bool(re.match(r"[^\W²³]", side)) for side in (before[-1:], after))
        text = f"{before}{left}{write_name(new)}{right}{after}"
    return text


def words_in(text: str) -> set[str]:
    """All that may name a column, before there is a table to parse it for."""
    return {token.name for token in tokenize(text[:MAX_CHARACTERS], pattern=_RowParser.pattern)}


def split_conditions(text: str) -> list[str]:
    """The texts that, joined by "and", say the same as `text`."""
    depth, start, parts = 0, 0, []
    for token in tokenize(text, pattern=_RowParser.pattern):
        depth += (token.text in BRACKETS) - (token.text in BRACKETS.values())
        if depth == 0 and token.text.lower() == "or":
            return [f"({text})"]
        if depth == 0 and token.text.lower() == "and":
            parts.append(text[start : token.position])
            start = token.position + len(token.text)
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


class _RowParser(Parser):
    """The parser of formulas, with the lines of the grammar above."""

    pattern = re.compile(
        r"(?P<label>'(?:[^']|'')*'|‘[^’]*’) | (?P<comparison>[<>=!]=|<>) | " + TOKEN.pattern,
        re.VERBOSE,
    )
    functions: ClassVar[Mapping[str, object]] = {**Parser.functions, **ARGUMENTS}

    def _word(self, word: str) -> Token | None:
        return self._tokens.pop() if self.next.text.lower() == word else None

    def _expression(self) -> Expression:
        parts, token = [self._all()], self.next
        while self._word("or"):
            parts.append(self._all())
        return _joined("or", parts, token)

    def _all(self) -> Expression:
        parts, token = [self._negation()], self.next
        while self._word("and"):
            parts.append(self._negation())
        return _joined("and", parts, token)

    def _negation(self) -> Expression:
        words = list(iter(lambda: self._word("not"), None))
        tree = self._comparison()
        for word in words:
            tree = Operation("not", (tree,), token=word)
        return tree

    def _comparison(self) -> Expression:
        left, first = self._sum(), self.next
        if first.text.lower() in ("in", "not"):
            return self._membership(left)
        links: list[Expression] = []
        while (token := self.next).text in COMPARISONS:
            self._tokens.pop()
            right = self._sum()
            links.append(Operation(COMPARISONS[token.text], (left, right), token=token))
            left = right
        if token.text in ("&", "|"):
            raise self._mistake(token, f"write “{'and' if token.text == '&' else 'or'}” here.")
        return _joined("and", links or [left], first)

    def _membership(self, value: Expression) -> Expression:
        negated, token = self._word("not"), self.next
        if not (self._word("in") and (bracket := self._take("(", "["))):
            raise self._expected("“in” and a list in brackets")
        each = [Operation("==", (value, item), token=token) for item in self._arguments(bracket)]
        tree = Operation("or", tuple(each), token=token)
        return Operation("not", (tree,), token=negated) if negated else tree

    def _atom(self) -> Expression:
        token = self.next
        if token.kind == "label":
            return QuotedLabel(self._tokens.pop().text[1:-1].replace("''", "'"), token)
        if token.text in ("'", '"', "‘", "“"):
            raise self._mistake(token, "this quotation mark is not closed.")
        if token.kind == "comparison" or token.text.lower() in KEYWORDS:
            raise self._expected("a number, a name or “(”")
        return super()._atom()

    def _name(self, token: Token, name: str) -> Expression:
        super()._name(token, name)
        return Reference(name, token)

    def _apply(self, token: Token, arguments: list[Expression]) -> Expression:
        name = token.text.lower()
        if name not in ARGUMENTS or (name in Parser.functions and len(arguments) > 1):
            return super()._apply(token, arguments)
        self._check_count(token, ARGUMENTS[name], arguments)
        return Operation(name, tuple(arguments), token=token)


def _joined(word: str, parts: list[Expression], token: Token) -> Expression:
    return parts[0] if len(parts) == 1 else Operation(word, tuple(parts), token=token)
