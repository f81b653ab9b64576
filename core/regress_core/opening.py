"""Opening a file, or pasted cells, as a table: by a plugin's reader, or else by Regress's own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.reader import RESERVED_SUFFIXES, Reader
from regress_core.host.registry import default_registry
from regress_core.reading.file_bytes import FileBytes
from regress_core.reading.limits import MAX_FILE_BYTES, check_limit
from regress_core.reading.preview import Preview
from regress_core.reading.table_file import TableFile
from regress_core.reading.text.decoding import file_text, pasted_text
from regress_core.reading.text.delimited import read_text
from regress_core.reading.workbooks.workbook import is_workbook, read_workbook
from regress_core.sheet.options import ExportOptions, ReadOptions
from regress_core.sheet.table import Table

PASTED = "Pasted cells"


def read_table(
    path: str | PathLike[str], options: ReadOptions | None = None, task: Task | None = None
) -> Table:
    """A file of any known format. Raises a `RegressError`, with the cause, if it holds no table."""
    return _read_file(Path(path), options or ReadOptions(), task or Task(), start_only=False)


def read_once(path: Path, options: ReadOptions, task: Task) -> TableFile:
    """Like `read_table`, for a table of which `read_as_labels` may be asked later."""
    with _reading(path):
        if reader := _reader_for(path):
            read = _read_with(reader, path, task.part(0, 0.8))
            table = read(options, task.part(0.8, 0.9))
            labels = read(options.as_labels(table.names), task.part(0.9, 1))
            return TableFile(table, path, options, labels)
        content = path.read_bytes()
    with _naming_failed_plugins(path):
        table = _read_built_in(FileBytes.in_memory(path.name, content), options, task, False)
    return TableFile(table, path, options, np.frombuffer(content, np.uint8))


def read_as_labels(file: TableFile, names: Sequence[str], task: Task) -> Table:
    """The table as its file was when it was read, with these columns as they were written."""
    if isinstance(file.content, Table):
        return file.content
    source = FileBytes.in_memory(file.path.name, file.content.tobytes())
    options = ExportOptions(**dict(file.options.as_labels(names)))
    return _read_built_in(source, options, task, False)


def read_pasted(text: str, options: ReadOptions | None = None, task: Task | None = None) -> Table:
    return read_text(pasted_text(PASTED, text), options or ReadOptions(), task or Task())


def preview(
    source: Path | str, options: ReadOptions | None = None, task: Task | None = None
) -> Preview:
    """The start of a file, given as a `Path`, or of pasted text, judged on those rows alone."""
    options, task = options or ReadOptions(), task or Task()
    if isinstance(source, str):
        return Preview.of(read_text(pasted_text(PASTED, source), options, task, start_only=True))
    return Preview.of(_read_file(source, options, task, start_only=True))


def _read_file(path: Path, options: ReadOptions, task: Task, *, start_only: bool) -> Table:
    with _reading(path):
        if reader := _reader_for(path):
            return _read_with(reader, path, task.part(0, 0.8))(options, task.part(0.8, 1))
        with _naming_failed_plugins(path):
            return _read_built_in(FileBytes.on_disk(path), options, task, start_only)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Gives the cause if the file cannot be read, or does not stay as it is meanwhile."""
    try:
        before = path.stat()
        if not path.is_file():
            what = "a folder" if path.is_dir() else "a pipe or device"
            raise InputError(f"{path} is {what}, not a file.")
        check_limit(before.st_size, MAX_FILE_BYTES, path.name, "bytes")
        try:
            yield
        finally:  # a change is the true cause of whatever else went wrong
            after = path.stat()
            has_grown = after.st_size > before.st_size  # as a logger's file does all the time
            is_same = (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns)
            if not (is_same or has_grown):
                raise InputError(f"{path.name} changed while it was being read. Open it again.")
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except MemoryError:
        raise InputError(f"There is not enough memory to read {path.name}.") from None


def _read_built_in(source: FileBytes, options: ReadOptions, task: Task, start_only: bool) -> Table:
    if is_workbook(source):
        return read_workbook(source, options, task, start_only=start_only)
    text = file_text(source, options.encoding, task.part(0, 0.05))
    return read_text(text, options, task.part(0.05, 1), start_only=start_only)


def _is_reserved(path: Path) -> bool:
    """Such a file is read without even a search for plugins."""
    return path.name.lower().endswith(RESERVED_SUFFIXES)


def _reader_for(path: Path) -> Reader | None:
    return None if _is_reserved(path) else default_registry().reader(path)


@contextmanager
def _naming_failed_plugins(path: Path) -> Iterator[None]:
    """A plugin that has never loaded has never said which files it reads."""
    try:
        yield
    except InputError as error:
        plugins = [] if _is_reserved(path) else default_registry().plugins()
        if errors := [plugin.error for plugin in plugins if plugin.error]:
            lines = [str(error), "It may need a plugin that failed:", *errors]
            raise InputError("\n".join(lines)) from None
        raise


def _read_with(reader: Reader, path: Path, task: Task) -> Callable[[ReadOptions, Task], Table]:
    """Reads the file, and returns what makes a table of its cells."""
    from regress_core.host.reader_guard import checked_read
    from regress_core.reading.frames import table_from_frame

    frame = checked_read(reader, path, task)

    def judge(options: ReadOptions, task: Task) -> Table:
        try:
            table = table_from_frame(frame, options, path.name, task)
        except InputError as error:
            problem = f"The reader “{reader.title}” gave no usable table. {error}"
            raise InputError(problem) from None
        return replace(table, reading=table.reading.changed(summary=reader.title))

    return judge
