"""A message across the window, with what can be done about it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame

from regress_core.worker.messages import Failure
from regress_gui.widgets.details_dialog import DetailsDialog
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, TextStyle
from regress_gui.widgets.layouts import clear, row
from regress_gui.widgets.theme import GAP, MARGIN, restyle

Remedies = Mapping[str, Callable[[], object]]


class Banner(QFrame):
    """A strip with a message and its remedies.

    One with a link to `dismiss` it also goes away when the user takes one of its remedies.
    """

    def __init__(self, *, dismiss: str = "") -> None:
        super().__init__()
        self._dismiss = dismiss
        self.label = Label(wrap=True)
        self._links = row()
        layout = row(self.label, self._links)
        layout.setContentsMargins(MARGIN, 2, GAP, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self.label.text()

    def say(self, text: str, role: TextStyle = "error", remedies: Remedies | None = None) -> None:
        self.label.setText(text)
        restyle(self, "role", role)
        clear(self._links)
        for title, remedy in (remedies or {}).items():
            self._links.addWidget(link(title, "", partial(self._take, remedy)))
        if self._dismiss:
            self._links.addWidget(link(self._dismiss, "Close this message.", self.hide))
        self.show()

    def show_failure(self, failure: Failure, remedies: Remedies | None = None) -> None:
        offered = dict(remedies or {})
        if failure.details:
            offered["Details…"] = lambda: DetailsDialog(self.window(), failure).open()
        self.say(failure.message, "error", offered)

    def hide(self) -> None:
        clear(self._links)  # a remedy may hold a table that has been closed
        super().hide()

    def _take(self, remedy: Callable[[], object]) -> None:
        if self._dismiss:
            self.hide()
        remedy()
