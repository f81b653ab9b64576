"""Recognising a quantal table: one column counts events, and another the tries they are out of."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import sample_positions
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.contract.role import CLUSTER, GROUP, TRIALS
from regress_core.project.suggestions import Suggestion, choose_columns
from regress_core.sheet.names import name_words
from regress_core.sheet.table import Table

FEWEST_ROWS = 3
KNOWN_SHARE = 0.8  # of the counts, which must have a total
RUNNING_SHARE = 0.8  # of the steps from row to row, which in a running total go one way
TELLING_ROWS, TELLING_GROWTH = 8, 1.25  # either of which makes that more than chance
ROUNDED_SHARE = 0.0051  # how far a whole percentage can be from its proportion

_NUMBER_OF = r"((n|no|num|number|total|#) ?(of )?)?"
_TRIALS = re.compile(
    rf"n|total( n| number)?|{_NUMBER_OF}(total|trials|tries|attempts|tested|exposed|treated|sown)"
)
# A total beside any other count is as likely to be a sum of money, or of several counts.
_EVENTS = re.compile(
    rf"{_NUMBER_OF}(dead|deaths|died|killed|alive|survived|survivors|affected|infected|cured"
    r"|responded|responding|responders|positives?|success(es)?|failures|events|correct"
    r"|defectives?|germinated|sprouted|hatched|immobile|immobili[sz]ed)"
)


def is_named_as_trials(name: str, of: str) -> bool:
    """Whether `name` is like "total" or "n", and the column `of` like "dead" or "successes"."""
    return bool(_TRIALS.fullmatch(name_words(name)) and _EVENTS.fullmatch(name_words(of)))


def choose_with_trials(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    others: Mapping[str, str] | None = None,
) -> tuple[Suggestion, dict[str, str]] | None:
    """Like `choose_columns`, with the roles `others` and that of the trials, if there are any.

    None is looked for if both the target and the predictors are given, or a role gives weights.
    """
    others = dict(others or {})
    if (target and features) or others.keys() - {GROUP.name, CLUSTER.name}:
        return None
    taken = {table.column(name).name for name in (*(features or ()), *others.values())}
    free = [c for c in table.columns if c.kind == "number" and c.name not in taken]
    totals = [column for column in free if _TRIALS.fullmatch(name_words(column.name))]
    if len(totals) != 1:
        return None
    total, rows = totals[0], sample_positions(table.n_rows)
    counts = [
        column
        for column in ([table.column(target)] if target else free)
        if column in free and is_named_as_trials(total.name, column.name)
        if _is_out_of(column.values, total.values)
    ]
    if not counts:
        return None
    events = counts[0]
    restated = [
        column.name
        for column in free
        if column not in (events, total)
        and _restates(column.values[rows], events.values[rows], total.values[rows])
    ]
    outcome = {events.name, total.name, *restated}
    if any(column.name not in outcome for column in counts):
        return None
    with suppress(InputError):  # nothing is left to be the predictor
        if choose_columns(table, target, features, others.values()).target in outcome:
            reserved = [*others.values(), total.name, *restated]
            choice = choose_columns(table, events.name, features, reserved)
            if restated and not features:
                note = f"Passed over {quoted(restated)}, worked out from “{events.name}”."
                choice = choice._replace(notes=(*choice.notes, note))
            return choice, others | {TRIALS.name: total.name}
    return None


def _is_out_of(events: Array, total: Array) -> bool:
    counted = np.isfinite(events)
    events, total = events[counted], total[counted]
    if len(events) < FEWEST_ROWS or np.mean(known := np.isfinite(total)) < KNOWN_SHARE:
        return False
    events, total = events[known], total[known]
    whole = (events % 1 == 0) & (total % 1 == 0)
    within = (events >= 0) & (events <= total)
    # With only 0 and 1, each row is more likely one subject, and the total something measured.
    varied = events.max() > 1 and (events < total).any()
    return bool((whole & within).all() and varied and not _is_running(total, events))


def _is_running(total: Array, events: Array) -> bool:
    """Whether it adds up the rows so far, in either direction, as a daily tally does."""
    steps = np.diff(total)
    if not (moves := steps != 0).any():
        return False
    one_way = max(np.mean(steps > 0), np.mean(steps < 0)) > RUNNING_SHARE
    by_events = (steps == events[1:]) | (-steps == events[:-1])
    is_telling = len(total) >= TELLING_ROWS or total.max() > TELLING_GROWTH * total.min()
    return bool((one_way and is_telling) or by_events[moves].sum() > max(moves.sum() / 2, 1))


def _restates(values: Array, events: Array, total: Array) -> bool:
    """Whether they are the rest of the total, or either part as a proportion or a percentage."""
    known = np.isfinite(values + events + total) & (total > 0)
    if np.count_nonzero(known) < FEWEST_ROWS:
        return False
    values, events, total = values[known], events[known], total[known]
    return bool((values == total - events).all()) or any(
        np.abs(values / scale - part / total).max() < ROUNDED_SHARE
        for part in (events, total - events)
        for scale in (1, 100)
    )
