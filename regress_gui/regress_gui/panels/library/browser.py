"""The library of a method that has many presets."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from regress_core.base.errors import InputError
from regress_core.contract.method import MethodInfo
from regress_core.contract.preset import Preset, preset_in_use
from regress_core.project.own_presets import OWN_GROUP, forget_preset, keep_preset, own_presets
from regress_gui.panels.library.sketch import curve_through, draw_sketch, untinted
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, explain, notice
from regress_gui.widgets.layouts import STRETCH, Scrolling, boxed, clear, column, labelled, row
from regress_gui.widgets.theme import GAP, MARGIN

THUMBNAIL, PICTURE = QSize(46, 28), QSize(240, 100)
NAME = Qt.ItemDataRole.UserRole


class LibraryDialog(Dialog):
    """Presets by group, with a search box. `chosen` carries the name and values of the one to use.

    `params` are the settings in hand, which the user can keep as a preset of their own.
    """

    chosen = Signal(str, object)

    def __init__(self, method: MethodInfo, params: Mapping[str, Any], parent: QWidget) -> None:
        super().__init__(parent, f"{method.title} library")
        self._method, self._params = method, params
        self._presets: dict[str, Preset] = {}

        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        explain(self.search, "Search", "Finds words in names, descriptions and quantities.")
        self.list = QListWidget()
        self.list.setIconSize(THUMBNAIL)
        explain(self.list, "Presets")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedWidth(self.fontMetrics().averageCharWidth() * 32 + THUMBNAIL.width())
        self.search.setFixedWidth(self.list.width())

        self.title, self.picture = Label(role="answer", wrap=True), Label()
        self.description, self.settings = notice(""), notice("equation")
        self._meanings = column()
        self.remove = link("Remove", "Take this out of your library.", self._remove)
        details = Scrolling()
        details.fill(
            self.title,
            self.description,
            self.picture,
            self.settings,
            self._meanings,
            row(self.remove, STRETCH),
        )

        self.name = QLineEdit(placeholderText="A name for the current settings")
        explain(self.name, "Name", "Enter keeps them in your library, for any data.")
        self.keep = link("Keep as my own", "Add the current settings to the library.", self._keep)
        self.error = notice("error")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton("Use", QDialogButtonBox.ButtonRole.AcceptRole)
        self.use.setDefault(True)
        self.name.setFixedWidth(self.list.width())
        body = row(column(self.search, self.list), details)
        foot = row(self.name, self.keep, STRETCH, buttons)
        self.setLayout(column(body, self.error, foot, margin=MARGIN))
        self.start_at(820, 580)

        buttons.rejected.connect(self.reject)
        buttons.accepted.connect(self._use)
        self.list.itemActivated.connect(self._use)
        self.list.currentItemChanged.connect(self._describe)
        self.search.textChanged.connect(lambda: self._list(self.current))
        self._read()
        in_use = preset_in_use(self._presets, params)
        self._list(in_use[0] if in_use else None)

    @property
    def current(self) -> str | None:
        item = self.list.currentItem()
        return item.data(NAME) if item else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            QApplication.sendEvent(self.list, event)
            event.accept()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.name.hasFocus():
            self._keep()
        else:
            super().keyPressEvent(event)

    def _read(self) -> None:
        own = {}
        try:
            own = own_presets(self._method.id)
        except InputError as error:
            self.error.say(str(error))
        self._presets = own | dict(self._method.presets)

    def _list(self, wanted: str | None) -> None:
        words = self.search.text().casefold().split()
        groups: dict[str, list[str]] = {}
        for name, preset in self._presets.items():
            about = [name, preset.group, preset.description, *sum(preset.meanings.items(), ())]
            if all(word in " ".join(about).casefold() for word in words):
                groups.setdefault(preset.group, []).append(name)
        self.list.clear()
        items = {}
        for group, names in groups.items():
            if group:
                self._add_heading(group)
            for name in names:
                sketch = draw_sketch(self, THUMBNAIL, curve_through(self._presets[name].sketch))
                items[name] = QListWidgetItem(untinted(sketch), name, self.list)
                items[name].setData(NAME, name)
        named = [name for name in items if words and all(w in name.casefold() for w in words)]
        if items:
            first = wanted if wanted in (named or items) else next(iter(named or items))
            self.list.setCurrentItem(items[first or ""])
        self._describe()

    def _add_heading(self, group: str) -> None:
        heading, font = QListWidgetItem(group, self.list), self.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setForeground(self.palette().brush(QPalette.ColorRole.Text))
        heading.setSizeHint(QSize(0, self.fontMetrics().height() + 2 * GAP))

    def _describe(self) -> None:
        preset = self._presets.get(self.current or "", Preset({}))
        self.title.setText(self.current or "Nothing matches")
        self.description.say(preset.description)
        self.picture.setPixmap(draw_sketch(self, PICTURE, curve_through(preset.sketch)))
        self.picture.setVisible(bool(preset.sketch))
        texts = [value for value in preset.values() if isinstance(value, str) and " " in value]
        listed = [f"{name}: {value}" for name, value in preset.items() if value not in ([], ())]
        self.settings.say("\n".join(texts or listed))
        clear(self._meanings)
        lines = [
            Label(f"{meaning}; derived" if name in preset.derived else meaning, wrap=True)
            for name, meaning in preset.meanings.items()
        ]
        for line, name in zip(lines, preset.meanings, strict=True):
            explain(line, name, preset.derived.get(name, ""))
        meanings = labelled(*lines)
        meanings.setHorizontalSpacing(2 * MARGIN)
        self._meanings.addWidget(boxed(meanings))
        self.remove.setVisible(preset.group == OWN_GROUP)
        self.use.setEnabled(self.current is not None)

    def _use(self) -> None:
        if (name := self.current) and self.isVisible():
            self.chosen.emit(name, self._presets[name])
            self.accept()

    def _keep(self) -> None:
        name = self.name.text().strip()
        try:
            keep_preset(self._method, name, self._params)
        except InputError as error:
            self.name.setFocus()
            return self.error.say(str(error))
        self.name.clear()
        self.search.clear()
        self._refresh(name)

    def _remove(self) -> None:
        try:
            forget_preset(self._method.id, self.current or "")
        except InputError as error:
            return self.error.say(str(error))
        self._refresh(None)

    def _refresh(self, wanted: str | None) -> None:
        self.error.say("")
        self._read()
        self._list(wanted)
