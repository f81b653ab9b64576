"""regress methods"""

import json
import textwrap
from dataclasses import asdict
from typing import Annotated, Any

import typer

from regress_core.base.formatting import quoted
from regress_core.base.strict_json import strict_json
from regress_core.cli.console import say, say_json, working
from regress_core.cli.options import AsJson
from regress_core.contract.method import MethodInfo, by_purpose
from regress_core.contract.schema import ParamField, read_fields
from regress_core.project.own_presets import own_presets

WIDTH = 96


def run(
    method_id: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="Explain this method in full.", show_default=False),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the methods, their parameters, added file formats and any failed plugins."""
    from regress_core.host.registry import default_registry

    with working():
        registry = default_registry()
        found = [registry.method(method_id)] if method_id else registry.methods()
        methods = [method.describe() for method in found]
        plugins = [] if method_id else registry.plugins()
    failures = [plugin for plugin in plugins if plugin.error]
    readers = [reader for plugin in plugins for reader in plugin.readers]
    if as_json:
        failed = [{"plugin": p.name, "origin": p.origin, "error": p.error} for p in failures]
        offers = {"methods": list(map(asdict, methods)), "readers": list(map(asdict, readers))}
        say_json(strict_json({**offers, "failures": failed}))
    elif method_id:
        say(_explain(methods[0]))
    else:
        closing = "“regress methods ID” explains a method's parameters."
        parts = []
        for purpose, group in by_purpose(methods).items():
            parts += [f"{purpose}\n{'-' * len(purpose)}", *map(_outline, group)]
        parts.append(closing)
        if readers:
            parts.append("\n  ".join(["File formats from plugins:", *map(str, readers)]))
        say("\n\n".join([*parts, *(str(plugin.error) for plugin in failures)]))


def _outline(method: MethodInfo) -> str:
    defaults = [f"{f.name}={_as_typed(f.default)}" for f in read_fields(method.schema)]
    return "\n".join([*_heading(method), *_wrap("  ".join(defaults), 4)])


def _explain(method: MethodInfo) -> str:
    lines = _heading(method)
    for field in read_fields(method.schema):
        lines += ["", f"  {field.name}={_as_typed(field.default)}"]
        lines += _wrap(" ".join([field.description, *_constraints(field)]), 6)
    for role in method.roles:
        need = "Required." if role.required else "Optional."
        lines += ["", f"  --role {role.name}=COL", *_wrap(f"{need} {role.description}", 6)]
    groups: dict[str, list[str]] = {}
    for name, preset in {**method.presets, **own_presets(method.id)}.items():
        groups.setdefault(preset.group, []).append(name)
    for group, names in groups.items():
        heading = f"Presets, {group}" if group else "Presets"
        lines += ["", *_wrap(f"{heading}: {quoted(names, limit=100)}.", 2)]
    return "\n".join(lines)


def _constraints(field: ParamField) -> list[str]:
    sentences = []
    if field.choices:
        choices = ", ".join(_as_typed(value) for value, _ in field.choices)
        sentences.append(f"{'A list from' if field.kind == 'ticks' else 'One of'}: {choices}.")
    if field.columns:
        keys = ", ".join(column.name for column in field.columns)
        sentences.append(f"A JSON list of objects with: {keys}.")
    if field.optional:
        sentences.append("null is automatic.")
    for name, values in field.when.items():
        sentences.append(f"Applies when {name} is {' or '.join(map(_as_typed, values))}.")
    return sentences


def _heading(method: MethodInfo) -> list[str]:
    return [f"{method.id}: {method.title}", *_wrap(method.description, 2)]


def _as_typed(value: Any) -> str:
    """As it would be given to --set."""
    if isinstance(value, str) and value and " " not in value:
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _wrap(text: str, indent: int) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
        break_long_words=False,
    )
