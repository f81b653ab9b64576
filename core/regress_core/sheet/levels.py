"""A category's values are positions in its levels, with −1 for a gap."""

from collections.abc import Iterable, Sequence

import numpy as np

from regress_core.base import Array


def recoded(codes: Array, labels: Iterable[object], levels: Sequence[str]) -> Array:
    """`codes`, which are positions in `labels`, as positions in `levels`. Any other is a gap."""
    position: dict[object, int] = {level: index for index, level in enumerate(levels)}
    lookup: Array = np.array([*(position.get(label, -1) for label in labels), -1], np.int32)
    return lookup[codes]
