"""A curve's formula: an expression in which every name that is not a column is a parameter."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.expressions.calculus import variables_in
from regress_core.expressions.parser import BUILDERS, parse
from regress_core.expressions.tokens import MAX_CHARACTERS, tokenize
from regress_core.expressions.tree import Expression, Variable, total

MAX_PARAMETERS = 50


@dataclass(frozen=True)
class Formula:
    """A parsed formula. Variables below `n_columns` are columns, and the rest are `parameters`."""

    tree: Expression
    n_columns: int
    parameters: tuple[str, ...]

    @cached_property
    def column(self) -> int:
        """The first column that it uses: a law's only one."""
        return min(variables_in(self.tree))


def parse_formula(
    text: str,
    columns: Mapping[str, int],
    n_columns: int,
    target: str = "y",
    *,
    origin: float = 0.0,
    unit: float = 1.0,
    first_levels: Mapping[str, Sequence[int]] | None = None,
    misnomers: Mapping[str, str] | None = None,
) -> Formula:
    """A name in `columns` stands for the column at that position; any other is a parameter.

    x stands for (x − `origin`) / `unit`. Each of `first_levels` stands for 1 less the columns
    of its category's other levels. Each of `misnomers` is refused, with its advice.
    """
    levels = tuple((name, tuple(others)) for name, others in (first_levels or {}).items())
    advice = tuple((misnomers or {}).items())
    return _parse(text, tuple(columns.items()), n_columns, target, origin, unit, levels, advice)


@lru_cache(maxsize=64)  # every group and every fold asks for the same
def _parse(
    text: str,
    columns: Sequence[tuple[str, int]],
    n_columns: int,
    target: str,
    origin: float,
    unit: float,
    first_levels: Sequence[tuple[str, Sequence[int]]],
    misnomers: Sequence[tuple[str, str]],
) -> Formula:
    parameters: dict[str, int] = {}
    names: dict[str, Expression] = {name: Variable(index) for name, index in columns}
    if origin:
        names["x"] = names["x"] - origin if origin > 0 else names["x"] + -origin
    if unit != 1:
        names["x"] /= unit
    for name, others in first_levels:
        if others:
            names.setdefault(name, 1 - total(map(Variable, others)))
    usable, advice = quoted(list(names)), dict(misnomers)

    def parameter(name: str, is_quoted: bool) -> Expression:
        if is_quoted and (stem := name.partition("=")[0].strip()) in advice:
            name = stem
        if name in advice:
            raise InputError(advice[name])
        if is_quoted:
            raise InputError(f"“{name}” is not a predictor. The formula can use {usable}.")
        return Variable(parameters.setdefault(name, n_columns + len(parameters)))

    try:
        tree = parse(text, names, parameter, "the formula", start=_right_side(text, target, advice))
        if len(parameters) > MAX_PARAMETERS:
            raise InputError(f"The formula has more than the limit of {MAX_PARAMETERS} parameters.")
        if all(index >= n_columns for index in variables_in(tree)):
            raise InputError(f"The formula uses no predictor. It can use {usable}.")
    except InputError as error:
        raise InputError(str(error), parameter="formula") from None
    return Formula(tree, n_columns, tuple(parameters))


def _right_side(text: str, target: str, advice: Mapping[str, str]) -> int:
    """Where the text goes on after an optional "y =", "f(x) =" or the target's own name."""

    def bare(name: str) -> str:
        return re.sub(r"""[\s"`“”()\[\]]""", "", name.casefold()).replace("ln", "log")

    equals = next((token for token in tokenize(text[:MAX_CHARACTERS]) if token.text == "="), None)
    if equals is None:
        return 0
    left = text[: equals.position].strip()
    for name in advice:  # a level with no quotes round it, as in a * (soil=loam)
        if re.search(rf"\W{re.escape(name)}$", left):
            raise InputError(advice[name])
    head = re.fullmatch(r"(\w*)(\([\w\s,]*\))?", left)
    names_the_result = head and not (head[2] and head[1].lower() in BUILDERS)
    if not names_the_result and bare(left) != bare(target):
        raise InputError(
            f"The left of “=” must be “y” or “{target}”, not “{left}”. "
            "To fit a function of the target, transform its column."
        )
    return equals.position + 1
