"""Recognising, by their names, columns that hold the standard errors of others."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.contract.role import SIGMA, SIGMA_X, WEIGHTS
from regress_core.project.suggestions import Suggestion, choose_columns
from regress_core.sheet.names import name_words
from regress_core.sheet.table import Column, Table

POSITIVE_SHARE = 0.8  # a few zeros or slips of sign are named later, and do not hide the column

_MARK = (
    r"(sigma|sig|σ|±|\+/?|s ?d|s ?e|s ?e ?m|st ?dev|std ?dev|std|std ?err(or)?|err(ors?)?( bars?)?"
    r"|standard (deviation|error)|unc|uncert|uncertainty)"
)
_SUSPECT = re.compile(rf"^{_MARK}( |[xy]?$)|(^[xy]| ){_MARK}$")
_OF_THE_MEAN = re.compile(r"\b(s ?e( ?m)?|std ?err(or)?|standard error)\b")
_COUNT = re.compile(r"n|n? ?rep(licate)?s|n obs|sample size")
_AVERAGE = r"(mean|avg|average|value)"
# Alone, these are as likely to name what was measured as its error.
_DOUBTFUL = re.compile(r"sig|errors?")


def is_named_as_error(name: str, of: str, symbol: str) -> bool:
    """Whether `name` is like "y_err" or "sd_mass", for the column `of`, whose `symbol` is x or y.

    A bare "sigma", "sd" or "±" counts as y's.
    """
    if ("%" in name and "%" not in of) or re.match(r"Se\b", name):
        return False  # a relative error, or selenium
    words, stem = _words(name), re.sub(rf"^{_AVERAGE} | {_AVERAGE}$", "", _words(of))
    whose = f"({symbol}|{re.escape(stem)}|{re.escape(_words(of))})"
    if re.fullmatch(rf"({_MARK}|[dδ]|delta) ?(of |in )?{whose}|{whose} ?{_MARK}", words):
        return words != _words(of)
    return symbol == "y" and bool(re.fullmatch(_MARK, words)) and words != "sig"


def _words(name: str) -> str:
    """Without a unit or a remark in brackets. "u(mass)" and "σ(mass)" give "sigma mass"."""
    name = re.sub(r"^(?:u|σ|sigma)\((.+?)\)", r"sigma \1", name)
    return name_words(re.sub(r"(?<=\S)\s+[(\[][^()\[\]]*[)\]]$", "", name))


def refusal_as_weights(name: str, target: str) -> str | None:
    """Why this column cannot be the weights, if it cannot."""
    if not is_named_as_error(name, target, "y"):
        return None
    return (
        f"“{name}” is named like standard errors, but weights are 1/σ²: the worst rows would count "
        f"most. Give it as “{SIGMA.label}” (--sigma) or, if it does hold weights, rename it."
    )


def find_error_column(of: Column, symbol: str, among: Sequence[Column]) -> Column | None:
    """The one column that is named, signed and sized like the standard errors `of` another.

    Of an SD and a standard error side by side, that is the second.
    """
    found = [
        column
        for column in among
        if column is not of
        and column.kind == of.kind == "number"
        and is_named_as_error(column.name, of.name, symbol)
        and _could_be_errors(column, of)
    ]
    if len(found) > 1:
        found = [column for column in found if _OF_THE_MEAN.search(_words(column.name))]
    return found[0] if len(found) == 1 else None


def _could_be_errors(column: Column, of: Column) -> bool:
    rows = sample_positions(len(column.values))
    errors, values = (each.values[rows] for each in (column, of))
    both = np.isfinite(errors) & np.isfinite(values)
    if not both.any() or both.sum() < POSITIVE_SHARE * np.isfinite(values).sum():
        return False
    errors, values = errors[both], values[both]
    doubtful = _DOUBTFUL.fullmatch(_words(column.name))
    if doubtful and errors.min() > 0 and errors.max() > 1e3 * errors.min():
        return False  # the error of an algorithm, falling over decades
    small = np.median(errors) < max(np.ptp(values), np.abs(values).max())
    return bool(small and np.mean(errors > 0) >= POSITIVE_SHARE)


def choose_with_errors(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    others: Mapping[str, str] | None = None,
    *,
    weighted: bool = False,
) -> tuple[Suggestion, dict[str, str]]:
    """`choose_columns`, and the roles `others` with any columns of σ that are found.

    None is looked for if both the target and the predictors are given. If the rows are `weighted`
    in another way, such columns are passed over.
    """
    others = dict(others or {})
    taken = {table.column(name).name for name in [*filter(None, [target]), *(features or ())]}
    words = {name: _words(name) for name in table.names}
    stems, spoken_for = {"x", "y", *words.values()}, {*taken, *others.values()}
    suspects = [
        column
        for column in table.columns
        if column.kind == "number" and column.name not in spoken_for
        if _SUSPECT.search(own := words[column.name])
        or ((stem := re.sub(r"^(delta|[dδσ]) ?", "", own)) != own and stem in stems)
    ]
    counts = [c.name for c in table.columns if c.name not in taken and _is_sample_size(c)]
    found: dict[str, Column | None] = {}
    spare: list[str] = []
    if suspects and not (target and features):
        with suppress(InputError):  # too few columns remain
            aside = [*others.values(), *_names(suspects)]
            if len({*table.names} - {*aside, *counts}) < 2:
                counts = []  # it is the predictor or the target, not the size of each mean
            rest = choose_columns(table, target, features, [*aside, *counts])
            if SIGMA.name not in others:
                found[SIGMA.name] = find_error_column(table.column(rest.target), "y", suspects)
            has_sigma = SIGMA.name in others or found[SIGMA.name]
            if has_sigma and len(rest.features) == 1 and SIGMA_X.name not in others:
                found[SIGMA_X.name] = find_error_column(table.column(*rest.features), "x", suspects)
            if any(found.values()):
                target = rest.target
                alike = [c.name for c in suspects if is_named_as_error(c.name, target, "y")]
                spare = [] if features else [*alike, *counts]
    named = {role: column.name for role, column in found.items() if column}
    choice = choose_columns(table, target, features, [*others.values(), *named.values(), *spare])
    if spare := [name for name in spare if name not in (*named.values(), *others.values())]:
        note = f"Passed over {quoted(spare)}, taken to describe how “{target}” was measured."
        choice = choice._replace(notes=(*choice.notes, note))
    if len(choice.features) > 1:
        named.pop(SIGMA_X.name, None)
    if named and (weighted or WEIGHTS.name in others):
        note = f"Passed over {quoted(list(named.values()))}, named like standard errors."
        return choice._replace(notes=(*choice.notes, note)), others
    return choice, others | named


def _is_sample_size(column: Column) -> bool:
    """Whether it is named like the number of readings behind each mean, and has few values."""
    if column.kind != "number" or not _COUNT.fullmatch(_words(column.name)):
        return False
    sizes = column.values[sample_positions(len(column.values))]
    sizes = sizes[np.isfinite(sizes)]
    return bool(np.all((sizes >= 1) & (sizes % 1 == 0)) and 2 * len(set(sizes)) <= len(sizes))


def _names(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]
