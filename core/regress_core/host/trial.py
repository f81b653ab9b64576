"""Trying out a plugin in a child process, where a crash or a hang costs nothing."""

import faulthandler
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from regress_core.base.children import python_command
from regress_core.host.loading import load
from regress_core.host.sources import PluginSource

DEFAULT_SECONDS = 10.0
START_UP_SECONDS = 60.0  # for the child's own start, which is not counted against the plugin


@dataclass(frozen=True)
class TrialOutcome:
    """How a trial went. With no `fault`, importing the plugin is safe: at worst it raises.

    `offers` are the ids of its methods and the suffixes of its readers.
    """

    offers: tuple[str, ...] = ()
    fault: str | None = None
    hung: bool = False


def time_limit() -> float:
    setting = os.environ.get("REGRESS_PLUGIN_SECONDS", "")
    is_number = re.fullmatch(r"\d{1,6}(\.\d+)?", setting)
    return (float(setting) if is_number else 0) or DEFAULT_SECONDS


def try_out(source: PluginSource, beside: Sequence[PluginSource] = ()) -> TrialOutcome:
    """The plugins `beside` are loaded first, to show up libraries that cannot share a process."""
    sources = json.dumps([asdict(each) for each in (*beside, source)])
    # Files, not pipes, which a process started by the plugin could hold open for ever.
    with TemporaryDirectory(prefix="regress-trial-", ignore_cleanup_errors=True) as folder:
        result, stack = Path(folder, "result"), Path(folder, "stack")
        try:
            status = subprocess.run(
                [*python_command(run_child), sources, result, stack],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=time_limit() + START_UP_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        if result.exists():
            return TrialOutcome(tuple(json.loads(result.read_bytes())))
        dump = stack.read_text("ascii", "replace") if stack.exists() else ""
    if status is None or dump.startswith("Timeout"):
        fault = f"was still loading after {time_limit():g} seconds{_place(dump, source)}"
        return TrialOutcome(fault=fault, hung=True)
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return TrialOutcome(fault=f"crashed while loading{_place(dump, source)}: {cause}")


def _place(dump: str, source: PluginSource) -> str:
    """The innermost line of the plugin's own code in a faulthandler dump."""
    own = re.split(r"[.:]", source.entry_point)[0] if source.entry_point else source.location
    for file, line in re.findall(r'File "(.*)", line (\d+)', dump):
        if own in (file, Path(file).stem, *Path(file).parts):
            return f" ({Path(file).name}, line {line})"
    return ""


def run_child() -> None:
    sources, result, stack = sys.argv[1:]
    with Path(stack).open("wb") as dump:
        faulthandler.enable(dump)
        for source in json.loads(sources):
            # This watchdog needs no GIL, and ends the child even if its parent has gone.
            faulthandler.dump_traceback_later(time_limit(), file=dump, exit=True)
            loaded = load(PluginSource(**source))
        faulthandler.cancel_dump_traceback_later()
    Path(result).write_text(json.dumps(loaded.offers), "ascii")
    os._exit(0)  # without waiting for any thread that the plugin started
