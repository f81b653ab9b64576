"""Nonlinear least squares on a typed formula."""

from regress_core.solvers.curve.fitting import fit_curve
from regress_core.solvers.curve.model import CurveModel, Parameter
from regress_core.solvers.curve.presets import DEFAULT_FORMULA, PRESETS

__all__ = ["DEFAULT_FORMULA", "PRESETS", "CurveModel", "Parameter", "fit_curve"]
