"""Times in a clock's format, such as h:mm, which calamine gives as they would look on a clock.

It makes a date of one that passes a day, and a time of day of any value below zero.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta

from regress_core.sheet.moments import DAY

_DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}
_AFTER_FALSE_LEAP_DAY = datetime(1900, 3, 1)  # Excel counts 29 February 1900
_LONGEST_ELAPSED = 366  # days


def with_negatives(
    cells: Sequence[object], days: Mapping[int, float], day_zero: datetime
) -> Sequence[object]:
    """A column's cells, with the `days` below zero that some hold, by position, put back.

    They are durations or, among dates or far from zero, the dates before `day_zero`.
    """
    lost = {at: value for at, value in days.items() if isinstance(cells[at], time)}
    signed = list(cells)
    if not lost:
        return signed
    are_dates = min(lost.values()) < -_LONGEST_ELAPSED or any(
        isinstance(cell, date) for cell in with_elapsed_times(cells)
    )
    for position, value in lost.items():
        try:
            span = timedelta(milliseconds=round(value * DAY * 1000))
            signed[position] = day_zero + span if are_dates else span
        except OverflowError:  # before the year 1
            signed[position] = f"{value:g} days"
    return signed


def with_elapsed_times(cells: Sequence[object]) -> Sequence[object]:
    """A column's cells, with durations for dates that only count days from the workbook's first."""
    kinds = set(map(type, cells))
    if not kinds & {date, datetime}:
        return cells
    moments = {}
    for position, cell in enumerate(cells):
        if isinstance(cell, date):
            if cell.year not in _DAY_ZERO:
                return cells
            moments[position] = datetime.fromisoformat(cell.isoformat())
    first, last = min(moments.values()), max(moments.values())
    if first.year != last.year or not (kinds & {time, timedelta} or last < _AFTER_FALSE_LEAP_DAY):
        return cells
    elapsed = list(cells)
    for position, moment in moments.items():
        leap = timedelta(days=moment.year == 1900 and moment >= _AFTER_FALSE_LEAP_DAY)
        elapsed[position] = moment - _DAY_ZERO[moment.year] + leap
    return elapsed
