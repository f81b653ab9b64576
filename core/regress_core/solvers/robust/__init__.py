"""Regression that outliers cannot drag far.

Minimise Σ ρ(√weight · (y − Φw) / s), for Huber's or Tukey's loss ρ and a robust scale s.
"""

from regress_core.solvers.robust.fitting import LossName, RobustModel, fit_robust

__all__ = ["LossName", "RobustModel", "fit_robust"]
