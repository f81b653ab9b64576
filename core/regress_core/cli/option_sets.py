"""Letting commands share options, by taking a dataclass of them as one argument."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def with_option_sets(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer needs it: with each dataclass argument spread out into its fields."""
    own = inspect.signature(command).parameters
    sets: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(kind).parameters for name, kind in sets.items()}

    def gather(**values: Any) -> None:
        for name, kind in sets.items():
            values[name] = kind(**{member: values.pop(member) for member in members[name]})
        command(**values)

    spread = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (members[name].values() if name in sets else [own[name]])
    ]
    gather.__dict__["__signature__"] = inspect.Signature(spread)
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    gather.__doc__ = command.__doc__
    return gather
