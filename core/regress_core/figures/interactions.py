"""The lines into which an interaction splits a predictor's effect."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.contract.views import NEUTRAL, Points
from regress_core.figures.predictor_values import values_at
from regress_core.figures.views import MAX_LEVEL_CURVES, FitView
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.sheet.moments import label_for

SAMPLE_ROWS = 2_000
FEW_VALUES = 4
QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class InteractionPartner:
    """The predictor that an effect depends on, and the value that it has in each line."""

    coder: Coder
    values: Array
    labels: list[str]

    def lines_of(self, values: Array) -> Array:
        """For each row, the nearest line or, for a level that has none, −1: the last."""
        if self.coder.kind != "category":
            return np.searchsorted((self.values[1:] + self.values[:-1]) / 2, values)
        lines = np.full(len(values), -1)
        for line, level in enumerate(self.values):
            lines[values == level] = line
        return lines

    def split(self, dataset: Dataset, points: Points, rows: Array) -> list[Points]:
        """The `points` of these table rows, in the colours of their lines."""
        lines = self.lines_of(values_at(dataset, self.coder, rows))
        parts = {int(line): lines == line for line in np.unique(lines)}
        return [
            Points(
                points.x[own], points.y[own], color=NEUTRAL if line < 0 else line, rows=rows[own]
            )
            for line, own in parts.items()
        ]


def find_partner(fit: Fit, dataset: Dataset, view: FitView) -> InteractionPartner | None:
    """In an effect plot, the first category that the predictor interacts with, or else number."""
    if view.kind != "effect" or view.along is None:
        return None
    name = view.along.name
    partners = {other for names in fit.summary.interactions if name in names for other in names}
    coders = [coder for coder in dataset.coding.features if coder.name in partners - {name}]
    if not coders:
        return None
    coder = min(coders, key=lambda each: not 0 < len(each.levels) <= MAX_LEVEL_CURVES)
    sample = values_at(dataset, coder, dataset.rows[:: len(dataset.rows) // SAMPLE_ROWS + 1])
    if coder.kind == "category":
        counts = np.bincount(sample.astype(np.intp), minlength=len(coder.levels))
        values = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVEL_CURVES])
        texts = [coder.levels[level] for level in values]
    else:
        if len(values := np.unique(sample)) > FEW_VALUES:
            values = np.unique(np.quantile(sample, QUANTILES, method="nearest"))
        if len(values) == 1:  # nearly every row has the same
            values = np.array([coder.low, coder.high])
        write = label_for(values.tolist()) if coder.kind == "date" else format_number
        texts = [write(value) for value in values]
    return InteractionPartner(coder, values, [f"{coder.name} = {text}" for text in texts])
