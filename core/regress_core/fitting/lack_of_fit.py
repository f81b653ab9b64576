"""The test of a curve against the scatter of replicates."""

from collections.abc import Iterator

import numpy as np

from regress_core.contract.data import Data
from regress_core.contract.estimates import f_p_value
from regress_core.contract.model import Statistic
from regress_core.contract.twins import number_settings
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import count_parameters, is_least_squares

FEWEST_SPARE_REPLICATES = 2
FEW_ROWS = 20_000  # among more, a few chance twins are not worth a search


def lack_of_fit(fit: Fit) -> Iterator[Statistic]:
    """F = ((RSS − pure error) / (settings − parameters)) / (pure error / (rows − settings)).

    Nothing, unless the fit is by least squares, has estimates, and some rows are replicates.
    """
    data, rss = fit.dataset.data, fit.summary.rss
    if rss is None:
        return
    pure, n_settings = data.cached(_pure_error)
    spare = len(data.y) - n_settings
    if spare < FEWEST_SPARE_REPLICATES or pure <= 0 or not is_least_squares(fit):
        return
    if (n_parameters := count_parameters(fit)) is None or n_parameters >= n_settings:
        return
    df = n_settings - n_parameters
    yield Statistic(
        "lack_of_fit_p",
        "Lack of fit, p",
        f_p_value(max(rss - pure, 0) / df / (pure / spare), df, spare),
        "The chance that the replicates' means would lie this far from a curve of the right form. "
        "A small p calls for another model.",
    )


def _pure_error(data: Data) -> tuple[float, int]:
    """The weighted sum of squares about each setting's mean, and the number of settings."""
    settings = number_settings(data.x) if len(data.y) <= FEW_ROWS else data.replicates
    if settings is None:
        return 0.0, len(data.y)
    # Measured from one of its own rows, a setting whose rows are copies gives exactly zero.
    y = data.y - data.y[np.unique(settings, return_index=True)[1]][settings]
    means = np.bincount(settings, data.weights * y) / np.bincount(settings, data.weights)
    return float(data.weights @ (y - means[settings]) ** 2), len(means)
