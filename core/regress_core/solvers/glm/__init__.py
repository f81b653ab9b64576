"""Generalised linear models: yes/no outcomes, proportions, counts and positive amounts."""

from regress_core.contract.role import TRIALS
from regress_core.solvers.glm.fitting import fit_glm
from regress_core.solvers.glm.model import GlmModel
from regress_core.solvers.glm.outcomes import EXPOSURE, FamilyChoice

__all__ = ["EXPOSURE", "TRIALS", "FamilyChoice", "GlmModel", "fit_glm"]
