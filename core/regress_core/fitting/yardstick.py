"""What a rounded equation is checked against."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import extreme_rows
from regress_core.contract.data import Data
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit

SAMPLE_ROWS, SAMPLE_CELLS = 300, 30_000
SPANNED_COLUMNS = 13
SHARE_OF_SCATTER = 0.03  # so that it is within 5% on the rows that the sample missed
MAD_TO_DEVIATION = 1.4826
EXACT, SHARE_IF_EXACT = 1e-11, 1e-6  # of the target's spread


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Some rows of `Data.x`, the extreme ones among them, and how far rounding may move each."""

    x: Array
    tolerance: float


def yardstick_of(fit: Fit) -> Yardstick:
    """Scatter and spread are judged by medians, so one wild value does not loosen the tolerance."""
    x, y = fit.dataset.data.cached(_telling_rows, _known_ends(fit.dataset))
    residuals = y - fit.predict_transformed(x, None)
    residuals = residuals[np.isfinite(residuals)]
    scatter = MAD_TO_DEVIATION * _middle(np.abs(residuals - _middle(residuals)))
    deviations = np.abs(y - _middle(y))
    spread = _middle(deviations[deviations > 0]) or abs(float(y[0]))
    if scatter <= EXACT * spread + 8 * np.spacing(abs(_middle(y))):
        return Yardstick(x, SHARE_IF_EXACT * spread)
    return Yardstick(x, SHARE_OF_SCATTER * scatter)


def _middle(values: Array) -> float:
    """The lower median, or 0 of nothing. On so few values, `np.median` is ten times as slow."""
    return float(np.sort(values)[(len(values) - 1) // 2]) if len(values) else 0.0


def _known_ends(dataset: Dataset) -> tuple[tuple[int, int] | None, ...]:
    """The extreme rows of the first columns of x, where their table has found them already."""
    whole = isinstance(dataset.selection, slice) and len(dataset.observed) == dataset.table.n_rows
    ends: list[tuple[int, int] | None] = []
    for coder in dataset.coding.features[:SPANNED_COLUMNS]:
        # A transform keeps the order.
        known = whole and coder.kind != "category" and not coder.has_gaps
        ends += [dataset.table.column(coder.name).ends] if known else [None] * coder.width
    return tuple(ends[:SPANNED_COLUMNS])


def _telling_rows(data: Data, known: tuple[tuple[int, int] | None, ...]) -> tuple[Array, Array]:
    n_rows, width = data.x.shape
    count = min(n_rows, SAMPLE_ROWS, max(SAMPLE_CELLS // width, 20))
    spread = np.random.default_rng(0).choice(n_rows, count, replace=False)
    ends = [own or extreme_rows(column) for own, column in zip(known, data.x.T, strict=False)]
    rows = np.union1d(spread, [extreme_rows(data.y), *ends])
    return data.x[rows], data.y[rows]
