"""What was dropped on the window, or pasted into it."""

from pathlib import Path

from PySide6.QtCore import QMimeData

from regress_core.storage.files import SUFFIX


def origin_of(mime: QMimeData | None) -> Path | str | None:
    """The file or the cells that were dropped or pasted. An empty clipboard may give None."""
    if mime is None:
        return None
    if mime.hasUrls() and mime.urls()[0].isLocalFile():
        return Path(mime.urls()[0].toLocalFile())
    return mime.text() or None


def tables_in(mime: QMimeData) -> list[Path]:
    """The dropped files, less any projects."""
    paths = [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]
    return [path for path in paths if path.suffix.lower() != SUFFIX]
