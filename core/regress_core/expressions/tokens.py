"""The words of formulas, terms and expressions about rows, and what their parsers share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from regress_core.base.errors import InputError

MAX_CHARACTERS = 2_000
MAX_DEPTH = 50

TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>[^\W\d²³][^\W²³]*)
      | (?P<quoted>"(?:[^"]|"")+"|`[^`]+`|“[^”]+”)
      | (?P<symbol>\*\*|\S)""",
    re.VERBOSE,
)
SYMBOLS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/"}
RAISED_POWERS = {"²": 2.0, "³": 3.0}
BRACKETS = {"(": ")", "[": "]"}
KEYWORDS = ("and", "or", "not", "in")
QUOTING_ADVICE = " Put a name in double quotes if it has spaces or symbols."


@dataclass(frozen=True)
class Token:
    """A number, name, quoted name or symbol, and where in the text it starts."""

    kind: str
    text: str
    position: int

    @property
    def name(self) -> str:
        """Its text without the quotes."""
        return self.text[1:-1].replace('""', '"') if self.kind == "quoted" else self.text


def tokenize(text: str, start: int = 0, pattern: re.Pattern[str] = TOKEN) -> Iterator[Token]:
    for match in pattern.finditer(text, start):
        yield Token(match.lastgroup or "", SYMBOLS.get(match[0], match[0]), match.start())


def mistake_at(text: str, at: int, what: str, problem: str) -> str:
    """A message that points at a place in `text`, which it calls `what`."""
    excerpt = f"{text[max(at - 15, 0) : at]}▸{text[at : at + 15]}"
    return f"At character {at + 1} of {what} ({excerpt}): {problem}"


def names_in(text: str) -> list[Token]:
    """The names, in order, other than those of functions."""
    return [
        token
        for token, following in pairwise([*tokenize(text), Token("end", "", len(text))])
        if token.kind == "quoted" or (token.kind == "name" and following.text not in BRACKETS)
    ]


def place_of(sign: str, text: str) -> int:
    """Where the first `sign` outside any quoted name is, or 0 if there is none."""
    return next((token.position for token in tokenize(text) if token.text == sign), 0)


def write_name(name: str) -> str:
    """A column's name as it must be typed: in double quotes, unless it is a plain word."""
    found = TOKEN.fullmatch(name)
    is_plain = found and found.lastgroup == "name" and name.lower() not in KEYWORDS
    return name if is_plain else '"' + name.replace('"', '""') + '"'


class TokenReader:
    """The base of a recursive descent through `text`, which its messages call `what`."""

    pattern: ClassVar[re.Pattern[str]] = TOKEN

    def __init__(self, text: str, what: str, start: int = 0) -> None:
        self.text, self.what = text, what
        self._tokens = [*tokenize(text, start, self.pattern), Token("end", "", len(text))][::-1]
        self._depth = 0

    @property
    def next(self) -> Token:
        return self._tokens[-1]

    def _take(self, *symbols: str) -> str | None:
        return self._tokens.pop().text if self.next.text in symbols else None

    @contextmanager
    def _nested(self, start: Token) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._mistake(start, f"this is nested past the limit of {MAX_DEPTH} levels.")
        yield
        self._depth -= 1

    def _ending(self) -> str:
        return f"{self.what} ends"

    def _expected(self, wanted: str, advice: str = "") -> InputError:
        found = self._ending() if self.next.kind == "end" else f"found “{self.next.text}”"
        return self._mistake(self.next, f"expected {wanted}, but {found}.{advice}")

    def _mistake(self, token: Token, problem: str) -> InputError:
        return InputError(mistake_at(self.text, token.position, self.what, problem))
