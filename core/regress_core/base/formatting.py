"""The one way that numbers and lists are written for people."""

import math
from collections.abc import Sequence

SUPERSCRIPTS = str.maketrans("-−0123456789", "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NOT_APPLICABLE = "–"
_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")
_ROUNDING_ERROR = 1e-12
_MOST_DIGITS = 12


def format_number(value: float | None, digits: int = 4) -> str:
    """`value` to `digits` significant digits, with whole numbers below a million written out.

    Trailing zeros are dropped only from an exact value: 0.59 is "0.59", and 0.59002 is "0.5900".
    """
    if value is None or math.isnan(value):
        return NOT_APPLICABLE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value + 0.0:.{digits}g}"  # adding zero turns −0 into 0
    if "e+" in text and abs(value) < 1e6:
        text = f"{value:.0f}"
    elif not math.isclose(float(text), value, rel_tol=_ROUNDING_ERROR):
        text = f"{value:#.{digits}g}"
    return _typeset(text)


def format_interval_end(value: float, digits: int = 4) -> str:
    return "open" if math.isinf(value) else format_number(value, digits)


def format_spread(mean: float | None, sd: float | None) -> str:
    """'0.52 ± 0.30': both end at the second significant digit of `sd`."""
    if mean is None or not math.isfinite(mean) or not sd or not math.isfinite(sd):
        return format_number(mean)
    return " ± ".join(_to_precision_of(sd, mean, sd))


def format_interval(
    value: float, lower: float, upper: float, error: float = 0
) -> tuple[str, str, str]:
    """All three end at the second significant digit of the shorter arm, or of a smaller `error`."""
    arms = [error, *(abs(end - value) for end in (lower, upper))]
    if arms := [arm for arm in arms if 0 < arm < math.inf]:
        middle, low, high = _to_precision_of(min(arms), value, lower, upper)
    else:
        middle, low, high = (format_number(each, 6) for each in (value, lower, upper))
    return middle, low, high


def _to_precision_of(error: float, *values: float) -> list[str]:
    place = _exponent(error, digits=2) - 1
    largest = max(abs(value) for value in values if math.isfinite(value))

    def write(value: float) -> str:
        if not math.isfinite(value):
            return format_number(value)
        if error < _ROUNDING_ERROR * largest:
            return format_number(value, 6)
        if 1e-4 <= largest < 1e6:
            return _typeset(f"{round(value, -place) + 0.0:.{max(-place, 0)}f}")
        if not (rounded := round(value, -place)):
            return "0"
        return _typeset(f"{rounded:.{min(_exponent(rounded) - place, _MOST_DIGITS)}e}")

    return [write(value) for value in values]


def _exponent(value: float, digits: int = 15) -> int:
    """The power of ten of the first digit, once `value` is rounded to `digits`."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


def _typeset(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.removesuffix(".")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def format_p_value(value: float | None) -> str:
    return "<0.0001" if value is not None and value < 1e-4 else format_number(value, 2)


def format_r_squared(value: float | None) -> str:
    """With enough digits to tell 0.99996 from 1."""
    nines = -math.floor(math.log10(1 - value)) if value is not None and 0 < value < 1 else 0
    return format_number(value, min(max(nines + 1, 4), 8))


def format_statistic(key: str, value: float | None) -> str:
    """In the format that suits what the key, such as "f_p_value", says it is."""
    if key.endswith(("p_value", "_p")):
        return format_p_value(value)
    if key.endswith("r_squared"):
        return format_r_squared(value)
    return format_number(value)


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


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
