"""A method's parameters as read from their JSON schema, for forms, sweeps and help."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

FieldKind: TypeAlias = Literal[
    "integer", "number", "switch", "choice", "ticks", "text", "terms", "rows", "other"
]

_KINDS: dict[str, FieldKind] = {
    "integer": "integer",
    "number": "number",
    "boolean": "switch",
    "string": "text",
}


@dataclass(frozen=True)
class ParamField:
    """One parameter, as a form shows it.

    An `optional` field takes None for "automatic". `span` is the range of its slider, if any.
    `choices` are (value, label) pairs, and `columns` the fields of each of its rows.
    """

    name: str
    kind: FieldKind
    title: str
    description: str = ""
    default: Any = None
    optional: bool = False
    span: tuple[float, float] | None = None
    log: bool = False
    choices: tuple[tuple[Any, str], ...] = ()
    columns: tuple["ParamField", ...] = ()
    when: Mapping[str, list[Any]] = field(default_factory=dict)
    advanced: bool = False
    flexibility: Literal["rises", "falls"] | None = None
    needs_groups: bool = False

    def applies(self, values: Mapping[str, Any]) -> bool:
        """Whether this parameter has any effect, given the values of all the others."""
        return all(values.get(name) in allowed for name, allowed in self.when.items())


def read_fields(schema: Mapping[str, Any]) -> tuple[ParamField, ...]:
    definitions = schema.get("$defs", {})

    def resolve(node: Mapping[str, Any]) -> dict[str, Any]:
        """One flat description, through references and past "or null"."""
        options = [option for option in node.get("anyOf", ()) if option.get("type") != "null"]
        if len(options) == 1:
            return {**resolve(options[0]), **node}
        return {**definitions.get(node.get("$ref", "").rpartition("/")[2], {}), **node}

    def read(name: str, node: Mapping[str, Any], nested: bool) -> ParamField:
        node = resolve(node)
        item = resolve(node.get("items") or {})
        kind = _KINDS.get(str(node.get("type")), "other")
        choices = (
            node.get("enum") or item.get("enum") or ([node["const"]] if "const" in node else [])
        )
        columns: tuple[ParamField, ...] = ()
        if node.get("syntax") == "terms":
            kind = "terms"
        elif choices:
            kind = "ticks" if item else "choice"
        elif "properties" in item and not nested:
            kind = "rows"
            columns = read_all(item["properties"], nested=True)
        span = _span(node) if kind in ("integer", "number") else None
        labels = node.get("labels", {})
        return ParamField(
            name,
            kind,
            node.get("title") or name,
            node.get("description", ""),
            node.get("default"),
            optional={"type": "null"} in node.get("anyOf", ()),
            span=span,
            log=bool(node.get("log") and span and span[0] > 0),
            choices=tuple((value, labels.get(str(value), _as_label(value))) for value in choices),
            columns=columns,
            when=node.get("when", {}),
            advanced=node.get("advanced", False),
            needs_groups=node.get("needs_groups", False),
            flexibility=node.get("flexibility"),
        )

    def read_all(properties: Mapping[str, Any], nested: bool) -> tuple[ParamField, ...]:
        fields = {name: read(name, node, nested) for name, node in properties.items()}
        for name, node in properties.items():
            for other in fields.keys() & set(node.get("supersedes", ())):
                when = {**fields[other].when, name: [fields[name].default, None]}
                fields[other] = replace(fields[other], when=when)
        return tuple(fields.values())

    return read_all(schema.get("properties", {}), nested=False)


def _as_label(value: object) -> str:
    text = str(value).replace("_", " ")
    return text[:1].upper() + text[1:]


def _span(node: Mapping[str, Any]) -> tuple[float, float] | None:
    """The declared slider, or else the bounds, drawn in where open or out of a log's reach."""
    if "slider" in node:
        low, high = node["slider"]
        return low, high
    low = node.get("minimum", node.get("exclusiveMinimum", -math.inf))
    high = node.get("maximum", node.get("exclusiveMaximum", math.inf))
    whole, default = node["type"] == "integer", node.get("default")
    if math.isinf(high) and default and default > low > -math.inf:
        high = default * 1000 if node.get("log") else low + 10 * (default - low)
    if not 0 < high - low < math.inf:
        return None
    step = 1 if whole else (high - low) / 100
    if node.get("log") and low <= 0 < high:
        low = 1 if whole else high * 1e-6
    elif "exclusiveMinimum" in node:
        low = low * 1.01 if node.get("log") and not whole else low + step
    return low, high - step if "exclusiveMaximum" in node else high
