"""Figures as JSON that any parser reads."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def strict_json(value: Any) -> Any:
    """`value` in JSON's own types, with null for NaN and the infinities."""
    match value:
        case np.generic() | np.ndarray():
            return strict_json(value.tolist())
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {key: strict_json(item) for key, item in value.items()}
        case list() | tuple():
            return [strict_json(item) for item in value]
    return value
