"""The order in which terms are shown, which need not be that in which a model holds them."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

T = TypeVar("T")
_NUMBER = re.compile(r"(?:^-)?\d+(?:\.\d+)?")


def in_level_order(rows: Iterable[T], term_of: Callable[[T], str]) -> list[T]:
    """With neighbours whose levels differ only in a number put in its order: lot=2, then lot=10."""

    def shape(row: T) -> tuple[str, list[str]]:
        name, _, level = term_of(row).partition("=")
        return name, _NUMBER.split(level)

    def numbers(row: T) -> list[float]:
        return list(map(float, _NUMBER.findall(term_of(row).partition("=")[2])))

    return [row for _, alike in groupby(rows, shape) for row in sorted(alike, key=numbers)]
