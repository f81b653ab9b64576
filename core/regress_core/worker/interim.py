"""Showing a slow job's answer as far as it has got."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

INTERIM_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Interim:
    """Sent among the values that a job yields, but no answer yet."""

    value: Any


class Interims:
    """At most ten a second, so a quick job makes none. The newest waits for its turn."""

    def __init__(self, send: Callable[[Interim], None]) -> None:
        self._send = send
        self._waiting: Callable[[], object] | None = None
        self._sent_at = time.monotonic()

    def offer(self, make: Callable[[], object]) -> None:
        self._waiting = make
        self.send_if_due()

    def withdraw(self) -> None:
        self._waiting = None

    def send_if_due(self) -> None:
        if self._waiting and time.monotonic() - self._sent_at > INTERIM_SECONDS:
            make, self._waiting = self._waiting, None
            self._send(Interim(make()))
            self._sent_at = time.monotonic()
