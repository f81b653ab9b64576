"""The edits that change what a column is for. Each leaves a target, and is one undo step."""

from collections.abc import Collection

from regress_core.base.errors import InputError
from regress_core.contract.role import CLUSTER, SIGMA, WEIGHTS, Role
from regress_core.project.analysis import default_method
from regress_core.project.roles import Roles, Transform
from regress_core.project.starting import lost_in_restacking, restacked
from regress_core.project.suggestions import is_yes_or_no
from regress_core.project.term_edits import in_step, named_in_terms
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Column
from regress_gui.session.document import Document


def can_be_target(column: Column) -> bool:
    return column.kind == "number" or is_yes_or_no(column)


def next_target(document: Document) -> str | None:
    """The predictor that would become the target, were that given another use."""
    table, features = document.project.table, document.analysis.roles.features
    able = [name for name in reversed(features) if can_be_target(table.column(name))]
    return min(able, key=lambda name: table.column(name).kind != "number", default=None)


def set_target(document: Document, name: str) -> None:
    """A predictor that becomes the target hands its place to the old target if none is left."""
    old = document.analysis.roles
    roles = _without(old, name)
    _edit(
        document,
        "Change target",
        roles.changed(target=name, features=roles.features or [old.target]),
    )


def set_predictors(document: Document, names: Collection[str]) -> None:
    roles = document.analysis.roles.changed(features=_in_order(document, names))
    _edit(document, "Change predictors", roles)


def use_as_predictor(document: Document, name: str) -> None:
    roles = _freed(document, name)
    features = _in_order(document, {*roles.features, name})
    _edit(document, "Change predictors", roles.changed(features=features))


def stop_using(document: Document, name: str) -> None:
    _edit(document, f"Leave out {name}", _freed(document, name))


def assign_role(document: Document, role: Role, name: str | None) -> None:
    """With no `name`, the role is left without a column.

    A cluster that the terms name stays in them: the choice is of errors, and not of the model.
    """
    before = roles = document.analysis.roles
    if name is not None and roles.features != (name,):
        roles = _freed(document, name)
    if role == WEIGHTS or (role == SIGMA and not (name and roles.sigma)):
        roles = roles.unweighted()
    roles = roles.assign(role.name, name)
    if role == CLUSTER and name in named_in_terms(document.analysis, document.method):
        roles = roles.changed(features=before.features)
    _edit(document, f"Change {role.label.lower()}", roles)


def set_transform(document: Document, name: str, transform: Transform | None) -> None:
    roles = document.analysis.roles
    transforms = {k: v for k, v in {**roles.transforms, name: transform}.items() if v}
    _edit(document, f"Transform {name}", roles.changed(transforms=transforms))


def _in_order(document: Document, names: Collection[str]) -> list[str]:
    return [name for name in document.project.table.names if name in names]


def _without(roles: Roles, name: str) -> Roles:
    return roles.changed(
        features=[each for each in roles.features if each != name],
        others={role: column for role, column in roles.others.items() if column != name},
    )


def _freed(document: Document, name: str) -> Roles:
    """The roles with no use for `name`."""
    roles = document.analysis.roles
    if name == roles.target and (successor := next_target(document)):
        return _without(roles, successor).changed(target=successor)
    return _without(roles, name)


def _edit(document: Document, description: str, roles: Roles) -> None:
    """Falls back on the default method if the current one cannot take so many predictors.

    It does so too when the target becomes a yes or no, or stops being one.
    """
    in_model = (roles.target, *roles.features)
    transforms = {name: how for name, how in roles.transforms.items() if name in in_model}
    project = document.project.with_choices(roles=roles.changed(transforms=transforms))
    old, new = map(project.table.find_column, (document.analysis.roles.target, roles.target))
    other_kind = old and new and old is not new and is_yes_or_no(old) != is_yes_or_no(new)
    too_many = document.method and not document.method.accepts.takes(len(roles.features))
    if new and (other_kind or too_many):
        project = project.with_method(default_method(new, len(roles.features), roles.others))
    analysis = in_step(document.analysis, project.analysis, document.method, project.table)
    document.edit(description, project.with_analysis(analysis))


def restack(document: Document, stack: Stack | None) -> None:
    old, new = document.project, restacked(document.project, stack)
    title = "Stack columns" if stack else "Unstack columns"
    document.propose(title, new, lost_in_restacking(old, new))


def unstack(document: Document) -> None:
    try:
        restack(document, None)
    except InputError as error:  # no predictor would be left
        document.refused.emit(str(error))
