"""Predictions for new rows, with intervals and a reason for each row that needs one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.model import Intervals
from regress_core.fitting.fit import Fit
from regress_core.fitting.target import weigh_by_size
from regress_core.fitting.weights import new_weights
from regress_core.prediction.by_group import explain_unfitted, flag_beyond_group
from regress_core.prediction.computed import given_coders
from regress_core.prediction.reasons import (
    Reasons,
    explain_no_intervals,
    explain_unusable,
    flag_extrapolation,
)
from regress_core.prediction.rows import conform, encode_rows
from regress_core.sheet.table import Column, Kind, Table

CHUNK_CELLS = 1_000_000
CHUNK_ROWS = 65_536


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answer for each input row, in the target's own units. NaN is a blank.

    An interval that the model does not offer is None. Row i's warning is
    `reasons[reason_of_row[i]]`, which is empty if there is nothing to say.
    """

    target: str
    level: float
    predicted: Array
    intervals: Intervals
    extrapolated: Array
    reason_of_row: Array
    reasons: tuple[str, ...]
    notes: tuple[str, ...]

    def warning(self, row: int) -> str | None:
        return self.reasons[self.reason_of_row[row]] or None

    def to_columns(self) -> dict[str, Array]:
        """The figures under their names in JSON; `lower` and `upper` bound a new observation."""
        blank = np.broadcast_to(np.nan, len(self.predicted))
        lower, upper = self.intervals.prediction or (blank, blank)
        confidence_lower, confidence_upper = self.intervals.confidence or (blank, blank)
        return {
            "prediction": self.predicted,
            "lower": lower,
            "upper": upper,
            "confidence_lower": confidence_lower,
            "confidence_upper": confidence_upper,
        }

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `regress predict --json`."""
        columns = {
            name: np.where(np.isfinite(values), values, np.array(None)).tolist()
            for name, values in self.to_columns().items()
        }
        columns["warning"] = [self.reasons[index] or None for index in self.reason_of_row.tolist()]
        rows = zip(*columns.values(), strict=True)
        return {"rows": [dict(zip(columns, row, strict=True)) for row in rows]}


def predict_table(
    fit: Fit, table: Table, level: float | None = 0.95, task: Task | None = None
) -> Predictions:
    """Predict every row of `table`, whose columns are matched by name.

    With `level` None, no intervals are worked out.
    """
    if level is not None:
        check_level(level)
    task, coding, roles = task or Task(), fit.dataset.coding, fit.dataset.roles
    target = coding.target
    optional = (roles.weight_column, target.per)
    table, matched = conform(table, fit.dataset.table, coding.features, optional)
    n_rows = table.n_rows
    reasons, usable = Reasons(n_rows), np.ones(n_rows, dtype=bool)
    for coder in coding.features:
        given = table.column(coder.name)
        usable &= ~explain_unusable(coder, matched.column(coder.name), given, reasons)

    sizes = matched.column(target.per).values if target.per in matched.names else None
    if sizes is not None:
        reasons.add(~(sizes > 0), f"“{target.per}” must be a number above 0.")
        usable &= sizes > 0
    usable &= ~explain_unfitted(fit, matched, reasons)

    predicted, unweighted = np.full(n_rows, np.nan), np.zeros(n_rows, dtype=bool)
    bounds: dict[str, Array] = {}
    step = min(CHUNK_ROWS, CHUNK_CELLS // len(coding.names) + 1)
    for chunk in chunks_of(n_rows, task, step):
        rows = chunk.start + np.flatnonzero(usable[chunk])
        if not len(rows):
            continue
        x = encode_rows(coding, matched, rows)
        predicted[rows] = found = fit.predict_coded(x)
        if level is None:
            continue
        weights = new_weights(matched, roles, rows, found)
        if weights is not None:
            unweighted[rows] = np.isnan(weights)
        if target.per:
            weights = None if sizes is None else weigh_by_size(weights, target, matched, rows)
        for name, pair in vars(_intervals(fit, x, level, weights)).items():
            if pair is not None:
                if name not in bounds:
                    bounds[name] = np.full((2, n_rows), np.nan)
                bounds[name][0, rows], bounds[name][1, rows] = pair

    undefined = usable & ~np.isfinite(predicted)
    reasons.add(undefined, "The model has no finite value here.")
    for values in (predicted, *bounds.values()):
        values[..., undefined] = np.nan
        if sizes is not None:
            values *= sizes
    extrapolated = np.zeros(n_rows, dtype=bool)
    for coder in coding.features:
        if coder.kind != "category":
            extrapolated |= flag_extrapolation(coder, matched.column(coder.name), usable, reasons)
    extrapolated |= flag_beyond_group(fit, matched, usable & ~extrapolated, reasons)
    if "prediction" in bounds:
        withheld = np.isfinite(predicted) & np.isnan(bounds["prediction"]).any(axis=0)
        reasons.add(
            withheld, "It has no interval: so far from the fitted rows, none can be trusted."
        )
        text = "It has no positive weight, so its prediction interval is that of a typical row."
        reasons.add(unweighted & ~undefined & ~withheld, text)

    intervals = Intervals(**{name: (pair[0], pair[1]) for name, pair in bounds.items()})
    return Predictions(
        target.predicted_name if sizes is None else target.name,
        level or 0.0,
        predicted,
        intervals,
        extrapolated,
        reasons.of_row,
        tuple(reasons.texts),
        _notes(fit, matched, intervals) if level and usable.any() else (),
    )


def predict_values(fit: Fit, values: Mapping[str, str], level: float = 0.95) -> Predictions:
    """Predict one row from text typed for each predictor and, optionally, its weight and size."""
    coders = given_coders(fit.dataset.table, fit.dataset.coding.features)
    kinds = {coder.name: coder.kind for coder in coders}
    for name in (fit.dataset.roles.weight_column, fit.dataset.coding.target.per):
        if name and values.get(name, "").strip():
            kinds.setdefault(name, "number")
    columns = tuple(_typed_column(name, values.get(name, ""), kind) for name, kind in kinds.items())
    return predict_table(fit, Table("The typed row", columns), level)


def _typed_column(name: str, text: str, kind: Kind) -> Column:
    """Left as text, so that what is not a number can be told from what was left empty."""
    from regress_core.reading.values.convert import parse_values

    try:
        parse_values(name, [text], kind)
    except InputError:
        plainly = "like 2024-12-31" if kind == "date" else "with a point and no thousands mark"
        raise InputError(
            f"“{text}” for “{name}” could be read in two ways. Write it {plainly}."
        ) from None
    return parse_values(name, [text], "category")


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.95, but is {level:g}.")


def _intervals(fit: Fit, x: Array, level: float, weights: Array | None) -> Intervals:
    """A row whose weight is NaN is taken as typical."""
    if weights is None or not (lacking := np.isnan(weights)).any():
        return fit.intervals_coded(x, level, weights)
    typical = fit.intervals_coded(x, level)
    weighted = fit.intervals_coded(x, level, np.where(lacking, 1.0, weights))
    if typical.prediction is None or weighted.prediction is None:
        return typical
    lower, upper = np.where(lacking, typical.prediction, weighted.prediction)
    return Intervals(typical.confidence, (lower, upper))


def _notes(fit: Fit, table: Table, intervals: Intervals) -> tuple[str, ...]:
    notes = [*table.warnings, *(line for column in table.columns for line in column.warnings)]
    weights, target = fit.dataset.roles.weight_column, fit.dataset.coding.target
    if target.levels:
        notes.append(f"A prediction is the probability of “{target.levels[1]}”.")
    elif target.per and target.per not in table.names:
        notes.append(f"With no “{target.per}”, each prediction is for one unit of it.")
    elif intervals.prediction is None:
        notes.append(explain_no_intervals(fit))
    elif weights and weights not in table.names:
        notes.append(f"With no “{weights}”, prediction intervals are for a row of typical weight.")
    return tuple(notes)
