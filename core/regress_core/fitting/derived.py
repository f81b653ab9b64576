"""Quantities computed from a model's estimates, such as a half-life, with errors and intervals."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number, listing
from regress_core.contract.estimates import Estimates, coefficient_table
from regress_core.contract.model import Coefficient
from regress_core.expressions.calculus import (
    Value,
    degree,
    differentiate,
    evaluate,
    substitute,
    variables_in,
    walk,
)
from regress_core.expressions.parser import parse_with_names
from regress_core.expressions.tokens import tokenize
from regress_core.expressions.tree import Expression, Variable
from regress_core.fitting.monotonic import map_interval

MAX_OPERATIONS = 5_000  # once the earlier quantities that it uses are written out
MAX_CORNERS_OF = 12  # estimates


@dataclass(frozen=True)
class Derived:
    """A derived quantity: its `figures`, or else the `error` that says why it has none."""

    name: str
    expression: str
    figures: Coefficient | None
    error: str | None = None


def derive(
    estimates: Estimates | None,
    quantities: Mapping[str, str],
    model_name: str,
    coefficients: Sequence[Coefficient] = (),
) -> tuple[Derived, ...]:
    """Each of `quantities`, a name with its expression in the estimates and earlier quantities.

    The standard error is the delta method's, √(gᵀΣg) for the gradient g, and so is the interval,
    unless the quantity is monotonic in its one uncertain estimate. It is then the image of that
    estimate's interval, which is taken from `coefficients` if they have one. A quantity of several
    estimates that keeps its sign across their intervals gets its own on the log scale, if theirs
    are lopsided or it would otherwise cross zero. It is open where an open one pulls it.
    """
    if estimates is None:
        return tuple(
            Derived(
                name, text, None, f"{model_name} gives no estimates from which to derive “{name}”."
            )
            for name, text in quantities.items()
        )
    earlier: dict[str, Expression] = {}
    results = []
    for position, (name, text) in enumerate(quantities.items()):
        try:
            tree = _read(name, text, estimates.names, earlier, list(quantities))
            with np.errstate(all="ignore"):
                figures = _figures(name, tree, estimates, coefficients)
            results.append(Derived(name, text, figures))
        except InputError as error:
            results.append(Derived(name, text, None, str(error)))
            tree = Variable(len(estimates.names) + position)  # which marks whatever uses it
        if name not in estimates.names:
            earlier[name] = tree
    return tuple(results)


def _read(
    name: str,
    text: str,
    terms: Sequence[str],
    earlier: Mapping[str, Expression],
    quantities: Sequence[str],
) -> Expression:
    """The tree of a quantity, in which every variable is an estimate."""
    if not name.strip():
        raise InputError(f"The quantity {text} needs a name.")
    if name in terms:
        raise InputError(f"“{name}” is the name of a coefficient. Give the quantity another.")
    _check_quoting(name, text, terms)
    tree = parse_with_names(text, terms, f"the quantity “{name}”", earlier)
    if any(islice(walk(tree), MAX_OPERATIONS, None)):
        raise InputError(f"“{name}” has more than the limit of {MAX_OPERATIONS:,} operations.")
    uses = Counter(terms)
    for index in sorted(variables_in(tree)):
        if index >= len(terms):
            failed = quantities[index - len(terms)]
            raise InputError(f"“{name}” uses “{failed}”, which could not be computed.")
        if uses[terms[index]] > 1:
            raise InputError(
                f"“{name}” uses “{terms[index]}”, but two coefficients have that name."
            )
    return tree


def _check_quoting(name: str, text: str, terms: Sequence[str]) -> None:
    """Refuse a bare x^2 where a term has that name: it would be read as the square of another."""

    def spelling(text: str) -> str:
        return "".join(f"\0{token.text}" for token in tokenize(text)) + "\0"

    typed = spelling(text)
    for term in terms:
        if (spelt := spelling(term)).count("\0") > 2 and spelt in typed:
            raise InputError(
                f'In “{name}”, write "{term}" in double quotes to mean that coefficient. '
                "To mean arithmetic on other coefficients, put each of their names in quotes."
            )


def _figures(
    name: str, tree: Expression, estimates: Estimates, coefficients: Sequence[Coefficient]
) -> Coefficient:
    values, errors = estimates.values.tolist(), estimates.std_errors()
    used = sorted(variables_in(tree))
    uncertain = [index for index in used if errors[index] != 0]
    value, slopes = differentiate(tree, values, uncertain)
    if not math.isfinite(value):
        place = [f"{estimates.names[index]} = {format_number(values[index])}" for index in used]
        at = f" at {listing(place)}" if place else ""
        raise InputError(f"“{name}” is undefined or too large{at}.")
    error = estimates.std_error_of(uncertain, np.array(slopes))
    if not uncertain or not math.isfinite(error):
        return Coefficient(name, float(value))
    [figures] = coefficient_table([name], np.array([value]), np.array([error]), estimates.df)
    linearised = estimates.coefficients()
    given = {own.term: own for own in coefficients if (own.lower, own.upper) != (None, None)}
    sources = [given.get(linearised[index].term, linearised[index]) for index in uncertain]
    intervals = np.array([_ends_of(source) for source in sources])
    if len(uncertain) > 1:
        plain = np.array([_ends_of(linearised[index]) for index in uncertain])
        lopsided = not np.allclose(intervals, plain, rtol=1e-9, atol=0)
        keeps_sign = _keeps_sign(tree, values, uncertain, intervals, value)
        return _within_range(figures, intervals, np.array(slopes), keeps_sign, lopsided)

    [index] = uncertain
    curve = substitute(tree, {other: values[other] for other in used if other != index})

    def along(points: Array) -> tuple[Array, Array]:
        heights, [gradients] = differentiate(curve, [points] * (index + 1), [index])
        return heights, np.broadcast_to(gradients, points.shape)

    lower, upper = (end if math.isfinite(end) else None for end in intervals[0].tolist())
    ends = map_interval(along, values[index], errors[index], (lower, upper))
    if ends is None:
        return figures
    if degree(tree, uncertain) > 1:  # a t test of zero could contradict a lopsided interval
        figures = replace(figures, t_value=None, p_value=None)
    lower, upper = _ends_of(replace(figures, lower=ends[0], upper=ends[1]))
    return replace(figures, lower=lower, upper=upper)


def _ends_of(figures: Coefficient) -> tuple[float, float]:
    lower = -math.inf if figures.lower is None else figures.lower
    return lower, math.inf if figures.upper is None else figures.upper


def _keeps_sign(
    tree: Expression, values: list[float], uncertain: list[int], intervals: Array, value: float
) -> bool:
    """Whether a quantity that is not linear has one sign at every corner of these intervals."""
    if degree(tree, uncertain) <= 1 or len(uncertain) > MAX_CORNERS_OF:
        return False
    closed = np.where(np.isfinite(intervals), intervals, np.array(values)[uncertain, None])
    variables: list[Value] = list(values)
    for index, corners in zip(uncertain, np.meshgrid(*closed), strict=True):
        variables[index] = corners
    return bool(np.all(np.sign(value) * evaluate(tree, variables) > 0))


def _within_range(
    delta: Coefficient, intervals: Array, slopes: Array, keeps_sign: bool, lopsided: bool
) -> Coefficient:
    """The `delta` method's figures for a quantity of several estimates with these `intervals`."""
    value, (lower, upper) = delta.estimate, _ends_of(delta)
    if keeps_sign and (lopsided or lower < 0 < upper):
        factor = float(np.exp((upper - value) / abs(value)))
        lower, upper = sorted((value / factor, value * factor))
    pulls = (slopes[:, None] * intervals)[np.isinf(intervals)]
    lower = -math.inf if (pulls < 0).any() else lower
    upper = math.inf if (pulls > 0).any() else upper
    if (lower, upper) == _ends_of(delta):
        return delta
    return replace(delta, t_value=None, p_value=None, lower=lower, upper=upper)
