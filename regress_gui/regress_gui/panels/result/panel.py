"""The answer first, then what may be wrong with it, then its errors and statistics."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu

from regress_core.base.formatting import count
from regress_core.contract.tables import ResultTable
from regress_core.export.equations import EQUATION_STYLES, Equation, write_equation
from regress_core.export.tables import (
    estimate_table,
    metric_table,
    statistic_table,
)
from regress_core.fitting.report import Report
from regress_core.project.findings import AutomaticChoice, Checks
from regress_core.validation.validate import Validated
from regress_gui.panels.result.derived_list import DerivedList
from regress_gui.panels.result.equation_box import EquationBox
from regress_gui.panels.result.findings_list import FindingsList
from regress_gui.panels.result.group_results import GroupResults
from regress_gui.panels.result.remarks import Remarks
from regress_gui.panels.result.validation_form import ValidationForm
from regress_gui.session.answer import Answer
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.dimmer import fading
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, Notices, notice, shortened, tooltip
from regress_gui.widgets.layouts import Fold, Scrolling, boxed, column, row
from regress_gui.widgets.result_card import ResultCard
from regress_gui.widgets.result_table import ResultGrid

DRAGGING_MS, EARLY_MS = 150, 50
LONGEST_NAME = 100


class ResultPanel(Scrolling):
    """The panel of the current fit's figures. `tables` holds the report's further ones, by id."""

    copy_wanted = Signal(str)

    def __init__(
        self, live: LiveFit, validation: Answer[Validated | None], checks: Answer[Checks]
    ) -> None:
        super().__init__()
        self._live, self._validation = live, validation
        self._report: Report | None = None

        self.name = Label(role="heading", wrap=True)
        self.copy = link("Copy ▾", "Copy the equation at full precision.")
        menu = QMenu(self.copy)
        for style, title in EQUATION_STYLES.items():
            menu.addAction(title, partial(self.copy_wanted.emit, style))
        self.copy.setMenu(menu)
        self.equation = EquationBox()
        self._equation_notes: tuple[str, ...] = ()
        self.metrics = ResultGrid("Training and validation errors", max_rows=12)
        self.folds_so_far = notice("muted")
        self.not_validated = notice("warning")
        self.validation_choices = Remarks(live.document)
        self.findings = FindingsList(live.document, checks)
        self.warnings = Notices()
        self.coefficients = ResultCard(first_page="Intervals")
        self.choices = Remarks(live.document)
        self.groups = GroupResults(live.document)
        self.derived = DerivedList(live.document)
        self.statistics = ResultCard(folded=True)
        self.tables: dict[str, ResultCard] = {}
        self._folded = column(self.statistics)
        self.notes = Notices()
        self.notes_fold = Fold("", column(self.notes))
        self.validation_form = ValidationForm(live.document)

        heading = row(self.name, self.derived.add, self.copy)
        heading.setStretch(0, 1)
        self._body = boxed(
            column(
                heading,
                self.groups,
                self.equation,
                self.coefficients,
                self.derived,
                self.findings,
                self.warnings,
                self.choices,
                self.metrics,
                self.folds_so_far,
                self.not_validated,
                self.validation_choices,
                self._folded,
                self.notes_fold,
            )
        )
        self.placeholder = Label(role="muted", wrap=True)
        self.fill(self.placeholder, self._body, self.validation_form)
        self.derived.begun.connect(lambda: self.reveal(self.derived.box))
        self.dimmer = fading(self._body)
        live.document.opened.connect(self.coefficients.grid.clearSelection)
        live.document.opened.connect(lambda: self.warnings.say([]))  # or a preview would keep them
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._show)
        live.changed.connect(self._follow)
        validation.changed.connect(self._follow)
        validation.advanced.connect(self._show_folds)

    def _follow(self) -> None:
        """Laying the figures out takes as long as the fit, so the plot goes first.

        While a slider moves, it is best done a little early, as a step leaves for the worker.
        """
        live, pause = self._live, self._pause
        self._mark_stale(not (live.has_final_report and live.report is self._report))
        self.dimmer.follow(live.report, live.is_current)
        due = pause.isActive() and pause.remainingTime() < EARLY_MS and not live.is_current
        if due or live.report is None:
            self._show()
        elif not live.document.is_dragging or live.has_final_report:
            pause.start(0)
        elif not pause.isActive():
            pause.start(DRAGGING_MS)

    def _show(self) -> None:
        self._pause.stop()
        live = self._live
        report = live.report
        self._body.setVisible(report is not None)
        waiting = (
            "There is no fit. The message above the plot says why." if live.failure else "Fitting…"
        )
        self.placeholder.say("" if report else waiting)
        self.dimmer.follow(report, live.is_current)
        if report is None:
            return
        if report is not self._report:
            self._report = report
            self._show_report(report)
        self._show_validation(report)
        self._mark_stale(not live.has_final_report)

    def _mark_stale(self, stale: bool) -> None:
        cards = (self.coefficients, self.derived.card, self.statistics, *self.tables.values())
        cards += (self.groups.estimates, self.groups.tests)
        for grid in (self.metrics, *(card.grid for card in cards)):
            grid.is_stale = stale

    def _show_report(self, report: Report) -> None:
        preview = self._live.fitted and self._live.fitted.stage == "preview"
        sample = f" · preview on {report.counts.used:,} rows" if preview else ""
        self.name.setText(shortened(self, report.name, LONGEST_NAME) + sample)
        self.name.setToolTip(tooltip(report.name))
        has_equation = report.has_equation
        equation = write_equation(report) if has_equation else Equation("")
        self.equation.show_equation(equation)
        self._equation_notes = equation.notes
        self.copy.setVisible(has_equation)
        if report.groups:  # whose estimates have a card of their own
            self.coefficients.hide()
        else:
            self.coefficients.show_table(estimate_table(report))
        self.groups.show_report(report)
        self.choices.show_choices([c for c in report.choices if not _is_plain(c, report)])
        self.derived.show_report(report)
        self.statistics.show_table(statistic_table(report))
        self._show_tables([table for table in report.tables if table is not report.group_tests])
        if not preview:  # a sample knows nothing of the rows that were left out
            self.warnings.say([(text, "warning") for text in report.warnings])

    def _show_tables(self, tables: Sequence[ResultTable]) -> None:
        """A table keeps its card, folded or not, for as long as its id stays."""
        for gone in self.tables.keys() - {table.id for table in tables}:
            card = self.tables.pop(gone)
            self._folded.removeWidget(card)
            card.hide()
            card.deleteLater()
        for place, table in enumerate(tables, 1):
            if table.id not in self.tables:
                self.tables[table.id] = ResultCard(folded=True)
                self._folded.insertWidget(place, self.tables[table.id])
            self.tables[table.id].show_table(table)

    def _show_folds(self) -> None:
        resting = not self._live.document.is_dragging  # or the line would come and go at each step
        self.folds_so_far.say(str(self._validation.interim or "") if resting else "")

    def _show_validation(self, report: Report) -> None:
        answer, project = self._validation, self._live.document.project
        expected = project.analysis.validation.scheme != "none"
        validated = answer.value if expected and answer.is_current else None
        pending = not (answer.is_current or answer.failure)
        self.metrics.show_table(metric_table(report, validated, expected=expected, pending=pending))
        self._show_folds()
        self.not_validated.say(f"Not validated: {answer.failure.message}" if answer.failure else "")
        self.validation_choices.show_choices(validated.choices if validated else ())
        notes = (*project.source.notes, *report.notes, *(validated.notes if validated else ()))
        notes += tuple(each.text for each in report.choices if _is_plain(each, report))
        shown = [note for note in dict.fromkeys(notes) if note not in self._equation_notes]
        self.notes.say([(note, "muted") for note in shown])
        self.notes_fold.set_title(count(len(shown), "note"))
        self.notes_fold.setVisible(bool(shown))


def _is_plain(choice: AutomaticChoice, report: Report) -> bool:
    """Classical errors are what a reader assumes, so their reason is folded among the notes."""
    return choice.id == "errors" and report.summary.errors == "classical"
