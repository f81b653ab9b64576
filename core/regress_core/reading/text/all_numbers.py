"""A large file of nothing but numbers, whose bytes can go straight to pandas.

It is never given the path: it would map the file, and die if that were then cut short.
"""

import csv
import io
from functools import partial
from typing import BinaryIO, cast

import numpy as np
import pandas as pd

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.reading.limits import MAX_CELLS, MAX_LINE_CHARACTERS
from regress_core.reading.raw_table import RawTable
from regress_core.reading.text.chunked import chunk_size, parsed_ahead
from regress_core.reading.text.decoding import Text
from regress_core.reading.text.splitting import Splitter
from regress_core.reading.values.cells import CellsBuilder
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
    expected_rows = len(sample[0]) * text.size / len(start)
    if len(sample) * expected_rows > MAX_CELLS / 2:
        return None  # near the limit, the cells are counted as they are read

    builders = [CellsBuilder(int(1.05 * expected_rows)) for _ in sample]
    with text.source.open() as file:
        header = file.readline(MAX_LINE_CHARACTERS)
        if b"\r" in header.removesuffix(b"\r\n"):
            return None  # lines that end in a bare return
        file.seek(len(header) if first_line > 1 else 0)
        size = chunk_size(len(sample))
        pieces = iter(lambda: file.read(size) + file.readline(MAX_LINE_CHARACTERS), b"")
        for _, part in parsed_ahead(pieces, partial(_parse, splitter)):
            if len(part) != len(sample) or np.isnan(part[-1]).any():
                return None
            for builder, numbers in zip(builders, part, strict=True):
                builder.add_numbers(numbers)
            task.progress(min(1, file.tell() / text.size))
    columns = [builder.finish() for builder in builders]
    row_lines = np.arange(first_line, first_line + len(columns[0].numbers))
    return RawTable(text.name, layout, columns, row_lines, found)


class _Undecoded:
    """Bytes to read. Those of a `BytesIO` pandas would decode, and then encode again."""

    def __init__(self, content: bytes) -> None:
        self.read = io.BytesIO(content).read


def _parse(splitter: Splitter, lines: bytes) -> list[Array]:
    """The columns, or none if a cell is not a plain number."""
    try:
        frame = pd.read_csv(
            cast(BinaryIO, _Undecoded(lines)),
            sep=splitter.separator,
            decimal=splitter.mark,
            header=None,
            dtype=np.float64,
            na_filter=False,
            skip_blank_lines=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
        )
    except ValueError:
        return []
    return [np.asarray(column) for _, column in frame.items()]
