"""The loss that a model declares, as a measure for any predictions of its target."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import sample_positions
from regress_core.base.errors import PluginError
from regress_core.contract.method import Method
from regress_core.contract.model import Model
from regress_core.fitting.fit import Fit
from regress_core.fitting.metrics import mean_square_error
from regress_core.host.guard import checked_loss, named

CONSTANTS_TRIED = 101


@dataclass(frozen=True, eq=False)
class LossFunction:
    """A declared loss: one model's `measure_loss`, applied in the target's own units.

    `signature` is the loss of guessing the mean for the lowest and highest targets. It tells
    apart losses that share a title, such as those of two quantiles.
    """

    title: str
    signature: bytes
    method: Method
    model: Model

    def measure(self, observed: Array, predicted: Array) -> Array:
        loss = checked_loss(self.method, self.model, observed, predicted)
        if loss is None:
            raise PluginError(f"{named(self.method)} gives a loss for some rows but not others.")
        return loss.values

    def average(self, observed: Array, predicted: Array, weights: Array | None) -> float:
        return float(np.average(self.measure(observed, predicted), weights=weights))

    def baseline(self, observed: Array, weights: Array | None) -> float:
        """The mean loss of the best constant, among the mean and the percentiles of `observed`."""
        sample = sample_positions(len(observed))
        some, their_weights = observed[sample], None if weights is None else weights[sample]
        percentiles = np.quantile(some, np.linspace(0, 1, CONSTANTS_TRIED))
        constants = np.unique([np.average(observed, weights=weights), *percentiles])
        losses = [self.average(some, np.full(len(some), c), their_weights) for c in constants]
        best = constants[np.argmin(np.nan_to_num(losses, nan=np.inf))]
        return self.average(observed, np.full(len(observed), best), weights)


def declared_loss(fit: Fit) -> LossFunction | None:
    """None if the model declares no loss, and so is judged by squared error."""
    if type(fit.model).measure_loss is Model.measure_loss:
        return None  # without a pass over the rows
    observed = fit.dataset.observed
    ends, guess = np.array([observed.min(), observed.max()]), np.full(2, observed.mean())
    loss = checked_loss(fit.method, fit.model, ends, guess)
    if loss is None:
        return None
    return LossFunction(loss.title, loss.values.tobytes(), fit.method, fit.model)


def training_loss(fit: Fit, fitted: Array, loss: LossFunction | None) -> float:
    """The mean `loss`, or else the MSE, of the values `fitted` to the rows of `fit`."""
    average = loss.average if loss else mean_square_error
    return average(fit.dataset.observed, fitted, fit.dataset.data.given_weights)
