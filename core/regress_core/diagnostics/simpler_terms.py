"""Simpler lines of terms, as rivals to a model that may overfit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from regress_core.diagnostics.rivals import terms_parameter, written_terms
from regress_core.expressions.terms import Piece, Term, parse_terms, write_terms
from regress_core.fitting.automatic import set_params
from regress_core.fitting.fit import Fit
from regress_core.project.findings import Remedy

SIZES = (1, 2, 3, 5, 8, 14, 30)
SMALLEST_SPLINE = 4
MOST_RIVALS = 12

Labelled = tuple[str, list[Term]]


def simpler_terms(fit: Fit) -> list[Remedy]:
    """With stiffer curves or fewer interactions. Every predictor stays, and so does every row."""
    parameter = terms_parameter(fit)
    if not parameter or not (written := written_terms(fit)):
        return []
    terms = parse_terms(written)
    names, rivals = _names(terms), dict[str, str]()
    curved = _names([(piece,) for term in terms for piece in term if piece.size > 1])
    kinds = [_without_interactions(terms), *(_stiffer(terms, [name]) for name in curved)]
    if len(curved) > 1:
        kinds.insert(0, _stiffer(terms, curved))
    for label, simpler in (each for turn in zip_longest(*kinds) for each in turn if each):
        if simpler != terms and set(_names(simpler)) == set(names):
            rivals.setdefault(write_terms(simpler), label)
        if len(rivals) == MOST_RIVALS:
            break
    return [set_params(label, {parameter: text}) for text, label in rivals.items()]


def _names(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(piece.name for term in terms for piece in term))


def _without_interactions(terms: list[Term]) -> Iterator[Labelled]:
    """Without any, and then without each that no other rests on."""
    products = [term for term in terms if len(term) > 1]
    if len(products) > 1:
        yield "Drop the interactions", [term for term in terms if len(term) == 1]
    for product in products:
        if not any(set(product) < set(other) for other in products):
            yield f"Drop {write_terms([product])}", [term for term in terms if term != product]


def _stiffer(terms: list[Term], names: Sequence[str]) -> Iterator[Labelled]:
    label = f"Use a simpler curve in {names[0]}" if len(names) == 1 else "Use simpler curves"
    for size in SIZES:
        capped = (
            tuple(_capped(piece, size) if piece.name in names else piece for piece in term)
            for term in terms
        )
        yield label, list(dict.fromkeys(tuple(dict.fromkeys(term)) for term in capped))


def _capped(piece: Piece, size: int) -> Piece:
    """A power that is too high falls to the first, so that no new one appears."""
    if piece.size <= size:
        return piece
    if piece.shape in ("plain", "log"):
        return replace(piece, size=1)
    if piece.shape == "season" or size >= SMALLEST_SPLINE:
        return replace(piece, size=size)
    return Piece(piece.name, "poly" if size > 1 else "plain", size)
