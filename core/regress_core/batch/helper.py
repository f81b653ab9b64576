"""A process that fits the files which it is sent, and the handle on it.

It is a plain subprocess, since `multiprocessing` would run the user's script again in each one.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from regress_core.base.children import python_command
from regress_core.base.task import Task
from regress_core.batch.outcome import Input, Outcome, fit_file
from regress_core.host.registry import default_registry
from regress_core.project.reuse import Recipe

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
GONE = (OSError, EOFError, pickle.UnpicklingError)


class Helper:
    """One such process. Its methods block, and raise one of `GONE` if it has ended."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            python_command(serve),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Under pythonw there is none to inherit, and it would be given a broken pipe.
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def prepare(self, recipe: Recipe) -> None:
        """Returns once it has imported all that it needs."""
        self._ask(recipe)

    def fit(self, name: str, data: Input) -> Outcome:
        outcome: Outcome = self._ask((name, data))
        return outcome

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()

    def _ask(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(pickle.dumps(message))
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


def serve() -> None:
    requests, replies, parent = sys.stdin.buffer, os.fdopen(os.dup(1), "wb"), os.getppid()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a plugin's prints would garble the replies

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    def end_if_orphaned(_: float) -> None:
        if os.getppid() != parent:
            os._exit(1)

    with suppress(*GONE, KeyboardInterrupt):
        recipe = pickle.load(requests)
        import_module("regress_core.opening")
        default_registry().method(recipe.analysis.method)
        reply(None)
        while True:
            name, data = pickle.load(requests)
            reply(fit_file(recipe, name, data, Task(end_if_orphaned)))
    os._exit(0)  # with no complaint about a pipe that cannot be flushed
