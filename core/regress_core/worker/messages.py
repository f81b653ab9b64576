"""What the window and a worker say to each other.

The window sends one `Request` at a time. The worker answers with `Started`, any number of
`Progress` and `Partial`, and exactly one `Finished`. Any message that arrives meanwhile cancels.
"""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from regress_core.base.errors import InputError, RegressError
from regress_core.base.strict_json import strict_json
from regress_core.contract.views import View

CANCEL = b"cancel"
NEW_PROJECT = b"project"
NO_PROJECT = b"no project"


@dataclass(frozen=True, eq=False)
class Request:
    """A job to run as `job(workbench, task, *arguments)`. All that it yields is sent back.

    One that `streams` cannot be cancelled in its first moments, until it has yielded something.
    """

    job: Callable[..., Iterator[Any]]
    arguments: tuple[Any, ...]
    streams: bool


class Started:
    """The worker has taken up the request."""


@dataclass(frozen=True)
class Progress:
    """The share of the request that is done."""

    fraction: float


@dataclass(frozen=True, eq=False)
class Partial:
    """One value that the job yielded."""

    value: Any


@dataclass(frozen=True)
class Failure:
    """An error as plain data. `details` is the traceback of a fault in a plugin or in Regress.

    A `passing` failure, such as a Stop or a crash, may not happen again.
    """

    message: str
    parameter: str | None = None
    chosen: Mapping[str, Any] = field(default_factory=dict)
    details: str = ""
    passing: bool = False
    views: tuple[View, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Finished:
    """The last message about a request."""

    failure: Failure | None = None
    cancelled: bool = False


def describe_failure(error: BaseException) -> Failure:
    details = "".join(traceback.format_exception(error))
    match error:
        case InputError():
            chosen = strict_json(error.chosen)
            return Failure(str(error), error.parameter, chosen, views=tuple(error.views))
        case RegressError():
            return Failure(str(error), details=details)
        case MemoryError():
            return Failure("There is not enough memory. Try fewer rows, columns or terms.")
        case OSError():
            return Failure(f"A file could not be read or written: {error}.", details=details)
    return Failure(f"Regress hit an unexpected error: {error!r}.", details=details)
