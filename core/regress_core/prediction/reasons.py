"""Why a row has no prediction, or one to be wary of."""

from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.fitting.coding import TRANSFORMS, Coder
from regress_core.fitting.fit import Fit
from regress_core.prediction.rows import unusable
from regress_core.sheet.moments import are_times_alone, moment_at
from regress_core.sheet.table import Column


class Reasons:
    """Sentences for each row, held as one position in `texts`; `texts[0]` is empty."""

    def __init__(self, n_rows: int) -> None:
        self.of_row = np.zeros(n_rows, dtype=np.int64)
        self.texts = [""]

    def add(self, mask: Array, text: str) -> None:
        self.add_each(mask, np.zeros(np.count_nonzero(mask), dtype=np.int64), [text])

    def add_each(self, mask: Array, choices: Array, texts: Sequence[str]) -> None:
        """Append `texts[choices[i]]` to what is said of the i-th row in `mask`."""
        pairs, inverse = np.unique(self.of_row[mask] * len(texts) + choices, return_inverse=True)
        self.of_row[mask] = len(self.texts) + inverse
        for pair in pairs.tolist():
            before, choice = divmod(pair, len(texts))
            self.texts.append(f"{self.texts[before]} {texts[choice]}".lstrip())


def explain_unusable(coder: Coder, column: Column, given: Column, reasons: Reasons) -> Array:
    """Say why `column`, which was `given` as perhaps another kind, blanks some rows; mask them.

    A row whose value is filled is only flagged.
    """
    doubtful = unusable(coder.changed(fills=False), column)
    if not doubtful.any():
        return doubtful
    missing, present = ~given.present(), column.present()
    absence = f"= {given.expression} is undefined" if given.expression else "is missing"
    instead = f", so it counts as {describe_usual(coder)}" if coder.fills else ""
    own_level = coder.has_gaps and coder.levels
    reasons.add(missing, f"“{coder.name}” {absence}{'' if own_level else instead}.")
    kind = "a date" if coder.kind == "date" else "a number"
    unreadable = ~missing & ~present
    if given.kind == "category":
        codes, choices = np.unique(given.values[unreadable], return_inverse=True)
        texts = [f"“{coder.name}” must be {kind}, not “{given.levels[c][:40]}”." for c in codes]
        reasons.add_each(unreadable, choices, texts)
    else:
        reasons.add(unreadable, f"“{coder.name}” must be {kind}.")
    refused = doubtful & present
    if coder.kind == "category":
        codes, choices = np.unique(column.values[refused], return_inverse=True)
        texts = [
            f"“{coder.name}” is “{column.levels[code]}”, which the fit has never seen{instead}."
            for code in codes
        ]
        reasons.add_each(refused, choices, texts)
    elif coder.transform:
        needs = TRANSFORMS[coder.transform].needs
        reasons.add(refused, f"{coder.coded_names[0]} needs a value {needs}.")
    return np.asarray(unusable(coder, column) | unreadable)


def flag_extrapolation(coder: Coder, column: Column, among: Array, reasons: Reasons) -> Array:
    """Flag and mask the rows, `among` those given, beyond the range that was fitted."""
    outside: Array = among & ((column.values < coder.low) | (column.values > coder.high))
    text = f"Extrapolation: “{coder.name}” is outside its fitted range, {describe_range(coder)}."
    reasons.add(outside, text)
    return outside


def explain_no_intervals(fit: Fit) -> str:
    if len(fit.summary.coefficients) == (used := fit.dataset.counts.used):
        return f"There are no intervals: with only {used:,} rows, none is left to show the noise."
    return f"{fit.summary.name or fit.method.title} gives no prediction intervals."


def describe_usual(coder: Coder) -> str:
    """What a coder that fills puts in a gap."""
    if coder.levels:
        return "missing" if coder.has_gaps else f"“{coder.levels[int(coder.usual)]}”"
    return write_value(coder, coder.usual)


def describe_range(coder: Coder) -> str:
    return f"{write_value(coder, coder.low)} to {write_value(coder, coder.high)}"


def write_value(coder: Coder, value: float) -> str:
    """A number, or a date to the precision that suits the column's span."""
    if coder.kind != "date" or not np.isfinite(value):
        return format_number(value, 6)
    moment = moment_at(float(np.clip(value, -6e10, 2.5e11)))
    if are_times_alone([coder.low, coder.high, value]):
        return moment.time().isoformat("seconds")
    if coder.time_unit == "days":
        return moment.date().isoformat()
    return moment.isoformat(" ", "seconds")
