"""Starting another Python process that imports just what this one does."""

import os
import sys
from collections.abc import Callable

_SET_PATH = f"import sys; sys.path[:] = sys.argv.pop(1).split({os.pathsep!r})"


def python_command(function: Callable[[], None]) -> list[str]:
    """The command that calls `function`, which finds any further arguments in `sys.argv[1:]`.

    The Windows installer's Python runs isolated (-I), as PYTHONPATH, PYTHONHOME and the user's
    site-packages may belong to another Python. Its children must too.
    """
    code = f"{_SET_PATH}; from {function.__module__} import {function.__name__} as main; main()"
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return [sys.executable, "-I" if sys.flags.isolated else "-P", "-c", code, path]
