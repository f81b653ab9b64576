"""From the keywords that name a method, its preset and its roles."""

from collections.abc import Mapping, Sequence
from typing import Any

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.contract.method import Method
from regress_core.contract.preset import as_presets
from regress_core.contract.role import OWN_ROLES, TRIALS
from regress_core.host.registry import default_registry
from regress_core.project.analysis import Analysis, default_method
from regress_core.project.naming import named_predictors
from regress_core.project.own_presets import own_presets
from regress_core.project.project import Project
from regress_core.project.roles import Roles
from regress_core.sheet.names import find_name


def method_for(project: Project, params: Mapping[str, Any]) -> Method:
    """The default. Terms count as several predictors, even if they are all of one column."""
    registry, analysis = default_registry(), project.analysis
    target = project.table.column(analysis.roles.target)
    of_several = registry.method(default_method(target, 2, analysis.roles.others))
    has_terms = of_several.naming and of_several.naming.parameter in params
    return of_several if has_terms else registry.method(analysis.method)


def takes_trials(method: str | None, params: Mapping[str, Any]) -> bool:
    """Whether what was asked for leaves room for a model of events out of trials."""
    declared = not method or TRIALS in default_registry().method(method).roles
    return declared and params.get("family", "auto") in ("auto", "binomial")


def notes_for(
    project: Project, analyses: Sequence[Analysis], *, has_target: bool
) -> tuple[str, ...]:
    """Those on columns that were passed over, unless the terms of `analyses` say otherwise."""
    if has_target and all(map(_has_terms, analyses)):
        return ()  # the user named every column
    brought = set(predictors_of(project, analyses)) - set(project.analysis.roles.features)
    notes = project.source.notes
    return tuple(note for note in notes if not any(f"“{name}”" in note for name in brought))


def predictors_of(project: Project, analyses: Sequence[Analysis]) -> list[str]:
    """Those that any of `analyses` uses."""
    method = default_registry().method
    lists = (named_predictors(each, method(each.method), project.table) for each in analyses)
    return list(dict.fromkeys(name for names in lists for name in names))


def _has_terms(analysis: Analysis) -> bool:
    naming = default_registry().method(analysis.method).naming
    return bool(naming and naming.syntax == "terms" and analysis.params.get(naming.parameter))


def check_declared(roles: Roles, methods: Sequence[Method]) -> None:
    """Refuse a role that none of `methods` has, which would otherwise be ignored."""
    declared = list(dict.fromkeys(role.name for method in methods for role in method.roles))
    known = {*declared, *(role.name for role in OWN_ROLES)}
    if unknown := [name for name in roles.others if name not in known]:
        whose = f"{methods[0].title} has no" if len(methods) == 1 else "None of the methods has a"
        offer = f" There is {quoted(declared)}." if declared else ""
        raise InputError(f"{whose} role {quoted(unknown)}.{offer}")


def preset_values(method: Method, preset: str | None) -> Mapping[str, Any]:
    """A preset is found by its name, or by any part of its name that no other shares.

    A part is looked for among the common presets first, then the rest, and then the user's own.
    """
    if preset is None:
        return {}
    presets = as_presets(method.presets)
    if (position := find_name(preset, list(presets))) is not None:
        return list(presets.values())[position]
    try:
        own = own_presets(method.id)
    except InputError:  # a damaged file must not hide the method's presets
        if not any(preset.casefold() in name.casefold() for name in presets):
            raise
        own = {}
    if (position := find_name(preset, list(own))) is not None:
        return list(own.values())[position]
    for among in ({name: each for name, each in presets.items() if each.common}, presets, own):
        partial = [name for name in among if preset.casefold() in name.casefold()]
        if len(partial) == 1:
            return among[partial[0]]
        if partial:
            raise InputError(f"“{preset}” is part of several presets: {quoted(partial, limit=30)}.")
    known = quoted([*presets, *own], limit=100) or "none"
    raise InputError(f"{method.title} has no preset “{preset}”. It has {known}.")
