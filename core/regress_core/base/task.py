"""A running job's line to its user."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np


class Task:
    """Progress, cancellation and seeded randomness for one piece of work.

    `draft` is true for a fit that is only glanced at, as while a slider moves. A method may then
    skip polish that does not show on a plot. `reported` is true for a fit whose estimates are to be
    shown, and false in drafts, folds and sweeps, which can do without costly intervals. A fit is
    for `predictions_only` where nothing else of it will be used, as in a fold or a sweep.
    """

    def __init__(
        self,
        on_progress: Callable[[float], None] | None = None,
        *,
        seed: int = 0,
        draft: bool = False,
        reported: bool = False,
        predictions_only: bool = False,
    ) -> None:
        self._on_progress = on_progress
        self._done = 0.0
        self.seed = seed
        self.draft = draft
        self.reported = reported and not draft
        self.predictions_only = predictions_only

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def progress(self, fraction: float) -> None:
        """Report the share done, from 0 to 1. Raises `Cancelled` once the work is unwanted."""
        self._done = fraction
        if self._on_progress:
            self._on_progress(fraction)

    def part(self, start: float, end: float, *, draft: bool | None = None) -> Task:
        """A task for the part of this one from `start` to `end`, with a freshly seeded `rng`."""
        return Task(
            lambda fraction: self.progress(start + fraction * (end - start)),
            seed=self.seed,
            draft=self.draft if draft is None else draft,
            reported=self.reported,
            predictions_only=self.predictions_only,
        )

    def detached(self, on_progress: Callable[[float], None] | None = None) -> Task:
        """The same settings with no line to this task, for another thread or process."""
        return Task(
            on_progress,
            seed=self.seed,
            draft=self.draft,
            reported=self.reported,
            predictions_only=self.predictions_only,
        )

    def for_report(self) -> Task:
        """This task, for the fit that is `reported`."""
        return Task(self.progress, seed=self.seed, draft=self.draft, reported=True)

    def for_predictions(self) -> Task:
        """This task, for a fit that is for `predictions_only`."""
        return Task(self.progress, seed=self.seed, draft=self.draft, predictions_only=True)

    def quiet(self, *, draft: bool | None = None) -> Task:
        """Like `part`, for work that can be cancelled but does not move the progress on."""
        return self.part(self._done, self._done, draft=draft)
