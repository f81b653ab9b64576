"""Recognising a predictor that is a dilution series."""

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.contract.data import Data
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset

FEWEST_STEPS = 5
LEAST_RATIO = 100
UNEVENNESS = 0.15  # the share of the axis by which a value may stray from a geometric series


def survey_doses(dataset: Dataset, coder: Coder) -> tuple[float, bool]:
    """The least positive value, and whether the values run geometrically over decades."""
    column = dataset.coding.names.index(coder.coded_names[0])
    return dataset.data.cached(_survey_column, column, coder)


def _survey_column(data: Data, column: int, coder: Coder) -> tuple[float, bool]:
    values = coder.decode(data.x[:, column])
    least = coder.low if coder.low > 0 else float(values[values > 0].min())
    if coder.low < 0 or coder.high <= LEAST_RATIO * least:
        return least, False
    sample = values[sample_positions(len(values))]
    steps = np.log(np.unique(sample[sample > 0]))
    if len(steps) < FEWEST_STEPS:
        return least, False
    even = np.linspace(steps[0], steps[-1], len(steps))
    return least, bool(np.abs(steps - even).max() < UNEVENNESS * np.ptp(steps))
