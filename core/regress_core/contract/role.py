"""What a column can be for, apart from being the target or a predictor."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Role:
    """A use for one column, whose values reach the method as `data.roles[name]`.

    A "number" role gives the values themselves. A "label" role takes any column, and gives whole
    numbers that are equal where the values are. Rows with no value in the column are left out.

    A role that `is_size` says how much each row stands for, as an exposure does. The method then
    works for one unit of it: `data.y` is the target / size, and `data.weights` are multiplied by
    the size. Regress multiplies a prediction by the size again wherever a new row has one.
    """

    name: str
    title: str = ""
    description: str = ""
    required: bool = False
    kind: Literal["number", "label"] = "number"
    is_size: bool = False

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()


WEIGHTS = Role("weights", description="Trust some rows more than others: a weight is 1 / variance.")
SIGMA = Role("sigma", "σ of y", "The known standard error of each y. Rows are weighted by 1/σ².")
SIGMA_X = Role("sigma_x", "σ of x", "The known standard error of each x.")
CLUSTER = Role(
    "cluster",
    description="Rows that belong together, such as one subject's, for standard errors and folds.",
    kind="label",
)
GROUP = Role("group", description="One fit for each of its values, side by side.", kind="label")

# Those that Regress declares, for every method.
OWN_ROLES = (GROUP, WEIGHTS, SIGMA, SIGMA_X, CLUSTER)

# A method must declare this one, but Regress finds its column.
TRIALS = Role(
    "trials",
    description="How many tries each count of events is out of. "
    "The model is then of the probability.",
    is_size=True,
)
