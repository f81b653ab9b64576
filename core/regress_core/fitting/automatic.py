"""The choices that were made for the user on the way to a fit."""

import json
import shlex
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from regress_core.base.formatting import format_number
from regress_core.contract.params import Params
from regress_core.contract.role import SIGMA, SIGMA_X, TRIALS
from regress_core.contract.schema import ParamField, read_fields
from regress_core.fitting.fit import Fit
from regress_core.project.analysis import default_method
from regress_core.project.error_columns import is_named_as_error
from regress_core.project.findings import AutomaticChoice, Remedy
from regress_core.project.roles import Roles
from regress_core.project.trials_column import is_named_as_trials


def automatic_choices(fit: Fit) -> tuple[AutomaticChoice, ...]:
    """Those of validation are in `Validated.choices`."""
    return (*_found_sigma(fit), *_found_trials(fit), *_chosen_by_method(fit))


@cache
def fields_of(params: type[Params]) -> dict[str, ParamField]:
    return {field.name: field for field in read_fields(params.model_json_schema())}


def set_params(label: str, values: Mapping[str, Any], method: str | None = None) -> Remedy:
    """The remedy that gives parameters these values, in the present method or in another."""
    words = ["--method", method] if method else []
    for name, value in values.items():
        words += ["--set", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    change = {"params": dict(values)} | ({"method": method} if method else {})
    return Remedy(label, change, option=shlex.join(words))


def _chosen_by_method(fit: Fit) -> Iterator[AutomaticChoice]:
    for name, reason in fit.summary.reasons.items():
        if field := fields_of(type(fit.params)).get(name):
            given = fit.param_values[name]
            value = fit.summary.chosen.get(name, given)
            alternatives = tuple(
                set_params(label, {name: choice})
                for choice, label in field.choices
                if field.kind == "choice" and choice not in (given, value)
                if choice in fit.summary.alternatives.get(name, [choice])
            )
            yield AutomaticChoice(name, field.title, _describe(field, value), reason, alternatives)


def _describe(field: ParamField, value: Any) -> str:
    plain = format_number(value) if isinstance(value, float) else str(value)
    return next((label for choice, label in field.choices if choice == value), plain)


def _found_sigma(fit: Fit) -> Iterator[AutomaticChoice]:
    roles = fit.dataset.roles
    if not (roles.sigma and is_named_as_error(roles.sigma, roles.target, "y")):
        return
    change = {"roles": {"others": roles.unweighted().others}}
    columns = [roles.others[role.name] for role in (SIGMA, SIGMA_X) if role.name in roles.others]
    yield AutomaticChoice(
        SIGMA.name,
        "Known σ",
        " and ".join(columns),
        "Such a name marks standard errors, so the more precise rows count for more.",
        (Remedy("Fit without σ", change, option=_naming(roles)),),
    )


def _found_trials(fit: Fit) -> Iterator[AutomaticChoice]:
    roles = fit.dataset.roles
    total = roles.others.get(TRIALS.name)
    if not (total and is_named_as_trials(total, roles.target)):
        return
    change = {
        "method": default_method(fit.dataset.table.column(roles.target), len(roles.features)),
        "roles": {"others": roles.assign(TRIALS.name, None).others},
    }
    yield AutomaticChoice(
        TRIALS.name,
        TRIALS.label,
        total,
        f"Such a name marks the number that “{roles.target}” is out of, so a proportion is fitted.",
        (Remedy("Fit without trials", change, option=_naming(roles)),),
    )


def _naming(roles: Roles) -> str:
    """The options that name the target and the predictors, after which no role is looked for."""
    features = (word for name in roles.features for word in ("--feature", name))
    return shlex.join(["--target", roles.target, *features])
