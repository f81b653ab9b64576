"""One pass over the lines under the header, a chunk at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import AnyStr, TypeVar

import numpy as np
import pandas as pd

from regress_core.base import Array
from regress_core.base.cores import count_cores
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.reading.layout.rows import OpenQuote
from regress_core.reading.limits import MAX_CELLS, MAX_LINE_CHARACTERS, check_limit
from regress_core.reading.raw_table import RawTable
from regress_core.reading.text.decoding import Text
from regress_core.reading.text.splitting import Chunk, Splitter
from regress_core.reading.values.cells import CellsBuilder
from regress_core.sheet.options import ReadOptions

_CHUNK_CHARACTERS = 4_000_000
_CHUNK_CHARACTERS_PER_COLUMN = 2_000
_PREVIEW_CHARACTERS = 100_000
_THREADS = min(count_cores(), 6)

T = TypeVar("T")


def read_chunks(
    text: Text, splitter: Splitter, found: ReadOptions, task: Task, start_only: bool
) -> RawTable:
    layout = splitter.layout
    size = chunk_size(len(layout.headings))
    builders: list[CellsBuilder] = []
    n_rows, n_characters, row_lines = 0, 0, []
    with text.open() as lines:
        for _ in range(layout.body[0].line - 1):
            lines.next()
        texts = lines.chunks(_PREVIEW_CHARACTERS if start_only else size)
        for chunk, length in _split(text.name, texts, splitter):
            if not builders:
                expected = chunk.n_lines * (1 if start_only else 1.05 * text.size / length)
                builders = [CellsBuilder(int(expected)) for _ in layout.headings]
            _add(builders, chunk.columns)
            row_lines.append(chunk.lines)
            n_rows, n_characters = n_rows + len(chunk.lines), n_characters + length
            check_limit(n_rows * len(builders), MAX_CELLS, text.name, "cells")
            task.progress(min(1, n_characters / text.size))
            if start_only:
                break
    columns = [builder.finish() for builder in builders]
    all_lines = np.concatenate(row_lines)
    return RawTable(
        text.name,
        layout,
        columns,
        all_lines,
        found,
        warnings=splitter.warnings(),
        blank_lines=splitter.blank_lines,
    )


def _split(name: str, texts: Iterator[str], splitter: Splitter) -> Iterator[tuple[Chunk, int]]:
    """Each chunk with its length in characters. A quoted cell may run on into the next."""
    line, unfinished, open_since = splitter.layout.body[0].line, "", 0
    for text, columns in parsed_ahead(texts, splitter.parse_regular):
        chunk = splitter.split_regular(text, columns, line) if columns and not unfinished else None
        if chunk is None:
            text = unfinished + text
            try:
                chunk = splitter.split_irregular(text, line)
            except OpenQuote as quote:
                # The rows before the open cell are done with. It starts the next chunk.
                *done, unfinished = text.split("\n", quote.line - line)
                open_since = quote.line
                if len(unfinished) > MAX_LINE_CHARACTERS:
                    break
                if not done:
                    continue
                text = "\n".join([*done, ""])
                chunk = splitter.split_irregular(text, line)
            else:
                unfinished = ""
        yield chunk, len(text)
        line += chunk.n_lines
    if unfinished:
        raise InputError(
            f"A quotation mark in line {open_since} of {name} is never closed. "
            "The file may be cut short."
        )


def chunk_size(n_columns: int) -> int:
    return max(_CHUNK_CHARACTERS, _CHUNK_CHARACTERS_PER_COLUMN * n_columns)


def parsed_ahead(
    texts: Iterator[AnyStr], parse: Callable[[AnyStr], T]
) -> Iterator[tuple[AnyStr, T]]:
    """pandas parses without the GIL, so the next few chunks are parsed on other cores."""
    with ThreadPoolExecutor(_THREADS) as pool:
        started = ((text, pool.submit(parse, text)) for text in texts)
        ahead = deque(islice(started, _THREADS))
        while ahead:
            ahead.extend(islice(started, 1))
            text, parsing = ahead.popleft()
            yield text, parsing.result()


def _add(builders: Sequence[CellsBuilder], columns: Sequence[Array]) -> None:
    for builder, column in zip(builders, columns, strict=False):
        if column.dtype == object:
            codes, texts = pd.factorize(column)
            builder.add_texts(codes, texts.tolist())
        else:
            builder.add_numbers(column)
