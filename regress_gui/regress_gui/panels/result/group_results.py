"""The estimates of each group, and the tests of which differ."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from regress_core.base.formatting import quoted
from regress_core.contract.tables import ResultTable
from regress_core.export.group_tables import group_table
from regress_core.fitting.report import GroupReport, Report
from regress_gui.session.document import Document
from regress_gui.widgets.labels import notice
from regress_gui.widgets.layouts import column
from regress_gui.widgets.result_card import ResultCard


class GroupResults(QWidget):
    """Where the groups have a row each, the plot shows those that are selected."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._labels: list[str] = []
        self.estimates, self.tests = ResultCard(max_rows=17), ResultCard()
        self.hint, self.unfitted = notice("muted"), notice("warning")
        self.setLayout(column(self.unfitted, self.estimates, self.hint, self.tests))
        grid = self.estimates.grid
        grid.itemSelectionChanged.connect(self._plot_selected)
        self.hide()

    def show_report(self, report: Report) -> None:
        self.setVisible(bool(report.groups))
        if not report.groups:
            return
        table, grid = group_table(report), self.estimates.grid
        labels = [group.label for group in report.groups] if table.columns[0].key == "group" else []
        if labels != self._labels or not self._document.analysis.style.groups:
            self._labels = []  # so that losing the selection is no edit
            grid.clearSelection()
        self._labels = labels
        self.unfitted.say(_name_troubled(report.groups))
        self.estimates.show_table(table)
        as_curves = labels and len(report.coding.predictors) == 1
        self.hint.say("Select rows to plot only those groups." if as_curves else "")
        self.tests.show_table(report.group_tests or ResultTable("", "", (), ()))

    def _plot_selected(self) -> None:
        rows = sorted(index.row() for index in self.estimates.grid.selectionModel().selectedRows())
        if self._labels:
            document = self._document
            style = document.analysis.style.changed(groups=[self._labels[row] for row in rows])
            document.edit("Choose groups to plot", document.project.with_choices(style=style))


def _name_troubled(groups: Sequence[GroupReport]) -> str:
    """Those with no fit, and those with a warning of their own, such as a flat well."""
    warnings = {g.label: set(g.report.summary.warnings) for g in groups if g.report}
    common = set.intersection(*warnings.values())
    failed = [group.label for group in groups if group.error]
    doubtful = [label for label, own in warnings.items() if own - common]
    said = [f"There is no fit for {quoted(failed)}."] * bool(failed)
    said += [f"Take care with {quoted(doubtful)}."] * bool(doubtful)
    return " ".join([*said, "See why below."]) if said else ""
