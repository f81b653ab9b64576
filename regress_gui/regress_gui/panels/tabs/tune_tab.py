"""Training and validation error against a parameter, or against the number of rows."""

from regress_core.base.formatting import format_number
from regress_core.contract.views import View
from regress_core.figures.figure import Figure
from regress_core.validation.curves import CurvesSoFar
from regress_core.validation.learning import LearningCurve
from regress_core.validation.sweep import Sweep
from regress_core.validation.sweep_values import sweepable
from regress_core.worker.questions import tuning_of
from regress_gui.panels.tabs.plot_tab import PlotTab, control_row
from regress_gui.plots import ViewWidget
from regress_gui.session.answer import Answer, Question
from regress_gui.session.live_fit import LiveFit
from regress_gui.session.worker import Urgency
from regress_gui.widgets.inputs import Choice, link
from regress_gui.widgets.labels import ElidedLabel, Label
from regress_gui.widgets.layouts import STRETCH

LEARNING_CURVE = ""


class TuneTab(PlotTab):
    """The tab of a sweep or a learning curve, where a click adopts a value."""

    def __init__(self, live: LiveFit) -> None:
        self.plots = ViewWidget()
        super().__init__(live.document, self.plots)
        self._live = live
        self._offered_for: object = None
        self._drawn: object = None
        self.vary = Choice("Vary", "The parameter to try a range of values for.", characters=26)
        self._hint = ElidedLabel("Click the plot to use a value.", "muted")
        self.use_best = link("Use best", "Adopt the value with the lowest validation error.")
        controls = control_row(Label("Vary"), self.vary, self._hint, STRETCH, self.use_best)
        self._arrange(controls, self.plots)

        self.answer: Answer[Sweep | LearningCurve] = Answer(
            live, "Tuning", tuning_of, self._pose, urgency=Urgency.CHECKING
        )
        self._watch(self.answer)
        self.vary.chosen.connect(self.answer.refresh)
        self.answer.changed.connect(self._show)
        self.answer.advanced.connect(self._show)
        live.changed.connect(self._show)
        self.use_best.clicked.connect(lambda: self._adopt(None))
        self.plots.x_clicked.connect(self._adopt)

    def figure(self) -> Figure | None:
        return self._figure_of(self.plots) if self.answer.is_current else None

    @property
    def _sweep(self) -> Sweep | None:
        found = self.answer.value
        return found if isinstance(found, Sweep) and self.answer.is_current else None

    def _pose(self) -> Question | None:
        analysis, method = self._document.analysis, self._document.method
        if method is None or not self.isVisible():
            return None
        options = [(grid.name, grid.title) for grid in sweepable(method.schema, analysis.params)]
        self.vary.offer([*options, (LEARNING_CURVE, "Number of rows (learning curve)")])
        if self._offered_for is not method:
            self._offered_for = method
            self.vary.setCurrentIndex(0)
        name = self.vary.value
        # A sweep holds for every value of the parameter that it varies.
        others = {key: value for key, value in analysis.params.items() if key != name}
        key = (analysis.setup._replace(params=others), name, analysis.validation)
        return Question((name,), key)

    def _show(self) -> None:
        so_far: CurvesSoFar | None = self.answer.interim
        arriving = so_far is not None and so_far.plot is not None
        found, sweep = so_far if arriving else self.answer.value, self._sweep
        self._table = self.answer.table
        self.dimmer.follow(found, arriving or self.answer.is_current)
        self._say_if_empty(found is None or self._live.failure is not None, self.answer.is_hopeless)
        current = self._current_value(found) if isinstance(found, Sweep) else None
        self._hint.setVisible(sweep is not None)
        self.use_best.setVisible(sweep is not None and sweep.verdict.kind != "weak")
        if sweep:
            self.use_best.setText(f"Use best ({format_number(sweep.best)})")
            self.use_best.setEnabled(current != sweep.best)
        if (found, current) != self._drawn:
            self._drawn = found, current
            self.plots.show_view(_view_of(found, current) if found else None)

    def _current_value(self, sweep: Sweep) -> float | None:
        report = self._live.report
        if report is None:
            return None
        value = report.analysis.params.get(sweep.grid.name)
        return report.summary.chosen.get(sweep.grid.name) if value is None else value

    def _adopt(self, position: float | None) -> None:
        if sweep := self._sweep:
            value = sweep.best if position is None else sweep.nearest(position)
            project = self._document.project
            changed = project.with_choices(
                params={**project.analysis.params, sweep.grid.name: value}
            )
            self._document.edit(f"Change {sweep.grid.title}", changed)


def _view_of(found: Sweep | LearningCurve | CurvesSoFar, current: float | None) -> View:
    if isinstance(found, CurvesSoFar):
        return View("Tune", [found.plot] if found.plot else [], str(found))
    plot = found.plot_at(current) if isinstance(found, Sweep) else found.plot
    return View("Tune", [plot], " ".join([found.verdict.text, *found.notes]))
