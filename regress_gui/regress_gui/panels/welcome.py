"""The empty window: a place to drop a file, and examples to try."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from regress_core.teaching.examples import Example, listed_examples
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, explain, shortened, without_mnemonics
from regress_gui.widgets.layouts import STRETCH, boxed, clear, column, row
from regress_gui.widgets.text_size import follow_text_size, text_scale
from regress_gui.widgets.theme import MARGIN, application_icon, icon, restyle

WIDTH = 880
CARDS_IN_A_ROW = 4
RECENT_SHOWN = 3
LONGEST_NAME = 28


class Welcome(QWidget):
    """The page that shows until a document is open."""

    browse_wanted = Signal()
    new_wanted = Signal()
    file_wanted = Signal(object)
    example_wanted = Signal(object)
    lessons_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.open = QPushButton("Open a file…", autoDefault=True)
        self.open.setProperty("role", "primary")
        explain(self.open, "Open a file", "Choose a table or a Regress project.")
        self.open.clicked.connect(self.browse_wanted)
        paste = QKeySequence(QKeySequence.StandardKey.Paste)
        keys = paste.toString(QKeySequence.SequenceFormat.NativeText)
        self._drop = QFrame()
        self._drop.setObjectName("drop")
        invitation = column(
            QLabel(pixmap=application_icon().pixmap(64)),
            Label("Drop a table here, and see a fit", "title"),
            Label(f"CSV, TSV, text, Excel or ODS. Or paste cells with {keys}.", "muted"),
            self.open,
            link("Type a few points", "Start with an empty sheet.", self.new_wanted.emit),
            margin=3 * MARGIN,
        )
        invitation.setSpacing(MARGIN + 2)
        for child in map(invitation.itemAt, range(invitation.count())):
            if child:
                child.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._drop.setLayout(invitation)

        self.cards = {example.id: self._card(example) for example in listed_examples()}
        lessons = link(
            "Take a lesson", "Short guided tours of regression.", self.lessons_wanted.emit
        )
        gallery = QGridLayout()
        for index, card in enumerate(self.cards.values()):
            gallery.addWidget(card, *divmod(index, CARDS_IN_A_ROW))
        self._recent = row()
        page = column(
            self._drop,
            self._recent,
            row(Label("Or try an example", "heading"), STRETCH, lessons),
            gallery,
        )
        page.setSpacing(MARGIN)
        self._content = boxed(page)
        self._take_sizes()
        follow_text_size(self, self._take_sizes)
        middle = row(STRETCH, self._content, STRETCH)
        middle.setStretch(1, WIDTH)
        self.setLayout(column(STRETCH, middle, STRETCH))

    def show_recent(self, paths: list[Path]) -> None:
        clear(self._recent)
        if paths:
            self._recent.addWidget(Label("Recent", "heading"))
        for path in paths[:RECENT_SHOWN]:
            name = shortened(self, path.name, LONGEST_NAME)
            opening = partial(self.file_wanted.emit, path)
            self._recent.addWidget(link(without_mnemonics(name), str(path), opening))
        self._recent.addStretch()

    def set_hovering(self, hovering: bool) -> None:
        restyle(self._drop, "hovering", hovering)

    def _take_sizes(self) -> None:
        # A fixed width would widen the window as the docks appear.
        self._content.setMaximumWidth(round(WIDTH * text_scale()))
        for card in self.cards.values():
            card.setMinimumHeight(60 + 2 * self.fontMetrics().height())

    def _card(self, example: Example) -> QPushButton:
        card = QPushButton(autoDefault=True)
        card.setProperty("role", "card")
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        explain(card, f"{example.title} example", "Synthetic data, with adjustable size and noise.")
        card.clicked.connect(lambda: self.example_wanted.emit(example))
        parts = (
            QLabel(pixmap=icon(example.id).pixmap(30)),
            Label(example.title, "heading"),
            Label(example.description, "muted", wrap=True),
        )
        for part in parts:
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        card.setLayout(column(row(*parts[:2], STRETCH), parts[2], STRETCH, margin=MARGIN))
        return card
