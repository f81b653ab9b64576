"""The installed methods and readers. A plugin is imported when first needed, and fails alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from regress_core.base.errors import InputError
from regress_core.base.folders import home_folder
from regress_core.base.formatting import listing, quoted
from regress_core.contract.method import Method
from regress_core.contract.reader import Reader, ReaderInfo
from regress_core.host.loading import Loaded, load
from regress_core.host.sources import (
    PluginSource,
    disabled_plugins,
    find_sources,
)
from regress_core.host.trial_records import (
    TrialRecord,
    current_record,
    last_record,
    load_if_safe,
)

PARALLEL_TRIALS = 4


@dataclass(frozen=True)
class PluginInfo:
    """A plugin as it is listed, with the ids of its methods, and its readers, that are in use.

    `error` names the plugin, some parts of which may still work.
    """

    name: str
    version: str
    origin: str
    methods: tuple[str, ...] = ()
    error: str | None = None
    enabled: bool = True
    readers: tuple[ReaderInfo, ...] = ()


class Registry:
    """The plugins that are installed, and what they offer.

    `disabled` names the plugins to leave out; by default, those that the user switched off.
    A built-in's entry point is named after its method, and that id is never given to another
    plugin. Any other id, and any suffix, belongs to the first plugin that offers it.
    """

    def __init__(self, disabled: Collection[str] | None = None) -> None:
        self._disabled = disabled_plugins() if disabled is None else frozenset(disabled)
        self._sources = find_sources()
        self._built_in = {source.name: source for source in self._sources if source.built_in}
        self._enabled = [source for source in self._sources if source.name not in self._disabled]
        self._records: dict[PluginSource, TrialRecord] = {}
        self._loaded: dict[PluginSource, Loaded] = {}

    def plugins(self) -> list[PluginInfo]:
        return self._survey()[0]

    def methods(self) -> list[Method]:
        return sorted(self._survey()[1].values(), key=lambda method: (method.rank, method.title))

    def method(self, method_id: str) -> Method:
        """Imports only the plugin that provides it, where that is known."""
        for source in self._candidates(method_id):
            for method in self._load(source).methods:
                if method.id == method_id:
                    return method
        plugins, methods = self._survey()
        if method_id not in methods:
            raise InputError(self._explain_absence(method_id, plugins))
        return methods[method_id]

    def reader(self, path: Path) -> Reader | None:
        """The reader with the longest suffix that ends the file's name, if any has one.

        Imports only the plugin that provides it. If that has broken, this raises, since Regress's
        own reading could take the file for something that it is not.
        """
        name = path.name.lower()
        self._try_out(self._enabled)
        for suffix in (name[dot:] for dot, letter in enumerate(name) if letter == "."):
            for source in (s for s, record in self._records.items() if suffix in record.offers):
                loaded = self._load(source)
                for reader in loaded.readers:
                    if suffix in reader.suffixes:
                        return reader
                if error := _error(source, loaded.faults):
                    raise InputError(f"The reader of {suffix} files is not available. {error}")
        return None

    def _candidates(self, method_id: str) -> list[PluginSource]:
        if source := self._built_in.get(method_id):
            return [source] if source in self._enabled else []
        self._try_out(self._enabled)
        return [s for s, record in self._records.items() if method_id in record.offers]

    def _try_out(self, sources: Sequence[PluginSource]) -> None:
        waiting = [s for s in sources if not s.built_in and s not in self._records]
        if waiting:
            from concurrent.futures import ThreadPoolExecutor  # most launches never need it

            with ThreadPoolExecutor(PARALLEL_TRIALS) as pool:
                self._records.update(zip(waiting, pool.map(current_record, waiting), strict=True))

    def _load(self, source: PluginSource) -> Loaded:
        if source not in self._loaded:
            if source.built_in:
                self._loaded[source] = load(source)
            else:
                beside = [other for other, loaded in self._loaded.items() if loaded.offers]
                self._loaded[source] = load_if_safe(source, self._records[source], beside)
        return self._loaded[source]

    def _survey(self) -> tuple[list[PluginInfo], dict[str, Method]]:
        """Load every enabled plugin, and settle who has each id and each suffix."""
        self._try_out(self._enabled)
        plugins, methods, owners = [], dict[str, Method](), dict(self._built_in)
        suffix_owners: dict[str, PluginSource] = {}
        for source in self._sources:
            enabled = source in self._enabled
            loaded = self._load(source) if enabled else Loaded()
            ids, faults = [], list(loaded.faults)
            for method in loaded.methods:
                owner = owners.setdefault(method.id, source)
                if owner is source and method.id not in methods:
                    methods[method.id] = method
                    ids.append(method.id)
                else:
                    holder = "a built-in method" if owner.built_in else f"“{owner.name}”"
                    faults.append(
                        f"reuses the id “{method.id}”, which belongs to {holder}. "
                        f"Its “{method.title}” is left out until it has an id of its own"
                    )
            readers = _claim_suffixes(source, loaded.readers, suffix_owners, faults)
            version, error = source.version or loaded.version, _error(source, faults)
            plugins.append(
                PluginInfo(source.name, version, source.origin, tuple(ids), error, enabled, readers)
            )
        return plugins, methods

    def _explain_absence(self, method_id: str, plugins: Sequence[PluginInfo]) -> str:
        for source, plugin in zip(self._sources, plugins, strict=True):
            if method_id in ([source.name] if source.built_in else last_record(source).offers):
                if not plugin.enabled:
                    return (
                        f"The method “{method_id}” belongs to the plugin “{plugin.name}”, which is "
                        "disabled. Enable it in the window's Plugins dialog."
                    )
                if plugin.error:
                    return f"The method “{method_id}” is not available. {plugin.error}"
        known = listing([method.id for method in self.methods()], limit=30) or "none"
        lines = [f"There is no method “{method_id}”. Installed: {known}."]
        if disabled := [plugin.name for plugin in plugins if not plugin.enabled]:
            lines.append(f"It may belong to a disabled plugin: {quoted(disabled)}.")
        if errors := [plugin.error for plugin in plugins if plugin.error]:
            lines += ["It may belong to a plugin that failed:", *errors]
        return "\n".join(lines)


def _claim_suffixes(
    source: PluginSource,
    readers: Sequence[Reader],
    owners: dict[str, PluginSource],
    faults: list[str],
) -> tuple[ReaderInfo, ...]:
    """`readers` with the suffixes that were still free. The others are added to `faults`."""
    in_use = []
    for reader in readers:
        free = [suffix for suffix in reader.suffixes if suffix not in owners]
        faults += [
            f"reuses the suffix {suffix}, which belongs to “{owners[suffix].name}”. "
            f"Its “{reader.title}” is not used for those files"
            for suffix in reader.suffixes
            if suffix in owners
        ]
        owners |= dict.fromkeys(free, source)
        if free:
            in_use.append(ReaderInfo(reader.title, tuple(free)))
    return tuple(in_use)


def _error(source: PluginSource, faults: Sequence[str]) -> str | None:
    return "\n".join(f"Plugin “{source.name}” {fault.rstrip('.')}." for fault in faults) or None


def default_registry() -> Registry:
    """This process's registry, made afresh if the home folder or the disabled plugins change."""
    return _registry_for(home_folder(), disabled_plugins())


@lru_cache(maxsize=1)
def _registry_for(home: Path, disabled: frozenset[str]) -> Registry:
    return Registry(disabled)
