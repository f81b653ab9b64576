"""Nonlinear least squares on a typed formula."""

from regress_core.solvers.curve.fitting import fit_curve, fit_curves
from regress_core.solvers.curve.laws import DEFAULT_FORMULA, LAWS
from regress_core.solvers.curve.model import CurveModel, Parameter
from regress_core.solvers.curve.sharing import fit_shared

__all__ = [
    "DEFAULT_FORMULA",
    "LAWS",
    "CurveModel",
    "Parameter",
    "fit_curve",
    "fit_curves",
    "fit_shared",
]
