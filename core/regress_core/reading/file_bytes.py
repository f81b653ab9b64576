"""A file's bytes, on disk or in memory."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO


@dataclass(frozen=True)
class FileBytes:
    """The content of the file called `name`, which can be opened again and again."""

    name: str
    size: int
    open: Callable[[], BinaryIO]

    @classmethod
    def on_disk(cls, path: Path) -> "FileBytes":
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"))

    @classmethod
    def in_memory(cls, name: str, content: bytes) -> "FileBytes":
        return cls(name, len(content), lambda: io.BytesIO(content))
