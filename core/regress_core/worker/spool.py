"""Messages between the window and its workers, with large arrays passed as memory-mapped files.

Only Regress's own processes write these pickles; nothing from a user's file is ever unpickled.
"""

import io
import pickle
import threading
import weakref
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from regress_core.base import Array

LARGE_BYTES = 256 * 1024


class Spool:
    """One process's view of a folder of arrays.

    Workers write the files. The window is their `owner`: it deletes each one when it drops the
    array. An array that is already in a file travels in either direction as the file's name.
    """

    def __init__(self, folder: Path, *, owner: bool) -> None:
        self.folder = folder
        self._owner = owner
        self._arrays: weakref.WeakValueDictionary[str, Array] = weakref.WeakValueDictionary()
        self._names: dict[Hashable, str] = {}

    def dumps(self, message: object) -> bytes:
        spool, stream = self, io.BytesIO()

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> str | None:
                large = isinstance(value, np.ndarray) and value.nbytes >= LARGE_BYTES
                return spool._name_of(value) if large and not value.dtype.hasobject else None

        Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(message)
        return stream.getvalue()

    def loads(self, payload: bytes) -> Any:
        spool = self

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: str) -> Array:
                return spool._map(name)

        return Unpickler(io.BytesIO(payload)).load()

    def forget_names(self) -> None:
        """For a worker, when the window stops vouching for the files that it has sent so far."""
        self._names.clear()

    def _name_of(self, array: Array) -> str | None:
        name = self._names.get(_layout(array))
        if name is None and not self._owner:
            name = f"{uuid4().hex}.npy"
            np.save(self.folder / name, array, allow_pickle=False)
        return name

    def _map(self, name: str) -> Array:
        array = self._arrays.get(name)
        if array is None:
            mapped = np.load(self.folder / name, mmap_mode="r", allow_pickle=False)
            array = self._arrays[name] = np.asarray(mapped)
            weakref.finalize(array, self._names.pop, _layout(array), None)
            if self._owner:
                # Tied to the mapping itself, as Windows cannot delete a file that is mapped.
                weakref.finalize(mapped.base, _delete_soon, self.folder / name).atexit = False
        self._names[_layout(array)] = name
        return array


def _layout(array: Array) -> Hashable:
    """The same for an array and for any view of the whole of it."""
    return array.__array_interface__["data"][0], array.shape, array.strides, array.dtype


def _delete_soon(path: Path) -> None:
    """Freeing a large file's pages takes tens of milliseconds, which would stall the window."""
    threading.Thread(target=_delete, args=(path,), daemon=True).start()


def _delete(path: Path) -> None:
    with suppress(OSError):  # a worker may still have it mapped; it goes with the folder
        path.unlink()
