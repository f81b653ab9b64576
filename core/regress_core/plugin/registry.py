"""Finding plugins, so that one which fails costs only itself."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from regress_core.errors import InputError
from regress_core.formatting import listing
from regress_core.plugin.method import HOOK_NAMESPACE, Method


@dataclass(frozen=True)
class PluginInfo:
    name: str
    version: str
    origin: str
    methods: tuple[str, ...] = ()
    error: str | None = None
    enabled: bool = True


class Registry:
    def __init__(self, disabled: Collection[str] = ()) -> None:
        self._methods: dict[str, Method] = {}
        self._plugins: list[PluginInfo] = []
        for point in entry_points(group=HOOK_NAMESPACE):
            try:
                found = [] if point.name in disabled else point.load().regress_methods()
            except Exception as error:
                self._plugins.append(PluginInfo(point.name, "", point.value, error=str(error)))
                continue
            self._methods.update({method.id: method for method in found})
            self._plugins.append(
                PluginInfo(point.name, "", point.value, tuple(method.id for method in found))
            )

    def plugins(self) -> list[PluginInfo]:
        return self._plugins

    def methods(self) -> list[Method]:
        return sorted(self._methods.values(), key=lambda method: (method.rank, method.title))

    def method(self, method_id: str) -> Method:
        if method_id not in self._methods:
            known = listing([method.id for method in self.methods()], limit=30)
            raise InputError(f"There is no method “{method_id}”. Installed: {known}.")
        return self._methods[method_id]


@cache
def default_registry() -> Registry:
    return Registry()
