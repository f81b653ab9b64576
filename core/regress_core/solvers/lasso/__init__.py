"""The lasso and the elastic net, on standardised columns with a free intercept.

Minimise Σ weight · (Φw − y)² / 2Σ weight + α · (mix · ‖w‖₁ + (1 − mix) · ‖w‖² / 2σ), where σ is
the standard deviation of y. Dividing by σ makes the mix mean the same in any units.
"""

from regress_core.solvers.lasso.fitting import LassoModel, fit_lasso

__all__ = ["LassoModel", "fit_lasso"]
