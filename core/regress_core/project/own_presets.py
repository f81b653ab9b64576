"""The presets that the user keeps, in a file in the home folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import JsonValue, TypeAdapter

from regress_core.base.atomic import write_file
from regress_core.base.errors import InputError
from regress_core.base.folders import home_folder
from regress_core.contract.method import MethodInfo
from regress_core.contract.preset import Preset

OWN_GROUP = "My own"


def own_presets(method_id: str) -> dict[str, Preset]:
    kept = _read().get(method_id, {})
    return {name: Preset(params, group=OWN_GROUP) for name, params in kept.items()}


def keep_preset(method: MethodInfo, name: str, params: Mapping[str, Any]) -> None:
    if not name:
        raise InputError("Type a name for these settings first.")
    kept = _read()
    own = kept.setdefault(method.id, {})
    if name.casefold() in map(str.casefold, [*method.presets, *own]):
        raise InputError(f"There is a preset called “{name}” already. Choose another name.")
    changed = {key: value for key, value in params.items() if value != method.defaults.get(key)}
    own[name] = changed or dict(params)
    _write(kept)


def forget_preset(method_id: str, name: str) -> None:
    kept = _read()
    kept.get(method_id, {}).pop(name, None)
    _write(kept)


def _path() -> Path:
    return home_folder() / "presets.json"


def _read() -> dict[str, dict[str, dict[str, Any]]]:
    """By method and then by name, the parameters of each. A damaged file is never written over."""
    try:
        layout = TypeAdapter(dict[str, dict[str, dict[str, JsonValue]]])
        return layout.validate_python(json.loads(_path().read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise InputError(f"Cannot read your presets. Mend or remove {_path()}.") from None


def _write(kept: Mapping[str, object]) -> None:
    home_folder().mkdir(parents=True, exist_ok=True)
    write_file(_path(), json.dumps(kept, indent=2, ensure_ascii=False))
