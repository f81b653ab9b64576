"""Choosing what each column is for."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLineEdit, QWidget

from regress_core.contract.role import WEIGHTS
from regress_core.project.gaps import Gaps, count_gaps
from regress_core.project.roles import WEIGHT_RULES, WeightRule
from regress_gui.panels.columns.compute_dialog import ComputeDialog
from regress_gui.panels.columns.example_form import ExampleForm
from regress_gui.panels.columns.filter_box import FilterBox
from regress_gui.panels.columns.view import ColumnList
from regress_gui.session import role_edits
from regress_gui.session.document import Document
from regress_gui.widgets.inputs import Choice, link
from regress_gui.widgets.labels import explain
from regress_gui.widgets.layouts import (
    RELAYOUT,
    STRETCH,
    Fold,
    Scrolling,
    boxed,
    column,
    labelled,
    row,
)
from regress_gui.widgets.theme import GAP, MARGIN
from regress_gui.widgets.threads import in_thread

SEARCH_ABOVE = 8
FEWEST_ROWS_SHOWN = 5.5  # half a row shows that there are more
FORM_LINES = 23  # kept for the method, so that its list stays put while most are tried
FRAME_LINES = 9  # the menus, the toolbar, the docks' titles and the status bar


class ColumnsPanel(QWidget):
    """The list of columns, its search, the filter and the rule for weights.

    It takes the height that it needs, up to all that the panel `below` it can spare.
    """

    def __init__(self, document: Document, below: Scrolling) -> None:
        super().__init__()
        self._document, self._below = document, below
        self._shown: object = None
        self.list = ColumnList(document)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        explain(self.search, "Find a column", "List only the columns whose names hold this text.")
        self.search.textChanged.connect(self._list_columns)
        self.all = link("All", "Use every listed column.", partial(self._use_listed, True))
        self.none = link("None", "Use no listed predictor.", partial(self._use_listed, False))
        self._search_row = boxed(row(self.search, self.all, self.none))
        self.weights = Choice(
            "Weights",
            "Trust some rows more than others: a weight is 1 / variance. x is the first "
            "predictor. To take them from a column, give that column the role.",
        )
        self.weights.chosen.connect(self._weigh)
        self.example = ExampleForm(document)

        self.filter = FilterBox(document)
        self.compute = link(
            "Compute a column…",
            "Add a column that is computed from others, such as 1/T.",
            lambda: ComputeDialog(document, self).open(),
        )
        form = labelled(self.filter, self.weights)
        form.insertRow(1, self.filter.error)
        self.more = Fold("Filter, weight or compute", column(form, row(self.compute, STRETCH)))
        self._in_use: tuple[bool, ...] = ()

        self._layout = column(self._search_row, self.list, self.more, self.example)
        self._layout.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        self.setLayout(self._layout)
        for watched in (self, below, below.widget()):
            if watched:
                watched.installEventFilter(self)
        document.opened.connect(self._start_afresh)
        document.changed.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in RELAYOUT and self._document.is_open:
            self._take_height()
        return super().eventFilter(watched, event)

    def _take_height(self) -> None:
        line, n_columns = self.fontMetrics().height(), len(self._document.project.table.columns)
        form = self._below.widget()
        kept = max(form.sizeHint().height() if form else 0, FORM_LINES * line)
        needed = self._layout.minimumHeightForWidth(self.width())  # a mistake may wrap
        controls = max(needed, self._layout.minimumSize().height()) - self.list.minimumHeight()
        free = self.window().height() - FRAME_LINES * line - kept - controls
        least = self.list.height_for(FEWEST_ROWS_SHOWN)
        height = min(self.list.height_for(n_columns), max(free, least))
        self.list.setFixedHeight(height)
        self.setFixedHeight(height + controls)

    def _start_afresh(self) -> None:
        self.search.clear()
        self.more.button.setChecked(False)
        self._in_use = ()
        self.list.clearSelection()
        self.list.scrollToTop()
        self.list.rows.show_gaps({})

    def _follow(self) -> None:
        table, roles = self._document.project.table, self._document.analysis.roles
        self._unfold_what_is_used()
        shown = table, roles, self._document.declared_roles
        if shown == self._shown:
            return
        self._shown = shown
        self._search_row.setVisible(len(table.columns) > SEARCH_ABOVE)
        self._list_columns()
        from_column = [(WEIGHTS.name, f"From {source}")] if (source := roles.weight_column) else []
        self.weights.offer([(None, "Equal"), *WEIGHT_RULES.items(), *from_column])
        self.weights.select(WEIGHTS.name if source else roles.weight_rule)
        self._take_height()

        def show_gaps(gaps: dict[str, Gaps]) -> None:
            if self._shown is shown:
                self.list.rows.show_gaps(gaps)

        in_thread(self, partial(count_gaps, table, roles), show_gaps)

    def _unfold_what_is_used(self) -> None:
        """A filter or a rule for weights changes the fit, so it is never set out of sight."""
        analysis = self._document.analysis
        in_use = bool(analysis.where), bool(analysis.roles.weight_rule)
        if in_use != self._in_use and any(in_use):
            self.more.unfold()
        self._in_use = in_use

    def _list_columns(self) -> None:
        wanted = self.search.text().casefold()
        columns, roles = [*self._document.project.table.columns], self._document.analysis.roles
        if len(columns) > SEARCH_ABOVE:  # or the target, often the last, would be out of sight
            first = {roles.target, *roles.others.values()}
            columns.sort(key=lambda column: column.name not in first)
        self.list.rows.show_columns([c for c in columns if wanted in c.name.casefold()])

    def _use_listed(self, used: bool) -> None:
        roles, listed = self._document.analysis.roles, {c.name for c in self.list.rows.columns}
        features = {*roles.features}
        wanted = features | (listed - {*roles.columns}) if used else features - listed
        role_edits.set_predictors(self._document, wanted)

    def _weigh(self, rule: WeightRule | str | None) -> None:
        if rule != WEIGHTS.name:
            roles = self._document.analysis.roles.unweighted()
            project = self._document.project.with_choices(roles=roles.changed(weight_rule=rule))
            self._document.edit("Change weights", project)
