"""Where rows lie in the views whose points depend on the fit."""

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.figures.interactions import InteractionPartner, find_partner
from regress_core.figures.predictor_values import PredictorValues, trace_of, values_at
from regress_core.figures.views import FitView
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit

SAMPLE_ROWS = 1_000


def sample_rows(dataset: Dataset) -> Array:
    """Table rows spread evenly through those used: all of them, if they are few."""
    size = len(dataset.rows)
    rows: Array = dataset.rows[np.linspace(0, size - 1, min(size, SAMPLE_ROWS)).astype(np.intp)]
    return rows


def place_rows(fit: Fit, dataset: Dataset, view: FitView, rows: Array) -> tuple[Array, Array]:
    """The x and y of a few table rows, used or not. NaN where the fit cannot predict one."""
    target, predictors = dataset.coding.target, PredictorValues.at_rows(dataset, rows)
    actual = values_at(dataset, target, rows)
    if view.along is None:
        return predictors.predict(fit), actual
    x = predictors.values[view.along.name]
    varied = {view.along.name: x}
    if partner := find_partner(fit, dataset, view):
        lines = partner.lines_of(predictors.values[partner.coder.name])
        varied[partner.coder.name] = partner.values[lines]
    curve = PredictorValues.through(dataset, varied).predict_transformed(fit)
    return x, target.decode(curve + target.encode(actual) - predictors.predict_transformed(fit))


def partial_residuals(fit: Fit, along: Coder, partner: InteractionPartner | None) -> Array:
    """For each used row, the effect's curve at its value plus its residual, on the fitted scale.

    The curve is interpolated between sampled rows, which spares a second pass of the model.
    """
    dataset = fit.dataset
    target, data = dataset.coding.target, dataset.data
    knots = np.union1d(trace_of(along)[0], values_at(dataset, along, sample_rows(dataset)))
    x = along.encode(dataset.values(along))

    def interpolate(at: Array, held: dict[str, Array]) -> Array:
        predictors = PredictorValues.through(dataset, {along.name: knots, **held})
        return np.asarray(np.interp(at, along.encode(knots), predictors.predict_transformed(fit)))

    if partner is None:
        curve = interpolate(x, {})
    else:
        curve, lines = np.empty(len(x)), partner.lines_of(dataset.values(partner.coder))
        for line, value in enumerate(partner.values):
            own = lines % len(partner.values) == line
            curve[own] = interpolate(x[own], {partner.coder.name: np.full(len(knots), value)})
    return target.decode(curve + (data.y - fit.predict_used_transformed(Task())))
