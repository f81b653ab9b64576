"""Changing a line of terms a step at a time, and keeping it in step with the chosen predictors."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Any

from regress_core.base.errors import InputError
from regress_core.contract.method import MethodInfo
from regress_core.expressions.terms import (
    MAX_POWER,
    Piece,
    Term,
    parse_terms,
    predictors_in,
    write_terms,
)
from regress_core.project.analysis import Analysis
from regress_core.sheet.table import Table


def terms_of_basis(
    values: Mapping[str, Any], features: Sequence[str], curved: Collection[str]
) -> list[Term]:
    """The model that the `values` of a basis's fields describe, in which only `curved` can bend.

    Bells and steps have no terms, and become straight lines.
    """
    basis, size = values.get("basis", "polynomial"), values.get("degree")
    degree = min(size, MAX_POWER) if basis == "polynomial" and isinstance(size, int) else 1

    def pieces(name: str) -> list[Piece]:
        if name in curved and basis == "spline":
            return [Piece(name, "spline", values["count"])]
        powers = range(2, degree + 1) if name in curved else ()
        return [Piece(name, size=power) for power in (1, *powers)]

    pairs = combinations(map(Piece, features), 2) if values.get("interactions") else ()
    return [*((piece,) for name in features for piece in pieces(name)), *pairs]


def terms_in(text: str) -> list[Term] | None:
    """None if the text has a mistake."""
    try:
        return parse_terms(text)
    except InputError:
        return None


def with_term(terms: Sequence[Term], new: Term) -> list[Term]:
    """With the main effects that `new` rests on. A spline or a log takes the line's place."""
    piece = new[0]
    if len(new) == 1 and piece.shape in ("spline", "log"):

        def is_superseded(old: Piece) -> bool:
            covered = ("plain", "poly") if piece.shape == "spline" else ("plain",)
            return old.name == piece.name and old.shape in covered

        changed = [tuple(piece if is_superseded(old) else old for old in term) for term in terms]
        return [*(tuple(dict.fromkeys(term)) for term in changed), new]
    if len(new) == 1 and piece.size > 1 and piece.shape == "plain":
        return [*terms, (Piece(piece.name),), new]
    return [*terms, *((each,) for each in new), new]


def main_pieces(terms: Sequence[Term], name: str) -> list[Piece]:
    """The forms in which a predictor stands alone, and so can enter an interaction."""
    return [term[0] for term in terms if len(term) == 1 and term[0].name == name] or [Piece(name)]


def named_in_terms(analysis: Analysis, method: MethodInfo | None) -> list[str]:
    """Empty if the method takes no terms, or they are blank or have a mistake."""
    naming = method.naming if method else None
    text = analysis.params.get(naming.parameter) if naming and naming.syntax == "terms" else None
    return predictors_in(text) if isinstance(text, str) else []


def in_step(before: Analysis, after: Analysis, method: MethodInfo | None, table: Table) -> Analysis:
    """`after`, in which the terms follow a change of predictors, or these a change of terms."""
    naming = method.naming if method and before.method == after.method else None
    if not naming or not (named := named_in_terms(after, method)):
        return after
    text, roles = after.params[naming.parameter], after.roles
    if text != before.params.get(naming.parameter):
        features = [name for name in table.names if name in named and name != roles.target]
        if len(features) < len(named):
            return after
        used = (roles.target, *features)
        transforms = {name: how for name, how in roles.transforms.items() if name in used}
        return after.changed(roles=roles.changed(features=features, transforms=transforms))
    gone = {*before.roles.features, roles.target} - set(roles.features)
    new = [name for name in roles.features if name not in (*before.roles.features, *named)]
    if not (new or gone.intersection(named)):
        return after
    kept = [term for term in parse_terms(text) if not any(piece.name in gone for piece in term)]
    text = write_terms([*kept, *((Piece(name),) for name in new)])
    return after.changed(params={**after.params, naming.parameter: text})
