"""The one way that numbers and lists are written for people."""

import math
from collections.abc import Sequence

NOT_APPLICABLE = "–"
_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def format_number(value: float | None, digits: int = 4) -> str:
    """`value` to `digits` significant digits, with whole numbers below a million written out."""
    if value is None or math.isnan(value):
        return NOT_APPLICABLE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value + 0.0:.{digits}g}"  # adding zero turns −0 into 0
    if "e+" in text and abs(value) < 1e6:
        text = f"{value:.0f}"
    mantissa, _, exponent = text.partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def format_p_value(value: float | None) -> str:
    return "<0.0001" if value is not None and value < 1e-4 else format_number(value, 2)


def format_r_squared(value: float | None) -> str:
    """With enough digits to tell 0.99996 from 1."""
    nines = -math.floor(math.log10(1 - value)) if value is not None and 0 < value < 1 else 0
    return format_number(value, min(max(nines + 1, 4), 8))


def count(number: int, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str], limit: int = 6) -> str:
    """'a, b and c', or the first `limit` items and how many more there are."""
    shown = [*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit else list(items)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(names: Sequence[str], limit: int = 6) -> str:
    """A listing of column names or labels, each in quotation marks."""
    return listing([f"“{name}”" for name in names], limit)


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey; newlines stay."""
    return text.translate(_CONTROLS)
