"""A model's terms, which are typed or built from menus. Both show in the same line."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from PySide6.QtWidgets import QMenu, QToolButton

from regress_core.contract.schema import ParamField
from regress_core.expressions.terms import PERIOD_DAYS, SPLINE_SIZE, Piece, Term, write_terms
from regress_core.project.roles import Roles
from regress_core.project.term_edits import main_pieces, terms_in, terms_of_basis, with_term
from regress_core.sheet.moments import DAY
from regress_core.sheet.table import Column, Table
from regress_gui.forms.control import Control
from regress_gui.forms.wrapping_box import WrappingBox
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import without_mnemonics
from regress_gui.widgets.layouts import STRETCH, column, row

SAMPLE_ROWS = 10_000
SEASONS = {"year": "yearly", "week": "weekly", "day": "daily"}

Offer: TypeAlias = tuple[str, Term]


class TermsControl(Control):
    """The control for a line of terms. For a lone predictor, the line waits until it is wanted."""

    _table: Table
    _roles: Roles
    _basis: Mapping[str, Any]

    def __init__(self, field: ParamField) -> None:
        super().__init__(field)
        self._text, self._is_wanted = "", False
        self.box = WrappingBox(field.title, field.description)
        self.box.setPlaceholderText("Every x, or type: a + a^2 + b*c")
        self.box.entered.connect(lambda text: self.edited.emit(text.strip()))
        self.add = _menu_link(
            "Add ▾", "Add a square, a spline, a season or an interaction.", self._offer_additions
        )
        self.remove = _menu_link("Remove ▾", "Take a term out of the model.", self._offer_removals)
        layout = column(row(self._title(), STRETCH, self.add, self.remove), self.box)
        layout.setSpacing(2)
        self.setLayout(layout)

    def offer_columns(self, table: Table, roles: Roles) -> None:
        self._table, self._roles = table, roles

    def offer_superseded(self, values: Mapping[str, Any]) -> None:
        self._basis = values

    def show_value(self, value: Any, chosen: Any) -> None:
        self._text = str(value or "")
        self.box.show_text(self._text)
        has_choice = bool(self._text) or len(self._roles.features) > 1
        self.box.setVisible(has_choice or self._is_wanted)
        self.remove.setVisible(has_choice)
        self.add.setEnabled(not self._text or terms_in(self._text) is not None)

    def _read_terms(self) -> list[Term]:
        """With an empty line, the model that is on show, so that a first edit loses none of it."""
        if self._text:
            return terms_in(self._text) or []
        features = self._roles.features
        curved = {name for name in features if _can_bend(self._table.column(name))}
        return terms_of_basis(self._basis, features, curved)

    def _offer_additions(self, menu: QMenu) -> None:
        terms = self._read_terms()
        names = dict.fromkeys(piece.name for term in terms for piece in term)
        used = [each for name in names if (each := self._table.find_column(name))]
        lines = [c for c in used if _can_bend(c) and Piece(c.name) in main_pieces(terms, c.name)]
        logs = (c for c in lines if c.kind == "number" and c.name not in self._roles.transforms)
        others = (c for c in self._table.columns if c.name not in (*names, *self._roles.columns))
        offers: dict[str, Iterable[Offer]] = {
            "Predictor": ((c.name, (Piece(c.name),)) for c in others if not c.refusal),
            "Square": ((c.name, (Piece(c.name, size=2),)) for c in lines),
            "Spline": ((c.name, (Piece(c.name, "spline", SPLINE_SIZE),)) for c in lines),
            "Logarithm": (
                (c.name, (Piece(c.name, "log"),)) for c in logs if _some_values(c)[0] > 0
            ),
            "Season": (offer for c in used if c.kind == "date" for offer in _seasons(c)),
        }
        for title, lacking in offers.items():
            self._add_submenu(menu, title, lacking, terms)
        if len(used) > 1:
            crossings = QMenu("Interaction", menu)
            menu.addMenu(crossings)
            pieces = [piece for each in used for piece in main_pieces(terms, each.name)]
            for first in pieces:
                partners = (each for each in pieces if each.name != first.name)
                pairs = ((f"× {each.write(each.name)}", (first, each)) for each in partners)
                self._add_submenu(crossings, first.write(first.name), pairs, terms)
            crossings.menuAction().setVisible(not crossings.isEmpty())
        if self.box.isHidden():
            menu.addAction("Type the terms…", self._start_typing)

    def _add_submenu(
        self, menu: QMenu, title: str, offers: Iterable[Offer], terms: list[Term]
    ) -> None:
        """Of the terms that the model lacks, if there are any."""
        present = set(map(frozenset, terms))
        if lacking := [offer for offer in offers if frozenset(offer[1]) not in present]:
            submenu = QMenu(without_mnemonics(title), menu)
            menu.addMenu(submenu)
            for label, term in lacking:
                submenu.addAction(without_mnemonics(label), partial(self._add_term, term))

    def _offer_removals(self, menu: QMenu) -> None:
        terms = self._read_terms()
        for term in terms if len(terms) > 1 else ():
            rest = [each for each in terms if each != term]
            menu.addAction(without_mnemonics(write_terms([term])), partial(self._write, rest))
        if self._text:
            menu.addSeparator()
            menu.addAction("Treat every predictor alike", partial(self._write, []))

    def _add_term(self, term: Term) -> None:
        self._write(with_term(self._read_terms(), term))

    def _write(self, terms: list[Term]) -> None:
        self.box.document().setModified(False)
        self.edited.emit(write_terms(terms))

    def _start_typing(self) -> None:
        self._is_wanted = True
        self.box.show()
        self.box.setFocus()


def _menu_link(text: str, description: str, fill: Callable[[QMenu], None]) -> QToolButton:
    """A link whose menu is filled afresh each time that it opens."""
    button = link(text, description)
    menu = QMenu(button)

    def refill() -> None:
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    button.setMenu(menu)
    return button


def _can_bend(source: Column) -> bool:
    """Two values have only a line between them."""
    return source.kind != "category" and len(_some_values(source)) > 2


def _some_values(source: Column) -> list[float]:
    """The distinct ones, in order, of rows spread through the table."""
    sample = source.values[:: len(source.values) // SAMPLE_ROWS + 1]
    return list(np.unique(sample[np.isfinite(sample)]))


def _seasons(dates: Column) -> Iterator[Offer]:
    """Those that the dates nearly span, and have several readings in."""
    days = np.array(_some_values(dates)) / DAY
    for period, length in PERIOD_DAYS.items() if len(days) > 2 else ():
        if days[-1] - days[0] > 0.8 * length and np.median(np.diff(days)) < length / 2.5:
            yield f"{dates.name}, {SEASONS[period]}", (Piece(dates.name, "season", period=period),)
