"""A large file of nothing but numbers, whose bytes can go straight to pandas.

It is never given the path: it would map the file, and die if that were then cut short.
"""

import csv
import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import BinaryIO, cast

import numpy as np
import pandas as pd

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.reading.limits import MAX_CELLS, MAX_LINE_CHARACTERS
from regress_core.reading.raw_table import RawTable
from regress_core.reading.text.chunked import THREADS
from regress_core.reading.text.decoding import Text
from regress_core.reading.text.splitting import Splitter
from regress_core.reading.values.cells import Cells
from regress_core.sheet.options import ReadOptions

SMALLEST_BYTES = 5_000_000
_SAMPLE_CHARACTERS = 100_000


def read_all_numbers(
    text: Text, splitter: Splitter, found: ReadOptions, task: Task
) -> RawTable | None:
    """None unless every cell under a one-line header is a plain number."""
    layout, first_line = splitter.layout, splitter.layout.body[0].line
    suits = text.encoding == "utf-8" and first_line <= 2 and splitter.separator in ",;\t"
    if not (suits and text.source and text.size >= SMALLEST_BYTES) or splitter.as_text:
        return None
    with text.open() as lines:
        for _ in range(first_line - 1):
            lines.next()
        start = next(lines.chunks(_SAMPLE_CHARACTERS))
    sample = splitter.parse_regular(start)
    if not sample or any(column.dtype == object or np.isnan(column).any() for column in sample):
        return None
    if len(sample) * len(sample[0]) * text.size / len(start) > MAX_CELLS / 2:
        return None  # near the limit, the cells are counted as they are read

    with ExitStack() as stack:
        files = [stack.enter_context(text.source.open()) for _ in range(THREADS)]
        header = files[0].readline(MAX_LINE_CHARACTERS)
        if b"\r" in header.removesuffix(b"\r\n"):
            return None  # lines that end in a bare return
        shares = _share_out(files, len(header) if first_line > 1 else 0, text.size)
        parts = _parse_together(shares, splitter, task)
    if not parts or any(len(part) != len(sample) or np.isnan(part[-1]).any() for part in parts):
        return None
    columns = [Cells(np.concatenate([part.pop(0) for part in parts])) for _ in sample]
    row_lines = np.arange(len(columns[0].numbers)) + first_line
    return RawTable(text.name, layout, columns, row_lines, found)


class _FilePart(io.RawIOBase):
    """The next `n_left` bytes of a file."""

    def __init__(self, file: BinaryIO, n_left: int) -> None:
        self._file, self.n_left = file, n_left

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if self.closed:
            return b""
        piece = self._file.read(self.n_left if size < 0 else min(size, self.n_left))
        self.n_left -= len(piece)
        return piece


def _share_out(files: Sequence[BinaryIO], start: int, size: int) -> list[_FilePart]:
    """Whole lines from `start` to `size`, in about equal shares."""
    shares = []
    for share, file in enumerate(files, 1):
        file.seek(max(start, size * share // len(files) - 1))
        end = file.tell() + len(file.readline(MAX_LINE_CHARACTERS))
        if end > start:
            file.seek(start)
            shares.append(_FilePart(file, end - start))
        start = end
    return shares


def _parse_together(
    shares: Sequence[_FilePart], splitter: Splitter, task: Task
) -> list[list[Array]]:
    size = sum(share.n_left for share in shares)
    with ThreadPoolExecutor(THREADS) as pool:
        parsing = [pool.submit(_parse, share, splitter) for share in shares]
        try:
            while wait(parsing, timeout=0.03).not_done:
                task.progress(1 - sum(share.n_left for share in shares) / size)
        finally:
            for share in shares:  # so that a cancelled reading stops at once
                share.close()
        return [part.result() for part in parsing]


def _parse(share: _FilePart, splitter: Splitter) -> list[Array]:
    """The columns, or none if a cell is not a plain number."""
    try:
        frame = pd.read_csv(
            cast(BinaryIO, share),
            sep=splitter.separator,
            decimal=splitter.mark,
            header=None,
            dtype=np.float64,
            na_filter=False,
            skip_blank_lines=False,
            quoting=csv.QUOTE_NONE,
        )
    except ValueError:
        return []
    return [np.asarray(column) for _, column in frame.items()]
