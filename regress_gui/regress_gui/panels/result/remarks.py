"""Findings and automatic choices, each with the buttons that act on it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from regress_core.project.findings import AutomaticChoice, Remedy
from regress_gui.session.document import Document
from regress_gui.session.role_edits import unstack
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, TextStyle, without_mnemonics
from regress_gui.widgets.layouts import STRETCH, clear, column, row
from regress_gui.widgets.theme import GAP

CHARACTERS_OF_BUTTONS = 40  # what fits across the narrowest panel; the rest go in a menu


class Remark(NamedTuple):
    """A sentence, its style and its buttons."""

    text: str
    role: TextStyle
    remedies: tuple[Remedy, ...] = ()


class Remarks(QWidget):
    """A stack of remarks. Each of its `buttons` is one undo step."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self._document = document
        self._remarks: list[Remark] = []
        self._labels: list[Label] = []
        self._stack = column()
        self.setLayout(self._stack)
        self.hide()

    def show_choices(self, choices: Sequence[AutomaticChoice]) -> None:
        self.say([Remark(each.text, "muted", each.alternatives) for each in choices])

    def say(self, remarks: Sequence[Remark]) -> None:
        """If only the words have changed, as they do at a slider's step, the widgets stay."""
        if [each[1:] for each in remarks] != [each[1:] for each in self._remarks]:
            clear(self._stack)
            self.buttons, self._labels = {}, []
            for remark in remarks:
                self._stack.addWidget(self._card(remark))
        self._remarks = list(remarks)
        for label, remark in zip(self._labels, remarks, strict=True):
            label.setText(remark.text)
        self.setVisible(bool(remarks))

    def texts(self) -> list[str]:
        return [remark.text for remark in self._remarks]

    def _card(self, remark: Remark) -> QFrame:
        muted = remark.role == "muted"
        self._labels.append(Label(role="muted" if muted else "", wrap=True))
        layout = column(self._labels[-1], margin=0 if muted else GAP + 2)
        layout.setSpacing(0)
        if remark.remedies:
            layout.addLayout(row(*self._links(remark.remedies), STRETCH))
        card = QFrame()
        card.setProperty("role", remark.role)
        card.setLayout(layout)
        return card

    def _links(self, remedies: Sequence[Remedy]) -> list[QToolButton]:
        lengths = np.cumsum([len(remedy.label) + 2 for remedy in remedies])
        shown = max(int(np.count_nonzero(lengths <= CHARACTERS_OF_BUTTONS)), 1)
        links = []
        for remedy in remedies[:shown]:
            links.append(link(without_mnemonics(remedy.label), "", partial(self._take, remedy)))
            links[-1].setMinimumWidth(1)  # a long name must not widen the panel
            self.buttons[remedy.label] = links[-1]
        if remedies[shown:]:
            links.append(link("More ▾", "The other choices."))
            menu = QMenu(links[-1])
            for remedy in remedies[shown:]:
                menu.addAction(without_mnemonics(remedy.label), partial(self._take, remedy))
            links[-1].setMenu(menu)
        return links

    def _take(self, remedy: Remedy) -> None:
        document = self._document
        if remedy.unstacks:
            unstack(document)
        elif remedy.change:
            project = document.project.with_analysis(remedy.apply(document.analysis))
            document.edit(remedy.label, project)
        else:
            document.select(np.array(remedy.rows))
