"""The outcome of comparing models, and how they rank."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from regress_core.base.formatting import listing
from regress_core.base.strict_json import strict_json
from regress_core.project.analysis import Analysis
from regress_core.validation.held_out import HeldOut
from regress_core.validation.nesting import NestedTest
from regress_core.validation.particulars import Particulars
from regress_core.validation.scores import (
    Scores,
    choose_ranking,
    share_a_loss,
)
from regress_core.validation.shared_folds import SharedFolds
from regress_core.validation.so_far import FoldsSoFar


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's result: `scores`, or an `error`, or neither while it waits its turn.

    `seconds` is the time of one fit to all the rows. `tied` marks a model that is not the `best`,
    but differs from it by too little to matter. To be the best, it must beat a rival and the mean.
    """

    name: str
    analysis: Analysis
    scores: Scores | None = None
    seconds: float | None = None
    error: str | None = None
    best: bool = False
    tied: bool = False
    standard_errors: Mapping[str, float] = field(default_factory=dict)
    held_out: HeldOut | None = None
    so_far: FoldsSoFar | None = None

    @property
    def pending(self) -> bool:
        return self.scores is None and self.error is None


@dataclass(frozen=True, eq=False)
class Beside:
    """One of the models that are side by side, with its test against another of them."""

    name: str
    particulars: Particulars
    test: NestedTest | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several models, in the order given, scored on the same `n_rows` rows.

    `folds` are for the first model, if it has rivals and loses no rows to them.
    """

    label: str
    n_rows: int
    entries: tuple[Entry, ...]
    notes: tuple[str, ...]
    side_by_side: tuple[Beside, ...] = ()
    folds: SharedFolds | None = None

    @property
    def ranked(self) -> list[Entry]:
        """Lowest loss first, and those without a result last."""
        loss_of = choose_ranking(_finished(self.entries))
        return sorted(self.entries, key=lambda e: loss_of(e.scores).mean if e.scores else np.inf)

    def advanced(self, index: int, folds: FoldsSoFar) -> "Comparison":
        """With the `folds` so far of the entry at `index`."""
        entries = list(self.entries)
        entries[index] = replace(entries[index], so_far=folds)
        return replace(self, entries=tuple(entries))

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON without the times, so that the same data give the same text."""
        models = [
            {
                "name": entry.name,
                "method": entry.analysis.method,
                "params": entry.analysis.params,
                "cv": entry.scores and entry.scores.to_dict(),
                "cv_sd": entry.scores and asdict(entry.scores.sd),
                "cv_se": entry.scores
                and dict.fromkeys(asdict(entry.scores.sd)) | dict(entry.standard_errors),
                "best": entry.best,
                "tied": entry.tied,
                "error": entry.error,
            }
            for entry in self.ranked
        ]
        heading = {"validation": self.label, "n_rows_scored": self.n_rows}
        beside = self.side_by_side
        details = {
            "models": models,
            "side_by_side": [{"name": each.name, **each.particulars.to_dict()} for each in beside],
            "nested_tests": [
                {"model": each.name, **vars(each.test), "against": beside[each.test.against].name}
                for each in beside
                if each.test
            ],
        }
        return {**heading, **strict_json(details), "notes": list(self.notes)}


def _finished(entries: Sequence[Entry]) -> list[Scores]:
    return [entry.scores for entry in entries if entry.scores]


def note_ranking(entries: Sequence[Entry]) -> tuple[str, ...]:
    if share_a_loss(finished := _finished(entries)):
        return (f"Ranked by the loss that these models declare: {finished[0].loss.title}.",)
    names = [f"“{entry.name}”" for entry in entries if entry.scores and entry.scores.declared]
    if not names:
        return ()
    verb = "minimises" if len(names) == 1 else "minimise"
    return (f"Ranked by squared error, though {listing(names)} {verb} something else.",)


def note_all_weak(entries: Sequence[Entry]) -> tuple[str, ...]:
    finished = _finished(entries)
    losses = list(map(choose_ranking(finished), finished))
    if losses and all(loss.weak for loss in losses) and not any(e.pending for e in entries):
        return (f"No model predicts held-out rows much better than {losses[0].baseline_name}.",)
    return ()


def mark_best(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    finished = _finished(entries)
    loss_of = choose_ranking(finished)
    if len(finished) < 2 or all(loss_of(scores).weak for scores in finished):
        return tuple(entries)
    best = min(finished, key=lambda scores: loss_of(scores).mean)
    return tuple(
        replace(entry, best=True)
        if entry.scores is best
        else replace(
            entry, tied=bool(entry.scores and loss_of(entry.scores).matches(loss_of(best)))
        )
        for entry in entries
    )
