"""The fits of many files, as one table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regress_core.batch.outcome import Outcome
from regress_core.export.csv_text import write_csv
from regress_core.sheet.names import unique_names
from regress_core.sheet.table import Column, Table

FIGURES = {"estimate": "", "std_error": " std_error", "lower": " lower", "upper": " upper"}
LEADING, TRAILING = ("file", "group", "n"), ("r_squared", "rmse", "warnings", "error")
LABELS = ("file", "group", "warnings", "error")


@dataclass(frozen=True)
class Batch:
    """What `rg.apply` returns: an outcome for each file, in the order given."""

    files: Sequence[Outcome]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One for each file and group, all with the same keys. None is a blank."""
        rows = [row for outcome in self.files for row in _rows_of(outcome)]
        terms = dict.fromkeys(key for row in rows for key in row if isinstance(key, tuple))
        leading = [k for k in LEADING if k != "group" or any("group" in row for row in rows)]
        titles = [term + FIGURES[figure] for term, figure in terms]
        titles = unique_names([*LEADING, *TRAILING, *titles])[len(LEADING) + len(TRAILING) :]
        pairs = zip([*leading, *titles, *TRAILING], [*leading, *terms, *TRAILING], strict=True)
        keys = dict(pairs)
        return [{title: row.get(key) for title, key in keys.items()} for row in rows]

    @cached_property
    def table(self) -> Table:
        titles = self.rows[0] if self.rows else LEADING
        return Table("fits", tuple(_column(t, [row[t] for row in self.rows]) for t in titles))

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `regress apply --json`."""
        return {"files": [dict(vars(outcome)) for outcome in self.files]}

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write `rows` as CSV."""
        write_csv(self.table, path)

    def __repr__(self) -> str:
        return f"<Batch: {self.summary}>"

    @property
    def summary(self) -> str:
        fitted = sum(outcome.fit is not None for outcome in self.files)
        return f"{fitted:,} of {len(self.files):,} fitted"


def _rows_of(outcome: Outcome) -> Iterator[dict[Any, Any]]:
    """A figure's key is its term and its name."""
    if (fit := outcome.fit) is None:
        yield {"file": outcome.file, "error": outcome.error}
        return
    for part in fit["groups"] or [fit]:
        metrics: Mapping[str, Any] = part["metrics"] or {}
        estimates = [*part["coefficients"], *part["derived"]]
        terms = unique_names([each["term"] for each in estimates])
        remarks = [*fit["warnings"], *(part["warnings"] or ())]
        remarks += [finding["text"] for finding in fit["findings"]]
        remarks += [each["error"] for each in part["derived"] if each["error"]]
        yield {
            "file": outcome.file,
            **({"group": part["group"]} if fit["groups"] else {}),
            "n": part["n_rows_used"],
            **{(t, f): each[f] for t, each in zip(terms, estimates, strict=True) for f in FIGURES},
            "r_squared": metrics.get("r_squared"),
            "rmse": metrics.get("rmse"),
            "warnings": " ".join(dict.fromkeys(remarks)) or None,
            "error": part["error"] if fit["groups"] else None,
        }


def _column(title: str, values: list[Any]) -> Column:
    if title not in LABELS:
        return Column(title, "number", np.array(values, dtype=float))
    code = {label: index for index, label in enumerate(sorted(set(values) - {None}))}
    codes = np.array([code.get(value, -1) for value in values], dtype=np.int32)
    return Column(title, "category", codes, tuple(code))
