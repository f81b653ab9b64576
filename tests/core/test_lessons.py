"""Each claim that a lesson makes, against the fit that the reader would see."""

import re
from functools import cached_property

import numpy as np
import pytest
from tests.fits import report_of

from regress_core import InputError, Task
from regress_core.contract.schema import read_fields
from regress_core.contract.views import Line, Trail
from regress_core.fitting.dataset import prepare
from regress_core.fitting.fit import fit_dataset
from regress_core.host.registry import default_registry
from regress_core.prediction.predict import predict_values
from regress_core.project.validation import Validation
from regress_core.teaching.examples import ExampleSettings, examples
from regress_core.teaching.lessons import lessons
from regress_core.validation.sweep import sweep
from regress_core.validation.validate import validate

MOST_WORDS = 56
WIDE_UP_TO_RATE = 3
SINGLE_RATES = np.geomspace(0.01, 1000, 26).tolist()
STEPS = {
    f"{number}.{place}": step
    for number, lesson in enumerate(lessons(), 1)
    for place, step in enumerate(lesson.steps, 1)
}
CLAIMS = [
    pytest.param(step, claim, id=f"{key} {claim.says}")
    for key, step in STEPS.items()
    for claim in step.claims
]
every_step = pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)


class Figures:
    """What a step shows after some changes. The figure "a.b" is the method a, called with "b"."""

    def __init__(self, step, settings=None, params=None):
        self._step, example = step, examples()[step.example]
        table, self._test_table = example.generate(
            example.settings(step.settings | (settings or {}))
        )
        self._dataset = prepare(table, example.open().analysis.scope())
        self._validation = Validation(scheme="test-table") if self._test_table else Validation()
        self._method = default_registry().method(step.method)
        self._params = step.params | (params or {})

    def read(self, figure):
        name, *arguments = figure.split(".")
        return getattr(self, name)(*arguments)

    def training(self, metric):
        return getattr(report_of(self._fit).metrics, metric)

    def validation(self, metric):
        return getattr(self._validate().metrics, metric)

    def findings(self):
        return [each.kind for each in self._validate().checks.findings] or ["none"]

    def warnings(self):
        return " ".join(report_of(self._fit).warnings)

    def error(self):
        return str(self._refusal())

    def least_climb(self):
        loss = self._refusal().views[0].plots[1].layers[-1].y
        return min(loss[1:] / loss[:-1])

    def estimate(self, term):
        return next(c.estimate for c in self._fit.summary.coefficients if c.term == term)

    def statistic(self, key):
        return next(s.value for s in self._fit.summary.statistics if s.key == key)

    def largest_miss(self):
        return np.abs(self._dataset.observed - self._fit.fitted).max()

    def highest_fitted(self):
        return self._fit.fitted.max()

    def band(self, kind):
        lower, upper = getattr(self._fit.intervals_coded(self._dataset.data.x), kind)
        return np.mean(upper - lower)

    def prediction(self, typed):
        return self._predict(typed).predicted[0]

    def margin(self, typed):
        lower, upper = self._predict(typed).intervals.prediction
        return (upper[0] - lower[0]) / 2

    def caution(self, typed):
        return self._predict(typed).warning(0)

    def closed_form(self, term):
        slope, intercept = np.polyfit(self._dataset.data.x[:, 0], self._dataset.observed, 1)
        return {"intercept": intercept, "x": slope}[term]

    def gap_to_closed_form(self):
        return max(abs(self.estimate(t) - self.closed_form(t)) for t in ("intercept", "x"))

    def first_slope(self):
        return self._layers("Descent", Trail)[0].y[1]

    def first_loss_ratio(self):
        loss = self._layers("Convergence", Trail)[0].y
        return loss[1] / loss[0]

    def tallest_part(self):
        return max(np.abs(line.y).max() for line in self._layers("Basis functions", Line))

    def best(self, parameter):
        return sweep(self._fit, parameter, self._validation).best

    def training_rise(self, parameter):
        return np.diff(sweep(self._fit, parameter, self._validation).training.error).max()

    def weight(self, group):
        members = self._fit.model.members
        if group == "top_three":
            return sum(sorted(member.weight for member in members)[-3:])
        wide = sum(m.weight for m in members if m.mix[0][0].rate <= WIDE_UP_TO_RATE)
        return {"wide": wide, "narrow": 1 - wide}[group]

    def best_single_ratio(self):
        """The least validation error of any one width, over that of the ensemble."""
        singles = ({"rates": 1, "min_rate": rate, "max_rate": rate} for rate in SINGLE_RATES)
        least = min(Figures(self._step, params=each).validation("rmse") for each in singles)
        return least / self.validation("rmse")

    @cached_property
    def _fit(self):
        return fit_dataset(self._dataset, self._method, self._params)

    def _refusal(self):
        with pytest.raises(InputError) as caught:
            fit_dataset(self._dataset, self._method, self._params)
        return caught.value

    def _validate(self):
        return validate(self._fit, self._validation, test_table=self._test_table)

    def _predict(self, typed):
        return predict_values(self._fit, {self._dataset.roles.features[0]: typed})

    def _layers(self, title, kind):
        view = next(view for view in self._fit.build_views(Task()) if view.title == title)
        return [layer for plot in view.plots for layer in plot.layers if isinstance(layer, kind)]


@pytest.mark.parametrize(("step", "claim"), CLAIMS)
def test_a_claim_is_true(step, claim):
    assert claim.says in step.text
    assert [claim.between, claim.times, claim.contains].count(None) == 2
    found = Figures(step, claim.settings, claim.params).read(claim.figure)
    if claim.contains:
        assert claim.contains in found
        return
    if claim.times:
        found /= Figures(step).read(claim.figure)
    low, high = claim.between or claim.times
    assert low <= found <= high


def test_there_are_six_short_lessons():
    assert len(lessons()) == 6
    assert all(3 <= len(lesson.steps) <= 5 for lesson in lessons())
    for step in STEPS.values():
        assert step.claims and len(step.text.split()) <= MOST_WORDS, step.title


@every_step
def test_the_text_names_a_control_that_can_make_each_change(step):
    labels = re.findall(r"\*\*(.+?)\*\*", step.text)
    params = default_registry().method(step.method).params
    for claim in step.claims:
        for form, changes in ((ExampleSettings, claim.settings), (params, claim.params)):
            fields = {field.name: field for field in read_fields(form.model_json_schema())}
            for name, value in changes.items():
                field = fields[name]
                assert field.title in labels or "Use best" in labels
                assert not field.advanced
                if field.span:
                    assert field.span[0] <= value <= field.span[1]
                if field.choices:
                    assert dict(field.choices)[value] in labels
