"""The predictors that a formula or a line of terms names. The others play no part in the fit."""

import shlex

import numpy as np

from regress_core.base.chunks import sample_positions
from regress_core.base.formatting import quoted
from regress_core.contract.method import Method, MethodInfo
from regress_core.contract.role import GROUP
from regress_core.expressions.terms import predictors_in
from regress_core.expressions.tokens import MAX_CHARACTERS, Token, names_in, place_of
from regress_core.project.analysis import Analysis, Scope
from regress_core.project.findings import AutomaticChoice, Remedy
from regress_core.project.gaps import is_filled
from regress_core.project.roles import TRANSFORM_LABELS, Roles
from regress_core.sheet.table import Table

MOST_OFFERED = 3


def scope_of(analysis: Analysis, method: Method | MethodInfo, table: Table) -> Scope:
    """The cells that `method` is given."""
    scope = analysis.scope(method.roles)
    features = named_predictors(analysis, method, table)
    scope = scope._replace(fills=is_filled(analysis.gaps, method.accepts, len(features)))
    if features == scope.roles.features:
        return scope
    used = (scope.roles.target, *features)
    transforms = {name: how for name, how in scope.roles.transforms.items() if name in used}
    return scope._replace(roles=scope.roles.changed(features=features, transforms=transforms))


def named_predictors(
    analysis: Analysis, method: Method | MethodInfo | None, table: Table
) -> tuple[str, ...]:
    """Where the text has a mistake, none is taken away, so that the message can offer them all."""
    roles, naming = analysis.roles, method.naming if method else None
    text = naming and analysis.params.get(naming.parameter, naming.default)
    if not (method and naming and isinstance(text, str) and text.strip()):
        return roles.features
    if naming.syntax == "terms":
        return _named_by_terms(text, roles, table)
    # A preset knows only x, so that a column called "height" cannot take a parameter's place.
    names = [Token("name", "x", 0)] if is_preset(text, method) else _names_after(text, "=")
    return _named_by_formula(names, roles, table) or roles.features


def is_preset(text: str, method: Method | MethodInfo) -> bool:
    parameter = method.naming.parameter if method.naming else ""
    presets = (str(each.get(parameter)) for each in method.presets.values())
    return "".join(text.split()) in ("".join(each.split()) for each in presets)


def remark_on_unnamed(analysis: Analysis, method: Method, used: Roles) -> list[str]:
    """In a formula, a mistyped column would otherwise pass for a parameter."""
    named = set(used.features)
    unnamed = [name for name in analysis.roles.features if name not in named]
    if not (unnamed and _takes_formula(method)):
        return []
    return [f"The formula uses {quoted(used.features)}, but not {quoted(unnamed)}."]


def pooling_choices(
    analysis: Analysis, method: Method, used: Roles, table: Table
) -> tuple[AutomaticChoice, ...]:
    """A predictor of labels that the formula does not name was probably meant to be the group."""
    roles = analysis.roles
    unnamed = [name for name in roles.features if name not in used.features]
    labels = [c.name for c in map(table.find_column, unnamed) if c and c.kind == "category"]
    if GROUP.name in roles.others or not (labels and _takes_formula(method)):
        return ()
    remedies = []
    for name in labels[:MOST_OFFERED]:
        grouped = roles.assign(GROUP.name, name)
        change = {"roles": {"features": grouped.features, "others": grouped.others}}
        remedies.append(Remedy(f"Fit each {name}", change, option=shlex.join(["--group", name])))
    reason = f"The rows are pooled, whatever their {quoted(labels)}."
    return (AutomaticChoice(GROUP.name, "Groups", "none", reason, tuple(remedies)),)


def _takes_formula(method: Method) -> bool:
    return bool(method.naming and method.naming.syntax == "formula")


def _names_after(text: str, sign: str) -> list[Token]:
    """The names after `sign`, if there is one, other than those of functions."""
    text = text[:MAX_CHARACTERS]
    return names_in(text[place_of(sign, text) :])


def _named_by_terms(text: str, roles: Roles, table: Table) -> tuple[str, ...]:
    """Terms may name any column but the target."""
    names = predictors_in(text)
    mistaken = not names
    names = names or [token.name for token in _names_after(text, "~")]
    usable = set(table.names) - {roles.target}
    mistaken = mistaken or not usable.issuperset(names)
    chosen = [name for name in roles.features if mistaken or name in names]
    return tuple(dict.fromkeys([*chosen, *(name for name in names if name in usable)]))


def _named_by_formula(names: list[Token], roles: Roles, table: Table) -> tuple[str, ...]:
    """A formula names only chosen predictors, since any other name in it is a parameter."""
    owners: dict[str, str] = {}
    numbers = []
    for name in roles.features:
        if (column := table.find_column(name)) is None:
            return ()
        if column.kind == "category":
            owners |= {f"{name}={level}": name for level in column.levels}
        else:
            transform = roles.transforms.get(name)
            owners[TRANSFORM_LABELS[transform].format(name) if transform else name] = name
            numbers.append(name)
        owners.setdefault(name, name)  # if that is not its spelling, the method gives the right one
    if numbers:
        x_alone = all(token.name not in owners for token in names)
        owners.setdefault("x", _first_to_vary(numbers, roles, table) if x_alone else numbers[0])
    if any(t.name not in owners and (t.kind == "quoted" or t.name == "x") for t in names):
        return ()
    named = {owners.get(token.name) for token in names}
    return tuple(name for name in roles.features if name in named)


def _first_to_vary(numbers: list[str], roles: Roles, table: Table) -> str:
    """Within the groups, if there are any: no curve of one subject runs along its weight."""
    group = table.find_column(roles.others[GROUP.name]) if GROUP.name in roles.others else None
    if group is None or len(numbers) == 1:
        return numbers[0]
    rows = sample_positions(table.n_rows)
    rows = rows[np.argsort(group.values[rows])]
    together = np.diff(group.values[rows]) == 0
    steps = ((name, np.diff(table.column(name).values[rows])[together]) for name in numbers)
    return next((name for name, step in steps if (np.abs(step) > 0).any()), numbers[0])
