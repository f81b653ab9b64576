"""A result table under its title."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import (
    QMenu,
    QWidget,
)

from regress_core.contract.tables import ResultTable
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, notice, without_mnemonics
from regress_gui.widgets.layouts import STRETCH, Fold, column, row
from regress_gui.widgets.result_table import ResultGrid


class ResultCard(QWidget):
    """A result table under its title, with any `tools`, Copy and a switch between its pages.

    It hides while it has no rows. While `folded` it is not filled, to spare a slider the work.
    """

    def __init__(
        self, *tools: QWidget, folded: bool = False, max_rows: int = 12, first_page: str = ""
    ) -> None:
        super().__init__()
        self._table = ResultTable("", "", (), ())
        self._page = self._first_page = first_page
        self._following = ""
        self.grid = ResultGrid("", max_rows=20 if folded else max_rows)
        self.switch = link(
            "Switch", "Show the table's other columns.", lambda: self._turn_to(self._following)
        )
        self.chooser = link("Columns ▾", "Choose which of the table's columns to show.")
        self.page_menu = QMenu(self.chooser)
        self.page_menu.aboutToShow.connect(self._list_pages)
        self.chooser.setMenu(self.page_menu)
        self.copy = self.grid.copy_button()
        self.caption = notice("muted")
        tools = (*tools, self.switch, self.chooser, self.copy)
        body = column(self.grid, self.caption)
        self.fold = Fold("", body, *tools) if folded else None
        if self.fold:
            self.fold.button.toggled.connect(self._fill)
            self._set_title: Callable[[str], None] = self.fold.set_title
            self.setLayout(column(self.fold))
        else:
            heading = Label(role="heading")
            self._set_title = heading.setText
            self.setLayout(column(row(heading, STRETCH, *tools), body))
        self.hide()

    def show_table(self, table: ResultTable) -> None:
        if table.title != self._table.title:
            self._set_title(table.title)
            self.grid.setAccessibleName(table.title)
        self._table = table
        self.setVisible(bool(table.rows))
        self._fill()

    def _pages(self) -> list[str]:
        pages = dict.fromkeys(each.page for each in self._table.columns if each.page)
        return sorted(pages, key=lambda page: page != self._first_page) or [""]

    def _list_pages(self) -> None:
        self.page_menu.clear()
        for page in self._pages():
            self.page_menu.addAction(without_mnemonics(page), partial(self._turn_to, page))

    def _turn_to(self, page: str) -> None:
        self._page = page
        self._fill()

    def _fill(self) -> None:
        if self.fold and not self.fold.button.isChecked():
            return
        table, pages = self._table, self._pages()
        page = self._page if self._page in pages else pages[0]
        self._following = pages[pages.index(page) - 1]
        self.switch.setVisible(len(pages) == 2)
        self.switch.setText(without_mnemonics(self._following))
        self.chooser.setVisible(len(pages) > 2)
        self.chooser.setText(f"{without_mnemonics(page)} ▾")
        self.caption.say(table.caption)
        columns = [each for each in table.columns if each.page in ("", page)]
        self.grid.show_table(replace(table, columns=columns), table)
