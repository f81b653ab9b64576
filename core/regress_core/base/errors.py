"""The failures that Regress explains to its user."""

from collections.abc import Mapping, Sequence
from typing import Any


class RegressError(Exception):
    """A failure whose message is written for the user, and is shown without a traceback."""


class InputError(RegressError, ValueError):
    """The file, columns or parameters cannot be used. The message names the cause.

    The form shows the message beside `parameter`, and fills its automatic fields from `chosen`
    so that the user can correct them. `views` are any `View`s that show what went wrong.
    """

    def __init__(
        self,
        message: str,
        *,
        parameter: str | None = None,
        chosen: Mapping[str, Any] | None = None,
        views: Sequence[Any] = (),
    ) -> None:
        super().__init__(message)
        self.parameter = parameter
        self.chosen = dict(chosen or {})
        self.views = views


class PluginError(RegressError):
    """A plugin broke its contract. The message names the plugin."""


class Cancelled(BaseException):
    """The work is no longer wanted. Not an `Exception`, so that no `except` clause swallows it."""
