"""Reading and writing a line of terms, such as `a + a^2 + b*c`. The text is never run as code.

terms   = [name "~"] sum
sum     = crossed {("+" | "-") crossed}
crossed = product {"*" product}
product = piece {":" piece}
piece   = (name | "log(" name ")") ["^" whole] | "poly(" name "," whole ")"
        | "spline(" name ["," whole] ")" | "season(" name ["," period ["," whole]] ")" | "(" sum ")"
"""

import difflib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from regress_core.base.errors import InputError
from regress_core.base.formatting import listing
from regress_core.expressions.tokens import (
    MAX_CHARACTERS,
    QUOTING_ADVICE,
    RAISED_POWERS,
    Token,
    TokenReader,
    mistake_at,
    write_name,
)

Shape: TypeAlias = Literal["plain", "log", "poly", "spline", "season"]

FUNCTIONS: tuple[Shape, ...] = ("log", "poly", "spline", "season")
PERIOD_DAYS = {"year": 365.2425, "week": 7.0, "day": 1.0}
SUBJECT = "the terms"
MAX_TERMS = 2_000
MAX_POWER = 30
MAX_SPLINE_SIZE = 200
MAX_HARMONICS = 12
SPLINE_SIZE = 4
_INSTEAD_OF_R = {
    **dict.fromkeys(["factor", "c"], "Give the column the type Category, and write just its name."),
    "i": "Write a power as a^2 and a product as a:b. For anything else, compute a column.",
    "offset": "Give the column, without its logarithm, the role Exposure.",
    **dict.fromkeys(["bs", "ns", "s"], "Did you mean spline?"),
}


@dataclass(frozen=True)
class Piece:
    """A function of one predictor, written at `position` in the text.

    `size` is a power, a polynomial's degree, a spline's count or a season's harmonics.
    """

    name: str
    shape: Shape = "plain"
    size: int = 1
    period: str | float = "year"
    position: int = field(default=0, compare=False)

    def __str__(self) -> str:
        return self.write(write_name(self.name))

    def write(self, name: str) -> str:
        if self.shape in ("plain", "log"):
            base = f"log({name})" if self.shape == "log" else name
            return f"{base}^{self.size}" if self.size > 1 else base
        if self.shape != "season":
            return f"{self.shape}({name}, {self.size})"
        period = self.period if isinstance(self.period, str) else f"{self.period:.15g}"
        arguments = [name, period, str(self.size)][: 3 if self.size > 1 else 1 + (period != "year")]
        return f"season({', '.join(arguments)})"


Term: TypeAlias = tuple[Piece, ...]  # their product


def parse_terms(text: str, target: str | None = None) -> list[Term]:
    """Each term once, in the order of the text. If given, `target` is all that may precede "~"."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The terms are longer than the limit of {MAX_CHARACTERS:,} characters.",
            parameter="terms",
        )
    return _Parser(text, SUBJECT).read_all(target)


def predictors_in(text: str) -> list[str]:
    """In the order of the text; none if it has a mistake."""
    try:
        return list(dict.fromkeys(piece.name for term in parse_terms(text) for piece in term))
    except InputError:
        return []


def write_terms(terms: Iterable[Term]) -> str:
    return " + ".join(":".join(map(str, term)) for term in distinct(terms))


def distinct(terms: Iterable[Term]) -> list[Term]:
    """Without repeats: a:b is b:a."""
    first: dict[frozenset[Piece], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), term)
    return list(first.values())


def mistake_in_terms(text: str, position: int, problem: str) -> InputError:
    return InputError(mistake_at(text, position, SUBJECT, problem), parameter="terms")


class _Parser(TokenReader):
    """A recursive descent, with a method for each line of the grammar."""

    def read_all(self, target: str | None) -> list[Term]:
        if tilde := next((token for token in self._tokens if token.text == "~"), None):
            self._read_target(tilde, target)
        terms = self._sum()
        if self.next.kind != "end":
            raise self._expected("“+”, “:” or “*”", QUOTING_ADVICE)
        if not terms:
            raise self._mistake(self.next, "no term is left.")
        return terms

    def _read_target(self, tilde: Token, target: str | None) -> None:
        first, left = self.next, ""
        while (token := self._tokens.pop()) is not tilde:
            left += token.name
        if target is not None and left and target not in (left, f"log({left})", f"sqrt({left})"):
            problem = f"the target is “{target}”. Choose and transform it among the columns."
            raise self._mistake(first, problem)

    def _sum(self) -> list[Term]:
        terms = self._crossed()
        while operator := self._take("+", "-"):
            start, others = self.next, self._crossed()
            if operator == "+":
                terms = self._limited([*terms, *others])
            elif (gone := set(map(frozenset, others))) & set(map(frozenset, terms)):
                terms = [term for term in terms if frozenset(term) not in gone]
            else:
                raise self._mistake(start, "this is not among the terms, so it cannot be removed.")
        return terms

    def _crossed(self) -> list[Term]:
        terms = self._product()
        while self._take("*"):
            others = self._product()
            terms = self._limited([*terms, *others, *self._products(terms, others)])
        return terms

    def _product(self) -> list[Term]:
        terms = self._piece()
        while self._take(":"):
            terms = self._products(terms, self._piece())
        return terms

    def _products(self, first: Sequence[Term], second: Sequence[Term]) -> list[Term]:
        self._check_count(len(first) * len(second))
        return distinct(tuple(dict.fromkeys((*a, *b))) for a in first for b in second)

    def _piece(self) -> list[Term]:
        start = self.next
        if self._take("("):
            return self._bracketed(start)
        if start.text in ("0", "1"):
            raise self._mistake(start, "the intercept is not a term. It has a switch of its own.")
        name = self._name("a name or “(”")
        if start.kind == "name" and self._take("("):
            piece = self._function(start)
        else:
            piece = Piece(name.name, position=name.position)
        if piece.shape in ("plain", "log"):
            if superscript := self._take(*RAISED_POWERS):
                piece = replace(piece, size=int(RAISED_POWERS[superscript]))
            elif self._take("^"):
                piece = replace(piece, size=self._whole("a power", 1, MAX_POWER))
        return [(piece,)]

    def _bracketed(self, start: Token) -> list[Term]:
        with self._nested(start):
            terms = self._sum()
        self._close()
        if self.next.text == "^":
            problem = "only a column has a power. For all pairs, write (a + b + c)*(a + b + c)."
            raise self._mistake(self.next, problem)
        return terms

    def _function(self, token: Token) -> Piece:
        written = {"ln": "log"}.get(token.text.lower(), token.text.lower())
        shape = next((each for each in FUNCTIONS if each == written), None)
        if shape is None:
            near = difflib.get_close_matches(written, FUNCTIONS, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"They are {listing(FUNCTIONS)}."
            advice = _INSTEAD_OF_R.get(written, advice)
            raise self._mistake(token, f"“{token.text}” is not a function of terms. {advice}")
        name = self._name("a column's name")
        piece = Piece(name.name, shape, position=name.position)
        if shape == "poly":
            if not self._take(","):
                raise self._expected("“,” and a degree")
            piece = replace(piece, size=self._whole("a degree", 1, MAX_POWER))
        elif shape == "spline":
            size = self._whole("a count", 3, MAX_SPLINE_SIZE) if self._take(",") else SPLINE_SIZE
            piece = replace(piece, size=size)
        elif shape == "season" and self._take(","):
            piece = replace(piece, period=self._period())
            if self._take(","):
                piece = replace(piece, size=self._whole("a number of harmonics", 1, MAX_HARMONICS))
        self._close()
        return piece

    def _name(self, wanted: str) -> Token:
        if self.next.kind not in ("name", "quoted"):
            raise self._expected(wanted)
        return self._tokens.pop()

    def _period(self) -> str | float:
        if self.next.kind == "number" and 0 < float(self.next.text) < math.inf:
            return float(self._tokens.pop().text)
        if period := self._take(*PERIOD_DAYS):
            return period
        raise self._expected(f"a period: {', '.join(PERIOD_DAYS)} or a number")

    def _whole(self, wanted: str, least: int, most: int) -> int:
        text = self.next.text
        if not (self.next.kind == "number" and text.isdigit() and least <= int(text) <= most):
            raise self._expected(f"{wanted} from {least} to {most}")
        return int(self._tokens.pop().text)

    def _close(self) -> None:
        if not self._take(")"):
            raise self._expected("“)”")

    def _limited(self, terms: Iterable[Term]) -> list[Term]:
        kept = distinct(terms)
        self._check_count(len(kept))
        return kept

    def _check_count(self, n_terms: int) -> None:
        if n_terms > MAX_TERMS:
            raise self._mistake(self.next, f"this makes more than {MAX_TERMS:,} terms.")

    def _ending(self) -> str:
        return f"{self.what} end"

    def _mistake(self, token: Token, problem: str) -> InputError:
        return mistake_in_terms(self.text, token.position, problem)
