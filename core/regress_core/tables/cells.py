"""A column's cells as its source holds them, before their kind is judged."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.dtypes import StringDType

from regress_core.base import Array
from regress_core.tables.limits import MAX_LEVELS
from regress_core.tables.numbers import number_label


@dataclass(frozen=True, eq=False)
class Cells:
    """Each cell is one of `numbers`, or the text that its entry in `codes` points to, or empty.

    Text is held once however often it occurs, so that it is also interpreted only once.
    """

    numbers: Array
    codes: Array | None = None
    texts: Array | None = None

    @cached_property
    def counts(self) -> Array:
        """The number of cells that hold each text."""
        if self.codes is None or self.texts is None:
            return np.zeros(0, dtype=int)
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def text(self, row: int) -> str:
        if self.codes is not None and self.texts is not None and self.codes[row] >= 0:
            return str(self.texts[self.codes[row]])
        return "" if math.isnan(self.numbers[row]) else number_label(self.numbers[row])

    def first(self, n_rows: int) -> "Cells":
        codes = None if self.codes is None else self.codes[:n_rows]
        return replace(self, numbers=self.numbers[:n_rows], codes=codes)


class CellsBuilder:
    """Gathers a column from one stretch of rows after another."""

    def __init__(self) -> None:
        self._pieces: list[Array] = []
        self._known: dict[str, int] = {}
        self._overflow: list[Array] = []
        self._n_texts = 0

    def add_numbers(self, numbers: Array) -> None:
        self._pieces.append(numbers.astype(float, copy=False))

    def add_texts(self, codes: Array, texts: Sequence[str]) -> None:
        """`codes` are positions in `texts`, or −1 for an empty cell."""
        if len(self._known) <= MAX_LEVELS:
            known = self._known
            places = np.array([known.setdefault(text, len(known)) for text in texts], dtype=int)
            self._n_texts = len(known)
        else:
            # These are not labels. Packed strings take a fraction of a dictionary's memory.
            self._overflow.append(np.array(texts, dtype=StringDType()))
            places = np.arange(self._n_texts, self._n_texts + len(texts))
            self._n_texts += len(texts)
        self._pieces.append(np.append(places, -1).astype(np.int32)[codes])

    def finish(self) -> Cells:
        """The whole column. The builder lets go of its pieces."""
        pieces, self._pieces = self._pieces, []
        n_rows = sum(map(len, pieces))
        if any(piece.dtype == float for piece in pieces):
            numbers = np.concatenate([_or_filler(piece, np.float64(np.nan)) for piece in pieces])
        else:
            numbers = np.broadcast_to(np.nan, n_rows)
        if not self._n_texts:
            return Cells(np.ascontiguousarray(numbers))
        codes = np.concatenate([_or_filler(piece, np.int32(-1)) for piece in pieces])
        texts = np.concatenate([np.array(list(self._known), dtype=StringDType()), *self._overflow])
        self._known, self._overflow = {}, []
        return Cells(numbers, codes, texts)


def _or_filler(piece: Array, filler: np.generic) -> Array:
    return piece if piece.dtype == filler.dtype else np.broadcast_to(filler, len(piece))


def cells_of(values: Iterable[object]) -> Cells:
    """From Python objects of any mix of types, as a sheet or a frame holds them."""
    numbers, codes = [], []
    known: dict[str, int] = {}
    for value in values:
        cell = value if type(value) is float else plain_cell(value)
        if isinstance(cell, str):
            numbers.append(math.nan)
            codes.append(known.setdefault(cell, len(known)) if cell else -1)
        else:
            numbers.append(cell)
            codes.append(-1)
    if not known:
        return Cells(np.array(numbers, dtype=float))
    texts = np.array(list(known), dtype=StringDType())
    return Cells(np.array(numbers, dtype=float), np.array(codes, dtype=np.int32), texts)


def plain_cell(value: object) -> float | str:
    """A number, or else text that the rules for text read back without doubt."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta) and value >= timedelta(0):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value)
