"""Text to read a table from: a file in some encoding, or what was pasted."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

import chardet

from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.reading.file_bytes import FileBytes
from regress_core.reading.limits import MAX_LINE_CHARACTERS, check_limit
from regress_core.sheet.options import ENCODINGS

_DETECTED = ("utf-8-sig", "utf-16-le", "utf-16-be", *ENCODINGS)
_SAMPLE_BYTES = 50_000
_READ_BYTES = 1 << 20
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")


@dataclass(frozen=True)
class Text:
    """A file or pasted text, which can be opened again and again.

    `size` is about the number of characters. Every line ending is read as a newline.
    """

    name: str
    size: int
    encoding: str | None
    opener: Callable[[], TextIO]
    source: FileBytes | None = None

    @contextmanager
    def open(self) -> Iterator["Lines"]:
        try:
            with self.opener() as stream:
                yield Lines(self.name, stream)
        except UnicodeError:
            encoding = ENCODINGS.get(str(self.encoding), self.encoding)
            raise InputError(
                f"{self.name} is not valid {encoding} text. Unless it was cut short, choose its "
                "encoding in the import settings (--encoding)."
            ) from None


@dataclass(frozen=True)
class Lines:
    """An open text, read by the line or by the chunk."""

    name: str
    stream: TextIO

    def next(self) -> str:
        """The next line, or "" at the end."""
        line = self.stream.readline(MAX_LINE_CHARACTERS + 1)
        check_limit(len(line), MAX_LINE_CHARACTERS, f"A line of {self.name}", "characters")
        return line

    def chunks(self, size: int) -> Iterator[str]:
        """The rest, as whole lines of about `size` characters at a time."""
        while chunk := self.stream.read(size) + self.next():
            # Fixed-width exports pad with NULs, at which pandas would end the cell.
            if "\0" in chunk:
                chunk = chunk.replace("\0", "")
            yield chunk.removeprefix("\ufeff") or "\n"


def pasted_text(name: str, text: str) -> Text:
    return Text(name, len(text), None, lambda: io.StringIO(text, newline=None))


def file_text(source: FileBytes, encoding: str | None, task: Task) -> Text:
    encoding = encoding or chardet.detect(
        _text_bearing_lines(source, task), include_encodings=_DETECTED, compat_names=False
    ).get("encoding")
    if encoding is None:
        raise _not_text(source.name)
    encoding = encoding.removesuffix("-sig")  # the mark is dropped with the first line
    return Text(
        source.name,
        source.size,
        encoding,
        lambda: io.TextIOWrapper(source.open(), encoding),
        source,
    )


def check_is_text(name: str, sample: str) -> None:
    if len(_CONTROL.findall(sample)) > len(sample) / 10:
        raise _not_text(name)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is a binary file, not a table. Save it as CSV, or as an Excel or ODS workbook."
    )


def _text_bearing_lines(source: FileBytes, task: Task) -> bytes:
    """The lines that are not plain ASCII. Digits would drown what little they say."""
    sample = b""
    with source.open() as file:
        while len(sample) < _SAMPLE_BYTES and (piece := file.read(_READ_BYTES)):
            task.progress(min(1, file.tell() / source.size))
            piece += file.readline(_READ_BYTES)
            if not piece.isascii() or b"\0" in piece:
                lines = piece.splitlines(keepends=True)
                sample += b"".join(
                    line for line in lines if not line.isascii() or 4 * line.count(0) >= len(line)
                )
    return sample
