"""The dialog that shows how a table is read, and lets every guess be overridden."""

from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QWidget

from regress_core.reading.preview import Preview
from regress_core.sheet.options import (
    DATE_ORDERS,
    ENCODINGS,
    NO_HEADER,
    SEPARATORS,
    Kind,
    ReadOptions,
)
from regress_gui.shell.dialogs.import_preview import PreviewTable
from regress_gui.shell.dialogs.import_setting import Setting
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.inputs import SpinBox
from regress_gui.widgets.labels import ElidedLabel, Label, Notices, TextStyle
from regress_gui.widgets.layouts import column, row
from regress_gui.widgets.theme import GAP, MARGIN

MESSAGES_SHOWN = 3
MORE_ENCODINGS = {"koi8-r": "KOI8-R (Russian)", "mac-roman": "Mac Roman"}
MISSING_CODES = {"missing": "missing", "keep": "keep as numbers"}
DECIMAL_EXAMPLES = {".": "point: 1,234.5", ",": "comma: 1.234,5"}


class ImportDialog(Dialog):
    """It reads nothing itself: its owner answers `preview_wanted` with `show_preview` or
    `show_error`, and asks for the first preview with `options()`."""

    preview_wanted = Signal(ReadOptions)

    def __init__(self, options: ReadOptions | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent, "Import settings")
        self.start_at(900, 600)
        options = options or ReadOptions()
        self._types = dict(options.types)

        self.encoding = Setting(
            "Encoding",
            "Change this if letters look wrong. Any other encoding can be typed by name.",
            ENCODINGS | MORE_ENCODINGS,
            open_ended=True,
        )
        self.separator = Setting(
            "Separator",
            "What lies between the cells of a line; “aligned” is two or more spaces. "
            "Any other character can be typed.",
            SEPARATORS,
            open_ended=True,
        )
        self.sheet = Setting("Sheet", "The sheet of the workbook that holds the table.", {})
        self.decimal = Setting(
            "Decimal mark", "The other mark is taken to separate thousands.", DECIMAL_EXAMPLES
        )
        self.date_order = Setting(
            "Date order", "Whether 03/04/25 starts with the day, month or year.", DATE_ORDERS
        )
        self.missing_codes = Setting(
            "Missing-value codes",
            "Whether a number such as −999, far from the rest of its column, means “no value”.",
            MISSING_CODES,
        )
        self.header = Setting(
            "Header",
            "The row that holds the column names. Rows above it are passed over.",
            {"none": "no header", "row": "in row…"},
        )
        self.header_row = SpinBox("Header row", "Counted from the top of the file.", 1, 1_000_000)
        self._settings = {
            "encoding": self.encoding,
            "separator": self.separator,
            "sheet": self.sheet,
            "decimal": self.decimal,
            "date_order": self.date_order,
            "missing_codes": self.missing_codes,
        }
        self.table = PreviewTable()
        self.summary = ElidedLabel("Reading…", "muted")
        self.messages = Notices()
        self.buttons = QDialogButtonBox()
        self.ok = self.buttons.addButton(QDialogButtonBox.StandardButton.Ok)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self.reset = self.buttons.addButton("All automatic", QDialogButtonBox.ButtonRole.ResetRole)
        self.reset.setToolTip("Forget every choice, and guess again.")

        self._labels: dict[QWidget, Label] = {}
        parts = (self._arrange(), self.summary, self.table, self.messages, self.buttons)
        self.setLayout(column(*parts, margin=MARGIN))
        self._show_options(options)
        self._show_source(is_text=options.sheet is None, is_workbook=options.sheet is not None)
        self._show_setting(self.missing_codes, options.missing_codes is not None)
        self._connect()

    def options(self) -> ReadOptions:
        """The user's choices alone. Raises `ValidationError` if a typed one is meaningless."""
        rows = {None: None, "none": NO_HEADER, "row": self.header_row.value()}
        given: dict[str, Any] = {name: setting.given for name, setting in self._settings.items()}
        return ReadOptions(**given, header_row=rows[self.header.given], types=self._types)

    def show_preview(self, preview: Preview) -> None:
        reading = preview.reading
        self._show_source(is_text=reading.counted_in == "line", is_workbook=bool(reading.sheets))
        self.sheet.set_texts({sheet: sheet for sheet in reading.sheets})
        for name, setting in self._settings.items():
            setting.show_guess(getattr(reading.options, name), unsettled=name in reading.unsettled)
        # A code may lie beyond the preview, so the setting shows whenever the file goes on.
        if reading.options.missing_codes or not preview.is_whole:
            self._show_setting(self.missing_codes, True)
        found = reading.options.header_row
        self.header.show_guess(f"{reading.counted_in} {found}" if found else "none")
        if found and self.header.given is None:
            with QSignalBlocker(self.header_row):
                self.header_row.setValue(found)

        self.summary.setText(f"{preview.name} · {reading.summary}")
        self.table.show_preview(preview, self._types)
        self.table.setEnabled(True)
        messages: list[tuple[str, TextStyle]] = [(text, "warning") for text in preview.messages]
        self.messages.say(messages[:MESSAGES_SHOWN])
        self.ok.setEnabled(self._valid_options() is not None)

    def show_error(self, message: str) -> None:
        self.messages.say([(message, "error")])
        self.summary.setText("")
        self.table.setEnabled(False)
        self.ok.setEnabled(False)

    def accept(self) -> None:
        """A value that is still being typed is previewed first."""
        if self.encoding.take_typed() | self.separator.take_typed():
            self._changed(new_columns=True)
        elif self.ok.isEnabled():
            super().accept()

    def _arrange(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(GAP)
        places = {
            self.encoding: (0, 0),
            self.sheet: (0, 0),
            self.separator: (1, 0),
            self.header: (2, 0),
            self.decimal: (0, 3),
            self.date_order: (1, 3),
            self.missing_codes: (2, 3),
        }
        for setting, (line, position) in places.items():
            label = self._labels[setting] = Label(setting.accessibleName())
            label.setToolTip(setting.toolTip())
            grid.addWidget(label, line, position)
            extra = [self.header_row] if setting is self.header else []
            grid.addLayout(row(setting, *extra), line, position + 1)
        grid.setColumnMinimumWidth(2, 2 * MARGIN)
        for position in (1, 4):
            grid.setColumnStretch(position, 1)
        return grid

    def _connect(self) -> None:
        for setting in (self.decimal, self.date_order, self.missing_codes):
            setting.chosen.connect(lambda: self._changed(new_columns=False))
        for setting in (self.encoding, self.separator, self.sheet, self.header):
            setting.chosen.connect(lambda: self._changed(new_columns=True))
        for setting in (self.encoding, self.separator):
            setting.typed.connect(lambda: self._changed(new_columns=True))
        self.header_row.valueChanged.connect(lambda: self._changed(new_columns=True))
        self.table.kind_chosen.connect(self._choose_kind)
        self.reset.clicked.connect(self._forget_choices)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def _show_options(self, options: ReadOptions) -> None:
        for name, setting in self._settings.items():
            setting.given = getattr(options, name)
            setting.show_guess(None)
        self.header.given = {None: None, NO_HEADER: "none"}.get(options.header_row, "row")
        self.header.show_guess(None)
        with QSignalBlocker(self.header_row):
            self.header_row.setValue(options.header_row or 1)
        self.header_row.setVisible(self.header.given == "row")

    def _show_source(self, *, is_text: bool, is_workbook: bool) -> None:
        """A file that is neither comes from a plugin's reader, which finds the columns itself."""
        for setting, applies in (
            (self.encoding, is_text),
            (self.separator, is_text),
            (self.sheet, is_workbook),
            (self.header, is_text or is_workbook),
        ):
            self._show_setting(setting, applies)

    def _show_setting(self, setting: Setting, applies: bool) -> None:
        for widget in (setting, self._labels[setting]):
            widget.setVisible(applies)

    def _choose_kind(self, name: str, kind: Kind | None) -> None:
        self._types.pop(name, None)
        if kind:
            self._types[name] = kind
        self._changed(new_columns=False)

    def _forget_choices(self) -> None:
        self._show_options(ReadOptions())
        self._changed(new_columns=True)

    def _changed(self, *, new_columns: bool) -> None:
        if new_columns:
            self._types.clear()  # they are held by name, and the names may change
        self.header_row.setVisible(self.header.given == "row")
        if options := self._valid_options():
            self.preview_wanted.emit(options)

    def _valid_options(self) -> ReadOptions | None:
        try:
            return self.options()
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            self.show_error(f"{reason[0].upper()}{reason[1:]}.")
            return None
