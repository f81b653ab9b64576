"""Remembering how each plugin's trial went, so that an ordinary launch needs none.

A pass holds until the plugin's files or the installed packages change. A hang is believed for an
hour, since a busy machine can cause one. A crash is quick, so it is tried again at every launch.
"""

import json
import site
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.machinery import all_suffixes
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from regress_core.base import Frozen
from regress_core.base.folders import home_folder
from regress_core.host.crash_reporter import crash_reporter
from regress_core.host.loading import Loaded, load
from regress_core.host.sources import PluginSource
from regress_core.host.trial import time_limit, try_out

HANG_MEMORY_SECONDS = 3600


class TrialRecord(Frozen):
    """What is remembered of a plugin's last trial.

    `offers` are the last that it made, even if it has broken since. It is `suspect` during its
    real import, and so stays suspect if that never ends.
    """

    fingerprint: str = ""
    offers: tuple[str, ...] = ()
    fault: str | None = None
    expires: float | None = None
    suspect: bool = False


def last_record(source: PluginSource) -> TrialRecord:
    """The last record, however out of date."""
    return _read(_file(source))


def current_record(source: PluginSource) -> TrialRecord:
    """The remembered record if it still holds, or else that of a new trial."""
    files = _code_files(source)
    fingerprint, last = _fingerprint(source, files), last_record(source)
    if last.fingerprint == fingerprint and (last.expires is None or time.time() < last.expires):
        return last
    if source.entry_point:
        _remove_bytecode(files)
    return _hold_trial(source, TrialRecord(fingerprint=fingerprint, offers=last.offers))


def load_if_safe(
    source: PluginSource, record: TrialRecord, beside: Sequence[PluginSource]
) -> Loaded:
    """Import a tried plugin into this process, which has already imported those `beside`."""
    if record.suspect and not record.fault:
        record = _hold_trial(source, record, beside)
    if record.fault:
        return Loaded(faults=[record.fault])
    crash_reporter.start()
    _write(_file(source), record.changed(suspect=True))
    loaded = load(source)
    _write(_file(source), record.changed(suspect=False))
    return loaded


def retry_failures() -> None:
    """Give every plugin that hung a new trial when it is next loaded."""
    for path in _folder().glob("*.json"):
        if (record := _read(path)).fault:
            _write(path, TrialRecord(offers=record.offers))


def _hold_trial(
    source: PluginSource, before: TrialRecord, beside: Sequence[PluginSource] = ()
) -> TrialRecord:
    outcome = try_out(source, beside)
    fault, expires = outcome.fault, None
    if outcome.hung:
        fault = f"{fault}. If it is only slow, set REGRESS_PLUGIN_SECONDS higher"
        expires = time.time() + HANG_MEMORY_SECONDS
    offers = outcome.offers or before.offers
    record = TrialRecord(
        fingerprint=before.fingerprint, offers=offers, fault=fault, expires=expires
    )
    if outcome.hung or not fault:
        _write(_file(source), record)
    return record


def _folder() -> Path:
    return home_folder() / "plugin-trials"


def _file(source: PluginSource) -> Path:
    return _folder() / f"{_digest([source.name, source.location, sys.executable])[:16]}.json"


def _read(path: Path) -> TrialRecord:
    try:
        return TrialRecord.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return TrialRecord()


def _write(path: Path, record: TrialRecord) -> None:
    with suppress(OSError):  # with a read-only home, every launch holds a trial
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(record.model_dump_json().encode())


def _code_files(source: PluginSource) -> list[Path]:
    """The file itself, or every module in the entry point's top-level package."""
    if not source.entry_point:
        return [Path(source.location)]
    package = source.entry_point.partition(":")[0].partition(".")[0].strip()
    try:
        if find_spec(package) is None:
            # A spawned worker inherits its parent's sys.path, which lacks later editable installs.
            site.addsitedir(source.location)
        spec = find_spec(package)
    except (ImportError, ValueError):  # the import will say what is wrong
        return []
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.origin else []
    return sorted(
        path
        for folder in spec.submodule_search_locations
        for path in Path(folder).rglob("*")
        if path.name.endswith(tuple(all_suffixes())) and path.suffix != ".pyc"
    )


def _fingerprint(source: PluginSource, files: list[Path]) -> str:
    stamps: list[object] = []
    for path in files:
        with suppress(OSError):
            status = path.stat()
            # Timestamps can be as coarse as two seconds, so source is told by its content.
            content = sha256(path.read_bytes()).hexdigest() if path.suffix == ".py" else None
            stamps.append([str(path), content or (status.st_size, status.st_mtime_ns)])
    packages = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    return _digest([sys.version, time_limit(), source.entry_point, stamps, sorted(packages)])


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()


def _remove_bytecode(files: list[Path]) -> None:
    """Python dates a .pyc's source to the second, and so misses a quick edit of the same length."""
    for path in files:
        if path.suffix == ".py":
            with suppress(OSError):
                Path(cache_from_source(str(path))).unlink()
