"""The weights of rows: from a column, from known errors or by a rule."""

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.contract.role import SIGMA, SIGMA_X
from regress_core.fitting.coding import TRANSFORMS
from regress_core.project.roles import Roles
from regress_core.sheet.table import Column, Table

RULES_OF_X = ("1/x", "1/x^2")  # the others are of y


def check_weighting(table: Table, roles: Roles) -> None:
    """Refuse choices that contradict each other."""
    if roles.weights and roles.weight_rule:
        raise InputError("Weights come from a column or from a rule, not from both.")
    if roles.sigma and (roles.weights or roles.weight_rule):
        raise InputError(f"The σ in “{roles.sigma}” give the weights, so there can be no others.")
    if SIGMA_X.name in roles.others:
        if not roles.sigma:
            raise InputError("A σ of x needs a σ of y too (--sigma COLUMN).")
        if len(roles.features) > 1 or table.column(roles.features[0]).kind != "number":
            raise InputError("A σ of x needs a single predictor, which holds numbers.")


def weight_source(table: Table, roles: Roles) -> Column | None:
    """The column that holds the weights or the σ, or that their rule is applied to."""
    if not roles.weighting:
        return None
    ruled = roles.features[0] if roles.weight_rule in RULES_OF_X else roles.target
    return table.column(roles.weight_column or ruled)


def weightless(table: Table, roles: Roles) -> dict[str, Array]:
    """Masks of the rows that can have no weight, each under its cause."""
    causes = {}
    if roles.weights:
        causes["of weight 0"] = table.column(roles.weights).values == 0
    if name := roles.sigma:
        causes[f"whose “{name}” is zero or negative"] = table.column(name).values <= 0
    if name := roles.others.get(SIGMA_X.name):
        causes[f"whose “{name}” is negative"] = table.column(name).values < 0
    return causes


def known_errors(table: Table, roles: Roles, rows: Array | slice) -> dict[str, Array]:
    """By role, the σ of these rows on the scale that is fitted: σ · g′ under a transform g."""
    owners = {SIGMA.name: roles.target, SIGMA_X.name: roles.features[0]}
    return {
        role: _fitted_sigma(table, roles, role, rows, owner, table.column(owner).values[rows])
        for role, owner in owners.items()
        if role in roles.others
    }


def weights_of(table: Table, roles: Roles, rows: Array | slice) -> Array | None:
    """The weights that `roles` gives these rows, unchecked. Those of 1/y² wait for a fit."""
    if roles.weight_rule == "1/y^2" or not (source := weight_source(table, roles)):
        return None
    if roles.sigma:
        return _sigma_weights(table, roles, rows, table.column(roles.target).values[rows])
    return by_rule(roles, source.values[rows])


def new_weights(table: Table, roles: Roles, rows: Array, predicted: Array) -> Array | None:
    """The weights of new rows, or NaN where they have none. Their y is the prediction."""
    if roles.weight_column and roles.weight_column not in table.names:
        return None
    if roles.sigma:
        weights: Array | None = _sigma_weights(table, roles, rows, predicted)
    elif roles.weight_rule and roles.weight_rule not in RULES_OF_X:
        weights = by_rule(roles, predicted)
    else:
        weights = weights_of(table, roles, rows)
    if weights is None:
        return None
    return np.where(np.isfinite(weights) & (weights > 0), weights, np.nan)


def by_rule(roles: Roles, values: Array) -> Array:
    if roles.weight_rule is None:
        return values
    with np.errstate(all="ignore"):
        return 1 / values if roles.weight_rule == "1/x" else 1 / values**2


def relative_weights(fitted: Array, observed: Array) -> Array:
    """1/y², where y is held away from zero by `least_size`."""
    with np.errstate(over="ignore"):
        return np.asarray(np.maximum(np.abs(fitted), least_size(observed)) ** -2.0)


def least_size(observed: Array) -> float:
    """The smallest |y| whose scatter is taken to be in proportion to it.

    That is a quarter of the smallest observed. Values on the far side of zero show how large the
    noise is there, and raise it to their size, up to a tenth of the largest.
    """
    low, high = float(observed.min()), float(observed.max())
    if low > 0 or high < 0:
        return min(abs(low), abs(high)) / 4
    sizes = np.abs(observed[observed != 0])
    if not len(sizes):
        return 1.0
    return max(float(sizes.min()), min(-low, high, max(-low, high) / 10))


def _sigma_weights(table: Table, roles: Roles, rows: Array | slice, y: Array) -> Array:
    sigma = _fitted_sigma(table, roles, SIGMA.name, rows, roles.target, y)
    with np.errstate(all="ignore"):
        return np.where(sigma > 0, sigma**-2.0, np.nan)


def _fitted_sigma(
    table: Table, roles: Roles, role: str, rows: Array | slice, owner: str, values: Array
) -> Array:
    sigma = np.array(table.column(roles.others[role]).values[rows])
    if transform := roles.transforms.get(owner):
        with np.errstate(all="ignore"):
            sigma *= TRANSFORMS[transform].slope(values)
    return sigma
