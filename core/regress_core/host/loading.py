"""Importing one plugin, and collecting those of its methods and readers that are fit for use."""

import inspect
import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy
import pydantic

from regress_core.base.errors import InputError
from regress_core.contract import method as method_contract
from regress_core.contract import reader as reader_contract
from regress_core.contract.method import HOOK_NAMESPACE, Accepts, Method, Suits
from regress_core.contract.model import Model
from regress_core.contract.params import Params, parse_params
from regress_core.contract.preset import Preset
from regress_core.contract.reader import RESERVED_SUFFIXES, Reader
from regress_core.contract.role import OWN_ROLES, Role
from regress_core.host.conversion import Malformed, plain
from regress_core.host.crash_reporter import crash_reporter
from regress_core.host.diversion import diverted_output
from regress_core.host.guard import describe_error
from regress_core.host.sources import PluginSource

Offer = TypeVar("Offer", Method, Reader)

SUFFIX = re.compile(r"(\.[\w+-]+)+")
METHOD_ID = re.compile(r"\w[\w.-]*")
PLAIN_FIELDS = {
    **dict.fromkeys(["id", "title", "description", "version", "purpose"], str),
    "accepts": Accepts,
    "suits": Suits,
    "roles": Sequence[Role],
    "presets": Mapping[str, Mapping[str, Any]],
    "rank": int,
    "refit_on_load": bool,
}


@dataclass
class Loaded:
    """What one plugin offers. Each of `faults` completes a sentence that begins with its name."""

    methods: list[Method] = field(default_factory=list)
    readers: list[Reader] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    version: str = ""

    @property
    def offers(self) -> list[str]:
        """Its methods' ids, and its readers' suffixes, which alone start with a dot."""
        suffixes = [suffix for reader in self.readers for suffix in reader.suffixes]
        return [*(method.id for method in self.methods), *suffixes]

    @contextmanager
    def attempt(self, failure: str) -> Iterator[None]:
        """Note whatever goes wrong inside, and carry on."""
        try:
            yield
        except KeyboardInterrupt:
            raise
        except (Malformed, InputError) as error:
            self.faults.append(f"{failure}: {error}")
        except BaseException as error:
            self.faults.append(f"{failure}: {describe_error(error)}")


def load(source: PluginSource) -> Loaded:
    loaded = Loaded()
    keyboard, sys.stdin = sys.stdin, io.StringIO()  # so that a plugin cannot wait for an answer
    try:
        with (
            diverted_output,
            crash_reporter.watching(f"Plugin “{source.name}”"),
            loaded.attempt("could not be imported"),
        ):
            _collect(_import(source), loaded)
    finally:
        sys.stdin = keyboard
    return loaded


def _import(source: PluginSource) -> object:
    if source.entry_point:
        return EntryPoint(source.name, source.entry_point, HOOK_NAMESPACE).load()
    path = Path(source.location)
    module = ModuleType("regress_user_plugin_" + path.stem.replace(".", "_"))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # where pydantic and dataclasses look for its names
    # Compiled afresh, because a .pyc misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _collect(plugin: object, loaded: Loaded) -> None:
    loaded.version = str.__str__(f"{getattr(plugin, '__version__', '')}")
    manager = pluggy.PluginManager(HOOK_NAMESPACE)
    manager.add_hookspecs(method_contract)
    manager.add_hookspecs(reader_contract)
    manager.register(plugin)
    methods, readers = manager.hook.regress_methods, manager.hook.regress_readers
    if not methods.get_hookimpls() and not readers.get_hookimpls():
        loaded.faults.append(
            "has no function regress_methods marked with @rg.hookimpl, and no regress_readers"
        )
    loaded.methods = _offers(methods, Method, usable_method, loaded)
    loaded.readers = _offers(readers, Reader, _usable_reader, loaded)


def _offers(
    hook: pluggy.HookCaller, kind: type[Offer], usable: Callable[[object], Offer], loaded: Loaded
) -> list[Offer]:
    kept = []
    # One by one: calling the hook itself would lose every result to one exception.
    for implementation in hook.get_hookimpls():
        offered: Sequence[object] = ()
        with loaded.attempt(f"failed in {hook.name}"):
            offered = _require_list(implementation.function(), kind)
        for offer in offered:
            with loaded.attempt(f"offers an unusable {kind.__name__.lower()}{_label(offer)}"):
                kept.append(usable(offer))
    return kept


def _require_list(result: object, kind: type) -> Sequence[object]:
    if not isinstance(result, list | tuple):
        raise Malformed(f"must return a list of rg.{kind.__name__}, not {type(result).__name__}")
    return result


def _label(offer: object) -> str:
    if isinstance(offer, Method):
        return f" “{offer.id}”"
    return f" “{offer.title}”" if isinstance(offer, Reader) else ""


def _usable_reader(reader: object) -> Reader:
    """`reader` with its suffixes in lower case; raises if Regress could not work with it."""
    if not isinstance(reader, Reader):
        raise Malformed(f"must be rg.Reader, but is of type {type(reader).__name__}")
    title = _plain_field(reader, "title", str)
    suffixes = [suffix.lower() for suffix in _plain_field(reader, "suffixes", Sequence[str])]
    if not title.strip():
        raise Malformed("cannot be empty", "title")
    if not suffixes or not all(map(SUFFIX.fullmatch, suffixes)):
        raise Malformed('must be ends of file names, such as [".jsonl"]', "suffixes")
    if taken := [suffix for suffix in suffixes if suffix.endswith(RESERVED_SUFFIXES)]:
        raise Malformed(f"cannot include {taken[0]}, which Regress opens itself", "suffixes")
    if not callable(reader.read):
        raise Malformed("must be a function of (path, task)", "read")
    return Reader(title, tuple(dict.fromkeys(suffixes)), reader.read)


def _plain_field(offer: object, name: str, annotation: Any) -> Any:
    try:
        return plain(getattr(offer, name), annotation)
    except Malformed as error:
        raise Malformed(error.fault, name + error.path) from None


def usable_method(method: object) -> Method:
    """`method` with plain values in its description; raises if Regress could not work with it."""
    if not isinstance(method, Method):
        raise Malformed(f"must be rg.Method, but is of type {type(method).__name__}")
    values = {entry.name: getattr(method, entry.name) for entry in fields(Method)}
    for name, annotation in PLAIN_FIELDS.items():
        values[name] = _plain_field(method, name, annotation)
    for name, preset in method.presets.items():
        if isinstance(preset, Preset):
            values["presets"][name] = plain(preset, Preset)
    method = Method(**values)
    if not METHOD_ID.fullmatch(method.id):
        raise Malformed("must be made of letters, digits, dots, hyphens and underscores", "id")
    if not method.title.strip():
        raise Malformed("cannot be empty", "title")
    for name, base in (("params", Params), ("model", Model)):
        if not (inspect.isclass(values[name]) and issubclass(values[name], base)):
            raise Malformed(f"must be a subclass of rg.{base.__name__}", name)
    if inspect.isabstract(method.model) and not method.model.__subclasses__():
        raise Malformed("must define predict", "model")
    if not callable(method.fit):
        raise Malformed("must be a function of (data, params, task)", "fit")
    _check_params(method)
    _check_roles(method)
    return method


def _check_roles(method: Method) -> None:
    taken = {role.name for role in OWN_ROLES}
    for role in method.roles:
        if not role.name.isidentifier():
            raise Malformed(
                "must be named with letters, digits and underscores", f"role “{role.name}”"
            )
        if role.name in taken:
            raise Malformed("is declared twice, or is one of Regress's own", f"role “{role.name}”")
        taken.add(role.name)


def _check_params(method: Method) -> None:
    for name, declared in method.params.model_fields.items():
        if declared.is_required():
            raise Malformed("needs a default", f"parameter “{name}”")
    try:
        json.dumps(method.params.model_json_schema(), allow_nan=False)
        defaults = method.params().model_dump(mode="json", warnings=False)
    except (pydantic.PydanticUserError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise Malformed(f"cannot be made into a form: {reason}", "params") from None
    for values in (defaults, *method.presets.values()):
        parse_params(method.params, values)
