"""An analysis after one of its columns has been renamed."""

import re
from collections.abc import Callable, Mapping

from regress_core.base.errors import InputError
from regress_core.contract.method import MethodInfo
from regress_core.expressions.rows import rename_column
from regress_core.expressions.tokens import names_in, place_of, write_name
from regress_core.project.analysis import Analysis
from regress_core.project.naming import is_preset
from regress_core.project.roles import TRANSFORM_LABELS
from regress_core.sheet.table import Table


def renamed(
    analysis: Analysis, method: MethodInfo | None, table: Table, old: str, new: str
) -> Analysis:
    """`table` still has the `old` name. Refuses a name that would change a formula's meaning."""

    def name(column: str) -> str:
        return new if column == old else column

    roles, params, derived = analysis.roles, analysis.params, analysis.derived
    naming = method.naming if method else None
    if method and naming and isinstance(text := params.get(naming.parameter), str):
        if naming.syntax == "terms":
            text = _rewritten(text, name, skipping=(",",))
        else:
            text = _formula(text, analysis, method, table, old, new)
        params = {**params, naming.parameter: text}
    if old in roles.columns and not (naming and naming.syntax == "formula"):
        derived = _derived(derived, old, new)
    return analysis.changed(
        roles=roles.changed(
            target=name(roles.target),
            features=[*map(name, roles.features)],
            others={role: name(column) for role, column in roles.others.items()},
            transforms={name(column): how for column, how in roles.transforms.items()},
            references={name(column): level for column, level in roles.references.items()},
        ),
        where=analysis.where and rename_column(analysis.where, old, new, table.names),
        params=params,
        derived=derived,
    )


def mentions(text: str, column: str) -> bool:
    """Whether a formula or a derived quantity has the column, or a term made from it."""
    return _rewritten(text, lambda name: _term(name, column, "\0")) != text


def _formula(
    text: str, analysis: Analysis, method: MethodInfo, table: Table, old: str, new: str
) -> str:
    roles, sign = analysis.roles, place_of("=", text)
    if old == roles.target:
        return _rewritten(text[:sign], lambda name: _term(name, old, new)) + text[sign:]
    if old not in roles.features or old == new:
        return text
    columns = filter(None, map(table.find_column, roles.features))
    is_x = old == next((column.name for column in columns if column.kind != "category"), None)
    # A preset knows only x, and its other names are parameters whatever the columns are called.
    if is_preset(text, method) and (is_x or new != "x"):
        return text
    if mentions(text[sign:], new) and not (is_x and new == "x"):
        raise InputError(
            f"The formula {text} uses “{new}” for something else. Choose another name."
        )
    if is_x and old == "x":
        return text
    return _rewritten(text, lambda name: _term(name, old, new))


def _derived(quantities: Mapping[str, str], old: str, new: str) -> dict[str, str]:
    def term(name: str) -> str:
        return name if name in quantities else _term(name, old, new)

    return {name: _rewritten(text, term) for name, text in quantities.items()}


def _term(term: str, old: str, new: str) -> str:
    """The name of a coefficient or a coded column, such as "log(a)^2:soil=loam"."""
    openings = (re.escape(label.partition("{")[0]) for label in TRANSFORM_LABELS.values())
    start = "|".join(["^", r"[:·×*(] ?", *openings])
    return re.sub(rf"({start}){re.escape(old)}(?=$| ?[:·×*]|[=^),²³])", lambda m: m[1] + new, term)


def _rewritten(text: str, name_for: Callable[[str], str], skipping: tuple[str, ...] = ()) -> str:
    """With another name for each but those of functions, and those after a sign in `skipping`."""
    for token in reversed(names_in(text)):
        before, after = text[: token.position], text[token.position + len(token.text) :]
        if not before.rstrip().endswith(skipping) and (name := name_for(token.name)) != token.name:
            text = before + write_name(name) + after
    return text
