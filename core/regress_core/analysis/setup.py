"""Everything that the user chooses about a fit."""

from typing import Any, Literal, TypeAlias

from pydantic import Field

from regress_core.base import Frozen

Transform: TypeAlias = Literal["log", "log1p", "sqrt"]
WeightRule: TypeAlias = Literal["1/x", "1/x^2", "1/y^2"]


class Roles(Frozen):
    """What each column is for, and the rows, counted from zero, that the user has excluded.

    Weights come from the column `weights` or from `weight_rule`, whose x is the first predictor.
    """

    target: str
    features: tuple[str, ...]
    weights: str | None = None
    weight_rule: WeightRule | None = None
    transforms: dict[str, Transform] = Field(default_factory=dict)
    excluded: tuple[int, ...] = ()


class Setup(Frozen):
    """`params` holds only the values that were set; the method supplies the rest."""

    roles: Roles
    method: str
    params: dict[str, Any] = Field(default_factory=dict)


def default_method(n_predictors: int) -> str:
    return "linear" if n_predictors == 1 else "multivariate"
