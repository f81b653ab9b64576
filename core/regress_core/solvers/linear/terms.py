"""From a line of terms to a design, whose columns are those that R's `lm` would make."""

import difflib
import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.predictor import Predictor
from regress_core.expressions.terms import (
    PERIOD_DAYS,
    Piece,
    Term,
    mistake_in_terms,
    parse_terms,
)
from regress_core.solvers.linear.blocks import Splines
from regress_core.solvers.linear.design import Design, Effect, keys_of
from regress_core.solvers.linear.layout import Block
from regress_core.solvers.linear.monomials import (
    Atom,
    Key,
    Logarithm,
    Monomial,
    OneSpline,
    Power,
    ReferenceLevel,
    Wave,
    key_of,
)
from regress_core.solvers.linear.placing import (
    column_range,
    learn_powers,
    level_block,
    scale_for,
    varying_columns,
)

SECONDS_IN_DAY = 86_400.0
MAX_COLUMNS = 5_000  # only stops the counting; the limit on a model's size is lower
MAX_CENTRED_TERMS = 256  # that one column may multiply out into

Named: TypeAlias = tuple[str, Atom]


class Planned(NamedTuple):
    """One column of a term, before anything is centred."""

    name: str
    atoms: tuple[Atom, ...]


class Plan(NamedTuple):
    """The columns of each term, and the predictors that were left out as they never vary."""

    columns: dict[Term, list[Planned]]
    constant: tuple[str, ...]

    @property
    def size(self) -> int:
        return sum(map(len, self.columns.values()))


def plan_terms(data: Data, text: str, intercept: bool) -> Plan:
    """Main effects come first, then pairs and so on. A column that two terms share is the first's.

    A category is coded against its reference where an earlier term, or the intercept, covers the
    term without it. Otherwise every level has a column.
    """
    predictors = {predictor.name: predictor for predictor in data.predictors}
    terms = sorted(parse_terms(text, data.target), key=len)
    for piece in dict.fromkeys(piece for term in terms for piece in term):
        if problem := _fault_in(piece, predictors, data):
            raise mistake_in_terms(text, piece.position, problem)

    varying = data.cached(varying_columns, True)
    named = dict.fromkeys(predictors[piece.name] for term in terms for piece in term)
    flat = {each.name: each for each in named if not any(c in varying for c in each.columns)}
    plan: dict[Term, list[Planned]] = {}
    seen: set[Key] = set()
    has_constant = intercept
    for term in terms:
        if any(piece.name in flat for piece in term):
            continue
        choices = []
        for piece in term:
            predictor, rest = predictors[piece.name], set(term) - {piece}
            every_level = bool(predictor.levels) and not (
                any(rest <= set(earlier) for earlier in plan) if rest else has_constant
            )
            has_constant |= every_level and not rest
            choices.append(list(_atoms_of(piece, predictor, data, every_level)))
        if len(seen) + math.prod(map(len, choices)) > MAX_COLUMNS:
            problem = f"this takes the model past {MAX_COLUMNS:,} columns. Use fewer terms."
            raise mistake_in_terms(text, term[0].position, problem)
        plan[term] = []
        for parts in product(*reversed(choices)):  # the first piece varies fastest
            column = _multiply(parts[::-1])
            if (key := key_of(column.atoms)) not in seen:
                seen.add(key)
                plan[term].append(column)
    if not plan:
        raise InputError(f"No term is left: every row has the same {quoted(list(flat))}.")
    return Plan(plan, tuple(data.names[c] for p in flat.values() for c in p.columns[:1]))


def design_of_terms(data: Data, text: str, intercept: bool, task: Task) -> Design:
    """A predictor's powers, from the first up, become one block, however they were written."""
    plan = data.cached(plan_terms, text, intercept)
    planned = {key_of(column.atoms) for columns in plan.columns.values() for column in columns}
    blocks: list[Block] = []
    places: dict[Key, int] = {frozenset(): 0} if intercept else {}
    for step, columns in enumerate(plan.columns.values()):
        part = task.part(step / len(plan.columns), (step + 1) / len(plan.columns))
        for column in columns:
            if key_of(column.atoms) not in places:
                block = _block_for(column, data, intercept, planned, places, part)
                blocks.append(block)
                places |= {key: len(places) + offset for offset, key in enumerate(keys_of(block))}

    def write(piece: Piece) -> str:
        predictor = next(each for each in data.predictors if each.name == piece.name)
        if predictor.levels or _is_logged(piece, predictor, data):
            return piece.write(piece.name)
        return piece.write(data.names[predictor.columns[0]])

    effects = tuple(
        Effect(
            pieces=tuple(map(write, term)),
            predictors=tuple(dict.fromkeys(piece.name for piece in term)),
            columns=tuple(places[key_of(column.atoms)] for column in columns),
        )
        for term, columns in plan.columns.items()
        if columns
    )
    return Design(
        names=data.names,
        intercept=intercept,
        blocks=tuple(blocks),
        constant=plan.constant,
        effects=effects,
    )


def _fault_in(piece: Piece, predictors: dict[str, Predictor], data: Data) -> str | None:
    name, predictor = piece.name, predictors.get(piece.name)
    if predictor is None:
        if data.target in (name, f"log({name})", f"log(1 + {name})", f"sqrt({name})"):
            return f"“{name}” is the target, so it cannot be a term."
        near = difflib.get_close_matches(name, predictors, n=1)
        advice = f"Did you mean “{near[0]}”?" if near else f"There is {quoted(list(predictors))}."
        return f"“{name}” is not a column. {advice}"
    if predictor.levels:
        plain = piece == Piece(name)
        return None if plain else f"“{name}” is a category, and {piece} needs a number."
    if piece.shape == "season" and isinstance(piece.period, str) and not predictor.clock:
        example = Piece(name, "season", period=12.0)
        return f"“{name}” is not a date, so its season needs a period, as in {example}."
    if piece.shape == "log" and not _is_logged(piece, predictor, data):
        if predictor.clock:
            return f"“{name}” holds dates, which have no logarithm."
        column = predictor.columns[0]
        if (low := data.cached(column_range, column)[0]) <= 0:
            return (
                f"{piece} needs values above 0, but “{data.names[column]}” goes down to "
                f"{format_number(low, 6)}."
            )
    return None


def _is_logged(piece: Piece, predictor: Predictor, data: Data) -> bool:
    """Whether the column's own transform has already taken the logarithm that `piece` asks for."""
    return piece.shape == "log" and data.names[predictor.columns[0]] == f"log({piece.name})"


def _atoms_of(piece: Piece, predictor: Predictor, data: Data, every_level: bool) -> Iterator[Named]:
    if predictor.levels:
        if every_level:
            yield f"{piece.name}={predictor.levels[0]}", ReferenceLevel(columns=predictor.columns)
        yield from ((data.names[column], Power(column=column)) for column in predictor.columns)
        return
    column, *marks_of_gaps = predictor.columns
    name, (low, high) = data.names[column], data.cached(column_range, column)
    if piece.shape == "spline":
        splines = Splines(column=column, size=piece.size, low=low, high=high)
        for index, label in enumerate(splines.names(data.names)):
            yield label, OneSpline(splines=splines, index=index)
    elif piece.shape == "season":
        yield from _waves(piece, predictor, name)
    elif piece.shape == "log" and not _is_logged(piece, predictor, data):
        yield piece.write(name), Logarithm(column=column, power=piece.size)
    else:
        for power in range(1 if piece.shape == "poly" else piece.size, piece.size + 1):
            yield name, Power(column=column, power=power, low=low, high=high)
    yield from ((data.names[mark], Power(column=mark)) for mark in marks_of_gaps)


def _waves(piece: Piece, predictor: Predictor, name: str) -> Iterator[Named]:
    """A date's seasons start from 1970, whichever rows are fitted. Its periods are in days."""
    origin, unit = predictor.clock or (0.0, 1.0)
    named = isinstance(piece.period, str)
    length = PERIOD_DAYS[piece.period] if isinstance(piece.period, str) else piece.period
    length *= SECONDS_IN_DAY if predictor.clock else 1
    period = piece.period if named else format_number(float(piece.period), 12)
    for harmonic in range(1, piece.size + 1):
        label = f"{name}, {period}" + (f"/{harmonic}" if harmonic > 1 else "")
        for kind in ("sin", "cos"):
            wave = Wave(
                kind=kind,
                column=predictor.columns[0],
                period=length / harmonic / unit,
                shift=origin % length / unit,
            )
            yield f"{kind}({label})", wave


def _multiply(parts: Sequence[Named]) -> Planned:
    """With the powers of one column gathered: a:a^2 is a^3."""
    gathered: dict[object, Named] = {}
    for place, (name, atom) in enumerate(parts):
        slot = atom.column if isinstance(atom, Power) else (place,)
        if slot in gathered and isinstance(before := gathered[slot][1], Power):
            assert isinstance(atom, Power)
            atom = atom.changed(power=before.power + atom.power)
        gathered[slot] = name, atom
    names = (
        f"{name}^{atom.power}" if isinstance(atom, Power) and atom.power > 1 else name
        for name, atom in gathered.values()
    )
    return Planned(" × ".join(names), tuple(atom for _, atom in gathered.values()))


def _block_for(
    column: Planned,
    data: Data,
    intercept: bool,
    planned: set[Key],
    earlier: dict[Key, int],
    task: Task,
) -> Block:
    """The block that holds `column`."""
    match column.atoms:
        case [Power(column=place)] if data.categories[place] is not None:
            return level_block(place)
        case [Power(column=place, power=power)]:
            degree = 0
            while frozenset({(place, degree + 1)}) in planned:
                degree += 1
            if power <= degree:
                return learn_powers(data, place, degree, intercept, task)
        case [OneSpline(splines=splines)]:
            return splines
    return _centred(column, data, earlier)


def _centred(column: Planned, data: Data, earlier: dict[Key, int]) -> Monomial:
    """With each number centred on its mean, if the `earlier` columns can take up the difference."""
    block = Monomial(name=column.name, atoms=column.atoms)
    for place, atom in enumerate(column.atoms):
        if not isinstance(atom, Power) or data.categories[atom.column] is not None:
            continue
        for centre in (data.cached(_mean, atom.column), 0.0):
            moved = atom.changed(centre=centre)
            moved = moved.changed(scale=scale_for(moved.reach))
            trial = block.changed(atoms=(*block.atoms[:place], moved, *block.atoms[place + 1 :]))
            if not centre or _can_multiply_out(trial, earlier):
                block = trial
                break
    return block


def _can_multiply_out(block: Monomial, earlier: dict[Key, int]) -> bool:
    if math.prod(atom.power + 1 for atom in block.powers if atom.centre) > MAX_CENTRED_TERMS:
        return False
    own = block.key
    return all(key == own or key in earlier for key, _ in block.multiplied_out(np.float64))


def _mean(data: Data, column: int) -> float:
    return float(np.average(data.x[:, column], weights=data.given_weights))
