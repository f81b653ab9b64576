"""Messages between the window and its workers, with large arrays passed as memory-mapped files.

Only Regress's own processes write these pickles; nothing from a user's file is ever unpickled.
"""

import io
import os
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import RegressError

LARGE_BYTES = 256 * 1024
RETRY_SECONDS = 1.0


class NoRoom(RegressError):
    """The temporary folder cannot take an array."""


class Spool:
    """One process's view of a folder of arrays.

    Workers write the files. The window is their `owner`: it deletes each one when it drops the
    array. An array that is already in a file travels in either direction as the file's name.
    If something cleans the folder, the window writes the files again from its mappings.
    """

    def __init__(self, folder: Path, *, owner: bool) -> None:
        self.folder = folder
        self._owner = owner
        self._arrays: weakref.WeakValueDictionary[str, Array] = weakref.WeakValueDictionary()
        self._names: dict[Hashable, str] = {}
        self._restoring = threading.Lock()
        self._undeleted: set[Path] = set()
        self._retry_at = 0.0

    def dumps(self, message: object) -> bytes:
        stream = io.BytesIO()
        written: list[Path] = []
        name_of = self._restored if self._owner else partial(self._stored, written=written)
        try:
            _Pickler(stream, name_of).dump(message)
        except Exception:
            for path in written:
                self._delete(path)
            raise
        return stream.getvalue()

    def loads(self, payload: bytes) -> Any:
        if self._undeleted and time.monotonic() > self._retry_at:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            for path in self._undeleted.copy():
                self._delete(path)
        return _Unpickler(io.BytesIO(payload), self._map).load()

    @contextmanager
    def borrowing(self) -> Iterator[None]:
        """For a worker: the window vouches for a request's files only until it is finished."""
        lasting = set(self._names)
        try:
            yield
        finally:
            for layout in set(self._names) - lasting:
                self._names.pop(layout, None)

    def forget_names(self) -> None:
        """For a worker, when the window stops vouching for the files that it has sent so far."""
        self._names.clear()

    def _stored(self, array: Array, written: list[Path]) -> str:
        """For a worker: the name of the array's file. A new one is added to `written`."""
        name = self._names.get(_layout(array))
        if name is None:
            name = f"{uuid4().hex}.npy"
            self._write(self.folder / name, array)
            written.append(self.folder / name)
        return name

    def _restored(self, array: Array) -> str | None:
        """For the window: the name of the array's file, or None to send it down the pipe."""
        name = self._names.get(_layout(array))
        with self._restoring:
            if name and not (self.folder / name).exists():
                try:
                    self._write(self.folder / name, array)
                except NoRoom:
                    return None
        return name

    def _write(self, path: Path, array: Array) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                np.save(file, array, allow_pickle=False)
        except OSError as error:
            self._delete(path)
            # numpy reports a full disk with no error number.
            cause = error.strerror or "there is no space left"
            raise NoRoom(
                f"Large tables are kept in the temporary folder, {self.folder.parent}, which "
                f"cannot be written to: {cause}. Make room there, or set TMPDIR to another folder "
                "and start Regress again."
            ) from error

    def _map(self, name: str) -> Array:
        array = self._arrays.get(name)
        if array is None:
            mapped = np.load(self.folder / name, mmap_mode="r", allow_pickle=False)
            array = self._arrays[name] = np.asarray(mapped)
            weakref.finalize(array, self._names.pop, _layout(array), None)
            if self._owner:
                # Tied to the mapping itself, as Windows cannot delete a file that is mapped.
                weakref.finalize(mapped.base, self._delete_soon, self.folder / name).atexit = False
        self._names[_layout(array)] = name
        return array

    def _delete_soon(self, path: Path) -> None:
        """Freeing a large file's pages takes tens of milliseconds, which would stall the window."""
        threading.Thread(target=self._delete, args=(path,), daemon=True).start()

    def _delete(self, path: Path) -> None:
        try:
            path.unlink(missing_ok=True)
            self._undeleted.discard(path)
        except OSError:  # on Windows a worker still maps it, perhaps until its next job
            self._undeleted.add(path)


class _Pickler(pickle.Pickler):
    """A pickler that writes a large array as the name of its file, if it is given one.

    `persistent_id` would be called for every number and string too.
    """

    def __init__(self, stream: io.BytesIO, name_of: Callable[[Array], str | None]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._name_of = name_of

    def reducer_override(self, value: Any) -> Any:
        large = isinstance(value, np.ndarray) and value.nbytes >= LARGE_BYTES
        if large and not value.dtype.hasobject and (name := self._name_of(value)):
            return _InFile, (name,)
        return NotImplemented


class _InFile:
    """In a pickle, the stand-in for whatever maps the files at the other end."""


class _Unpickler(pickle.Unpickler):
    """An unpickler that maps the files that `_Pickler` named."""

    def __init__(self, stream: io.BytesIO, map_file: Callable[[str], Array]) -> None:
        super().__init__(stream)
        self._map_file = map_file

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._map_file if found is _InFile else found


def _layout(array: Array) -> Hashable:
    """The same for an array and for any view of the whole of it."""
    return array.__array_interface__["data"][0], array.shape, array.strides, array.dtype
