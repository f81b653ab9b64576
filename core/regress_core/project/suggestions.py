"""The target and the predictors that a table suggests."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.project.gaps import too_gappy
from regress_core.sheet.computing import sources_of
from regress_core.sheet.names import UNNAMED, name_words
from regress_core.sheet.table import Column, Table

MAX_DEFAULT_LEVELS = 200
_SAMPLE_ROWS = 1_000
_FEWEST_CHANNELS = 100

_NO_NAME = re.compile(rf"{UNNAMED}:? \d+", re.IGNORECASE)
_CHANNEL_NAME = re.compile(r"\D{0,12}\d[\d.,]*(\D{0,6}| ?cm-1)")  # 402.5, X1100, 850 nm
_ROW_NUMBER_NAME = re.compile(
    r"(column \d+|[#№]|s/?n|i|obs|observation|case|record|line|row ?(names?|num)?s?|序号|编号"
    r"|(.* )?(index|idx|no|nr|num|number|n[°º]|#))"
)
# Rows keep these numbers when they are filtered or sorted.
_ROW_LABEL_NAME = re.compile(r"[#№]|row( ?names?| ?(no|num|number))?")
# These may be quantities, and are passed over only if they count the rows, in any order.
_COUNTER_NAME = re.compile(r"((run|std|sort|row) )?order|seq|sequence|entry")
# These may be a detector's reading or a measure, and are keys only if no value recurs.
_KEY_NAME = re.compile(
    r"[cfgioprst]id|[gu]uid|(u?subj|subject|pat|patient|user|row|case|obj|object|record|sample)id"
    r"|(.* )?key|subject|participant|patient|(?!.* of )(.* )?code"
)
_IDENTIFIER_NAME = re.compile(r"(.* )?(id|identifier|uid)|id .*|serial( no| number)?|编号|学号")

_ANSWERS = re.compile(
    r"no yes|n y|false true|ja nein|non oui|no s[ií]|fail(ed)? pass(ed)?|failure success"
    r"|alive dead|died survived|negative positive|absent present"
)

# What a column is taken for, as said of one and of several.
_Reason = tuple[str, str]
_EMPTY = ("is empty", "are empty")
_SPARSE = ("is mostly empty", "are mostly empty")
_GAPPY = ("has gaps that would cost too many rows", "have gaps that would cost too many rows")
_CONSTANT = ("is constant", "are constant")
_ROW_NUMBER = ("numbers the rows", "number the rows")
_IDENTIFIER = ("looks like an identifier", "look like identifiers")
_FREE_TEXT = ("is free text", "are free text")
_MANY_LABELS = (
    f"has more than {MAX_DEFAULT_LEVELS} labels",
    f"have more than {MAX_DEFAULT_LEVELS} labels",
)


class Suggestion(NamedTuple):
    """A target and predictors, by the table's own names. `notes` say what was passed over."""

    target: str
    features: tuple[str, ...]
    notes: tuple[str, ...] = ()


def is_yes_or_no(column: Column) -> bool:
    """Whether it holds two labels, or else 0 and 1, and nothing else."""
    if column.kind != "number":
        return len(column.levels) == 2
    for values in (column.values[:_SAMPLE_ROWS], column.values):
        if not ((values == 0) | (values == 1) | np.isnan(values)).all():
            return False
    return bool((column.values == 0).any() and (column.values == 1).any())


def choose_columns(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    reserved: Iterable[str] = (),
) -> Suggestion:
    """Fill in whichever of the target and the predictors is not given.

    The target is the last numeric column that varies or, failing that, the last with two labels.
    Of just two columns, the second is the target if it holds answers such as yes and no.
    A spectrum's hundred or more numbered channels are not the target, if another column can be,
    and neither is the calendar year.
    The predictors are the other usable ones. Those `reserved` for another role are neither.
    Nor is a computed column, or a source of a chosen one, lest the target explain itself.
    """
    target = None if target is None else table.column(target).name
    given = tuple(dict.fromkeys(table.column(name).name for name in features or ()))
    if target is not None and given:
        return Suggestion(target, given)

    taken = {target, *given, *(table.column(name).name for name in reserved)}
    taken |= {column.name for column in sources_of(table, filter(None, [target, *given]))}
    free = [c for c in table.columns if c.name not in taken and not c.expression]
    reasons = {column: reason for column in free if (reason := _reason_to_pass_over(column))}
    if target is None:
        chosen = _last_possible_target(table, free, reasons, bool(given))
        if _is_constant(chosen) and (varying := _last_varying(free, reasons, bool(given))):
            chosen, later = varying, free[free.index(varying) + 1 :]
            reasons = {c: _CONSTANT for c in later if _is_constant(c)} | reasons
        target = chosen.name
        if given:
            free = free[free.index(chosen) + 1 :]
        else:
            free.remove(chosen)
    if not given:
        usable = _predictors(free, reasons)
        gappy = too_gappy(table.column(target), usable)
        reasons |= dict.fromkeys(map(table.column, gappy), _GAPPY)
        free = [*map(table.column, gappy), *free]  # so that the costliest is named first
        given = tuple(column.name for column in usable if column.name not in gappy)
    passed = {c.name: reasons[c] for c in free if c in reasons and c.name not in given}
    notes = _notes(passed)
    if not given:
        problem = f"{table.name} has no column to predict “{target}” from."
        raise InputError(" ".join([problem, *notes]))
    return Suggestion(target, given, notes)


def _last_possible_target(
    table: Table, free: list[Column], reasons: dict[Column, _Reason], has_predictors: bool
) -> Column:
    candidates = [column for column in free if column not in reasons]
    if len(candidates) == 2 and not has_predictors and _holds_answers(candidates[1]):
        return candidates[1]
    numeric = [
        c for c in free if c.kind == "number" and reasons.get(c) not in (_EMPTY, _ROW_NUMBER)
    ]
    if not any(reasons.get(column) in (None, _SPARSE) for column in numeric):
        numeric = [*filter(is_yes_or_no, candidates)] or numeric
    if not numeric:
        other = " other" if len(free) < len(table.columns) else ""
        raise InputError(
            f"{table.name} has no{other} column of numbers, or of two labels, to be the target. "
            f"It has {quoted(table.names, limit=20)}."
        )
    usable = [column for column in numeric if reasons.get(column) in (None, _SPARSE)]
    usable = [column for column in usable if not _holds_years(column)] or usable
    measured = [column for column in usable if not _CHANNEL_NAME.fullmatch(column.name)]
    is_spectrum = measured and len(usable) - len(measured) >= _FEWEST_CHANNELS
    return (measured if is_spectrum else usable or numeric)[-1]


def _holds_years(column: Column) -> bool:
    if name_words(column.name) not in ("year", "yr"):
        return False
    return bool(np.fmin.reduce(column.values) >= 1800 and np.fmax.reduce(column.values) <= 2100)


def _holds_answers(column: Column) -> bool:
    """Other pairs of labels, such as control and treated, are more often groups to compare."""
    words = sorted(level.casefold() for level in column.levels[:3])
    return bool(_ANSWERS.fullmatch(" ".join(words)))


def _last_varying(
    free: list[Column], reasons: dict[Column, _Reason], has_predictors: bool
) -> Column | None:
    """The last usable numeric column that varies, if that leaves something to predict it from."""
    varying = [column for column in free if not _is_constant(column)]
    numeric = [c for c in varying if c.kind == "number" and reasons.get(c) in (None, _SPARSE)]
    if not numeric:
        return None
    varying.remove(numeric[-1])
    return numeric[-1] if has_predictors or _predictors(varying, reasons) else None


def _is_constant(column: Column) -> bool:
    start = column.values[:_SAMPLE_ROWS]
    if column.kind != "category" and np.fmin.reduce(start) < np.fmax.reduce(start):
        return False
    values = column.values[column.present()]
    return bool(len(values) and (values == values[0]).all())


def _predictors(free: list[Column], reasons: dict[Column, _Reason]) -> list[Column]:
    """The usable columns, or failing those the best of the doubtful numeric ones."""
    if usable := [column for column in free if column not in reasons]:
        return usable
    for reason in (_SPARSE, _ROW_NUMBER, _IDENTIFIER):
        for column in free:
            if reasons[column] == reason and column.kind != "category":
                return [column]
    return []


def _notes(passed: dict[str, _Reason]) -> tuple[str, ...]:
    notes = []
    for reason in dict.fromkeys(passed.values()):
        names = [name for name, why in passed.items() if why == reason]
        notes.append(f"Passed over {quoted(names)}, which {reason[len(names) > 1]}.")
    return tuple(notes)


def _reason_to_pass_over(column: Column) -> _Reason | None:
    n_rows = len(column.values)
    if column.kind == "category":
        if column.refusal:
            return _IDENTIFIER
        n_present = int(np.count_nonzero(column.present()))
    else:
        # A spread of full rows shows that a column is filled, without a pass over all of it.
        full = np.isfinite(column.values[:: max(1, n_rows // _SAMPLE_ROWS)]).all()
        n_present = n_rows if full else int(np.count_nonzero(column.present()))
    if not n_present:
        return None if column.refusal else _EMPTY
    if column.kind == "category" and (reason := _judge_labels(column.levels, n_present)):
        return reason
    if column.kind == "number" and (reason := _judge_numbers(column)):
        return reason
    return _SPARSE if 2 * n_present < n_rows else None


def _judge_labels(levels: Sequence[str], n_present: int) -> _Reason | None:
    wordy = np.mean([len(level.split()) for level in levels[:_SAMPLE_ROWS]]) > 3
    if len(levels) > (0.5 if wordy else 0.8) * n_present:
        return _FREE_TEXT if wordy else _IDENTIFIER if n_present > 2 else _SPARSE
    return _MANY_LABELS if len(levels) > MAX_DEFAULT_LEVELS else None


def _judge_numbers(column: Column) -> _Reason | None:
    name = name_words(column.name)
    unnamed, identifies = _NO_NAME.fullmatch(column.name), _IDENTIFIER_NAME.fullmatch(name)
    counts, is_key = _COUNTER_NAME.fullmatch(name), _KEY_NAME.fullmatch(name)
    if not (unnamed or identifies or counts or is_key or _ROW_NUMBER_NAME.fullmatch(name)):
        return None
    values = column.values[column.present()]
    if (values != np.round(values)).any():
        return None
    if counts or is_key:
        if len(np.unique(values)) < len(values):
            return None
        is_count = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
        return _IDENTIFIER if is_key else _ROW_NUMBER if is_count else None
    steps = np.diff(values)
    saved_index = _ROW_LABEL_NAME.fullmatch(name) or (unnamed and column.name[-2:] in (" 0", " 1"))
    are_years = name.startswith("column ") and 1800 <= values.min() <= values.max() <= 2100
    if not are_years and (abs(steps) == 1).all() and len(set(steps[:_SAMPLE_ROWS])) == 1:
        return _ROW_NUMBER
    if saved_index and len(np.unique(values)) == len(values):
        return _ROW_NUMBER
    return _IDENTIFIER if identifies else None
