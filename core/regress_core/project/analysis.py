"""Everything that the user chooses about a fit."""

import json
from collections.abc import Collection, Hashable, Sequence
from textwrap import shorten
from typing import Any, NamedTuple, get_args

from pydantic import Field

from regress_core.base import Frozen
from regress_core.base.formatting import count, listing
from regress_core.contract.role import GROUP, OWN_ROLES, SIGMA, SIGMA_X, TRIALS, Role
from regress_core.project.gaps import GapRule
from regress_core.project.roles import WEIGHT_RULES, Roles, Transform
from regress_core.project.style import FigureStyle
from regress_core.project.suggestions import is_yes_or_no
from regress_core.project.validation import Validation
from regress_core.sheet.rows import RowSet
from regress_core.sheet.table import Column

ROLE_WORDS = {GROUP.name: "by", SIGMA.name: "σ from", SIGMA_X.name: "σ of x from"}


class Scope(NamedTuple):
    """The part of an analysis that decides which cells a method is given.

    `declared` describes each of `roles.others`. If it `fills`, a missing predictor costs no row.
    """

    roles: Roles
    declared: tuple[Role, ...]
    excluded: RowSet
    where: str = ""
    fills: bool = False

    @property
    def sizes(self) -> list[str]:
        """The columns whose roles are sizes. A fit can have only one."""
        return [self.roles.others[role.name] for role in self.declared if role.is_size]

    def without_groups(self) -> "Scope":
        declared = tuple(role for role in self.declared if role != GROUP)
        return self._replace(roles=self.roles.only([r.name for r in declared]), declared=declared)

    def qualify(self, name: str) -> str:
        """A model's `name` with what else sets this fit apart: "Ridge, log y, weights 1/x"."""
        roles = self.roles
        symbols = {roles.target: "y"} | {
            feature: "x" if len(roles.features) == 1 else feature for feature in roles.features
        }
        parts = [name]
        for transform in get_args(Transform):
            if columns := [s for c, s in symbols.items() if roles.transforms.get(c) == transform]:
                parts.append(f"{transform} {listing(columns, limit=3)}")
        parts += [f"{ROLE_WORDS.get(role, role)} {column}" for role, column in roles.others.items()]
        if roles.weight_rule:
            parts.append(f"weights {WEIGHT_RULES[roles.weight_rule]}")
        if self.where:
            parts.append(f"where {shorten(self.where, 60, placeholder='…')}")
        if self.excluded:
            parts.append(f"{count(len(self.excluded), 'row')} excluded")
        return ", ".join(parts)


class Setup(NamedTuple):
    """The part of an analysis that decides its model. The rest only asks questions of it."""

    roles: Roles
    excluded: RowSet
    where: str
    method: str
    params: dict[str, Any]
    gaps: GapRule

    @property
    def key(self) -> Hashable:
        choices = [self.roles.model_dump(), self.where, self.method, self.params, self.gaps]
        return json.dumps(choices, sort_keys=True), self.excluded


class Analysis(Frozen):
    """One record of all that the user chose. `run` turns it into a result.

    A parameter that `params` lacks takes the method's default. The analysis of a result, and so
    one that is saved, has them all. `derived` has the expression of each derived quantity.
    `where` is the filter: the condition that a row must meet, if there is one.
    """

    roles: Roles
    excluded: RowSet = RowSet()
    where: str = ""
    method: str
    params: dict[str, Any] = Field(default_factory=dict)
    gaps: GapRule = "auto"
    validation: Validation = Field(default_factory=Validation)
    derived: dict[str, str] = Field(default_factory=dict)
    style: FigureStyle = Field(default_factory=FigureStyle)

    @property
    def setup(self) -> Setup:
        return Setup(self.roles, self.excluded, self.where, self.method, self.params, self.gaps)

    def scope(self, declared: Sequence[Role] = ()) -> Scope:
        """For a method that has `declared` these roles. Those of other methods play no part."""
        used = tuple(role for role in (*OWN_ROLES, *declared) if role.name in self.roles.others)
        return Scope(self.roles.only([role.name for role in used]), used, self.excluded, self.where)


def default_method(target: Column, n_predictors: int, roles: Collection[str] = ()) -> str:
    if target.kind == "category" or is_yes_or_no(target) or TRIALS.name in roles:
        return "glm"
    if n_predictors == 1:
        return "linear"
    return "multivariate" if n_predictors < len(target.values) else "ridge"
