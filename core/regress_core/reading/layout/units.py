"""The rows of units, and of a logger's statistics, that may stand under a table's names."""

import re
from collections.abc import Sequence

from regress_core.reading.layout.rows import Row, valued_places

_UNIT = re.compile(
    r"""[(\[].*[)\]] | \S{0,8}[/%‰°µμΩ^²³·$€£¥℃]\S{0,10} | - | a\.?u\.?
    | [pnumcdhkMG]?(m[23]?|g|s|[lL]|V|A|W|Wh|J|N|Nm|Pa|Hz|K|mol|M|bar|eV|[oO]hms?|S|T|F|C|t|B|cal)
    | (?i: sec|seconds?|min|minutes?|h|hrs?|hours|d|days|weeks|months|yrs?|years|deg\ ?[cf]?
      | degrees?|rad|rpm|pp[mbt]|psi|atm|torr|mmhg|db|lbs?|oz|ft|in|mi|mph|kph|ha|hp|au|counts|cps
      | pcs|units?|percent|pct|usd|eur|gbp|chf|cny|jpy|met(er|re)s?|grams?|volts?|amps?|celsius
      | kelvin|lux|ntu|yyyy\S*|dd\S+yy|hh:mm\S*|元|万元|米|秒|年 )""",
    re.VERBOSE,
)
_STATISTICS = {"Smp", "Avg", "Min", "Max", "Tot", "Std", "WVc", "TMn", "TMx"}


def holds_units(row: Row, below: Sequence[Row]) -> bool:
    valued = valued_places(below)
    cells = [row.cell(place) for place in row.filled & valued]
    named = [cell for cell in cells if _UNIT.fullmatch(cell)]
    if cells and all(row.cell(place) == "-" for place in row.filled):
        return True
    if not row.words & valued or any(row.cell(place) != "1" for place in row.values & valued):
        return False
    return 2 * len(named) >= len(cells)


def names_statistics(row: Row) -> bool:
    """Whether the row is a logger's note, under the units, of how each column was sampled."""
    return 0 not in row.filled and all(row.cell(place) in _STATISTICS for place in row.filled)
