"""A linear model that remembers how it was reached."""

from collections.abc import Mapping, Sequence

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.views import View
from regress_core.solvers.descent.bowl import Bowl
from regress_core.solvers.descent.optimizer import DescentPath
from regress_core.solvers.descent.views import replay_descent
from regress_core.solvers.errors.wording import name_least_squares
from regress_core.solvers.linear import LinearModel


class DescentModel(LinearModel):
    """A linear model found by descent, which heads for the coefficients in `closed_form`."""

    bowl: Bowl
    path: DescentPath
    closed_form: Array

    def name_estimator(self, data: Data) -> str:
        return f"gradient descent towards {name_least_squares(data)}"

    def predict_guides(self, x: Array) -> Mapping[str, Array]:
        return {"Closed form": self.design.predict(x, self.closed_form)}

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        return replay_descent(self.design, self.bowl, self.path, data, task)
