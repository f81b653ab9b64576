"""Which parameters can be swept, and over which values, from a method's JSON schema alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regress_core.contract.schema import ParamField, read_fields

GRID_POINTS = 21
EVERY_INTEGER_UP_TO = 30


@dataclass(frozen=True)
class SweepValues:
    """The values, ascending, to try for the parameter `name`."""

    name: str
    title: str
    values: tuple[float, ...]
    log: bool = False


def sweepable(schema: Mapping[str, Any], values: Mapping[str, Any]) -> list[SweepValues]:
    """A grid for each numeric parameter that applies, given `values`, the likeliest first."""
    fields = sorted(read_fields(schema), key=_precedence)
    current = {field.name: field.default for field in fields} | dict(values)
    grids = [
        _grid(field, current[field.name])
        for field in fields
        if field.kind in ("integer", "number") and field.applies(current)
    ]
    return [grid for grid in grids if len(grid.values) > 1]


def _precedence(field: ParamField) -> tuple[bool, bool]:
    """An amount that the method can choose for itself, such as a penalty, is the one to tune."""
    return field.advanced, not (field.optional and field.kind == "number")


def _grid(field: ParamField, current: float | None) -> SweepValues:
    """Over the slider's span or, if there is no slider, from 0 to twice the current value."""
    low, high = field.span or sorted((0, 2 * (current or field.default or 1)))
    whole = field.kind == "integer"
    if whole and high - low <= EVERY_INTEGER_UP_TO:
        points = np.arange(np.ceil(low), np.floor(high) + 1)
    else:
        points = (np.geomspace if field.log else np.linspace)(low, high, GRID_POINTS)
    # Round values read better, unless the span is so narrow that rounding would merge them.
    digits = 3 if high - low > 0.2 * max(abs(low), abs(high)) else 12
    tidy = {
        round(point) if whole else min(max(float(f"{point:.{digits}g}"), low), high)
        for point in points.tolist()
    }
    return SweepValues(field.name, field.title, tuple(sorted(tidy)), field.log)
