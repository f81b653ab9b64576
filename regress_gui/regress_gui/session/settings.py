"""What the window remembers from one run to the next."""

from pathlib import Path
from typing import cast, get_args

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow

from regress_core.base.folders import home_folder
from regress_gui.widgets.text_size import USUAL, text_sizes
from regress_gui.widgets.theme import Scheme, apply_theme

RECENT_FILES = 8


class Settings:
    """A value that a damaged file has left in another shape counts as absent."""

    def __init__(self) -> None:
        self._store = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)

    @property
    def scheme(self) -> Scheme:
        stored = self._store.value("scheme")
        return cast(Scheme, stored) if stored in get_args(Scheme) else "system"

    @scheme.setter
    def scheme(self, scheme: Scheme) -> None:
        self._store.setValue("scheme", scheme)

    @property
    def text_size(self) -> int:
        """In per cent. One that was chosen on a wider screen gives way to the largest that fits."""
        stored = str(self._store.value("text_size"))
        wanted = int(stored) if stored.isdecimal() else USUAL
        return max((size for size in text_sizes() if size <= wanted), default=USUAL)

    @text_size.setter
    def text_size(self, size: int) -> None:
        self._store.setValue("text_size", size)

    def apply_look(self) -> None:
        apply_theme(self.scheme, self.text_size)

    @property
    def recent(self) -> list[Path]:
        stored = self._store.value("recent")
        names = stored if isinstance(stored, list) else [stored]  # Qt writes a list of one bare
        return [Path(name) for name in names if name and isinstance(name, str)]

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        return self.recent[0].parent if self.recent else Path.cwd()

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self._store.setValue("recent", [str(each) for each in paths][:RECENT_FILES])

    def clear_recent(self) -> None:
        self._store.remove("recent")

    def stored(self, key: str) -> QByteArray:
        stored = self._store.value(key)
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def store_layout(self, window: QMainWindow, *, with_docks: bool) -> None:
        self._store.setValue("geometry", window.saveGeometry())
        if with_docks:
            self._store.setValue("docks", window.saveState())
        self._store.sync()
