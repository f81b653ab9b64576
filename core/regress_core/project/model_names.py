"""Names that say how a model differs from another that would be called the same."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number, listing
from regress_core.expressions.terms import parse_terms
from regress_core.expressions.tokens import write_name
from regress_core.project.analysis import Analysis

MOST_TERMS = 4
_ADDEND = re.compile(r'(?:"[^"]*"|\([^)]*\)|[^+])+')


def distinct_name(name: str, analysis: Analysis, taken: Mapping[str, Analysis]) -> str:
    """`name` or, if that is `taken`, it and the differences: "Linear, with tenure^2"."""
    while name in taken and (parts := list(_differences(analysis, taken[name]))):
        name = ", ".join([name, *parts])
    return unused_name(name, taken)


def unused_name(name: str, taken: Mapping[str, Analysis]) -> str:
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in names if each not in taken)


def _differences(new: Analysis, old: Analysis) -> Iterator[str]:
    for word, one, other in (("with", new, old), ("without", old, new)):
        theirs = {term for terms in _addends(other).values() for term in terms}
        if own := [text for text, terms in _addends(one).items() if not terms <= theirs]:
            more = f" + {len(own) - MOST_TERMS:,} more" * (len(own) > MOST_TERMS)
            yield f"{word} {' + '.join(own[:MOST_TERMS])}{more}"
    for name, value in new.params.items():
        if name != "terms" and value != old.params.get(name):
            yield from _describe(name.replace("_", " "), value, old.params.get(name))
    if unset := [name for name in old.params if name != "terms" and name not in new.params]:
        yield f"default {listing(unset)}"
    for column, level in new.roles.references.items():
        if level != old.roles.references.get(column):
            yield f"{column} against {level}"
    if new.excluded != old.excluded:
        yield "other rows"


def _addends(analysis: Analysis) -> dict[str, frozenset[object]]:
    """Each part of the terms as it was typed, or each predictor, with the terms that it means."""
    text = str(analysis.params.get("terms") or "").rpartition("~")[2]
    found = {}
    for part in _ADDEND.findall(text) or map(write_name, analysis.roles.features):
        with suppress(InputError):
            found[part.strip()] = frozenset[object](map(frozenset, parse_terms(part)))
    return found


def _describe(name: str, value: Any, old: Any) -> Iterator[str]:
    match value:
        case bool():
            yield name if value else f"no {name}"
        case float():
            yield f"{name} {format_number(value, 6)}"
        case [{"name": _}, *_]:  # a table, such as that of a formula's parameters
            before = {row.get("name"): row for row in old or ()}
            for row in value:
                was = before.get(row["name"], {})
                for key, cell in row.items():
                    if key != "name" and cell != was.get(key) and (cell or key in was):
                        yield from (f"{row['name']} {each}" for each in _describe(key, cell, None))
        case list() | tuple():
            yield f"{name} {' + '.join(map(str, value))}" if value else f"default {name}"
        case _:
            yield f"{name} {'automatic' if value is None else value}"
