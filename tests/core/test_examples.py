"""Each example shows what it is there to show."""

import numpy as np
import pytest
from tests.fits import report_of

import regress_core as rg
from regress_core import InputError, cli
from regress_core.fitting.dataset import prepare
from regress_core.fitting.fit import fit_dataset
from regress_core.host.registry import default_registry
from regress_core.prediction.predict import predict_values
from regress_core.project.validation import Validation
from regress_core.teaching.examples import examples
from regress_core.validation.validate import validate

every_example = pytest.mark.parametrize("name", examples())


def generate(name, **settings):
    return examples()[name].generate(examples()[name].settings(settings))


def target(name, **settings):
    return generate(name, **settings)[0].columns[-1].values


def fit(name, method=None, params=None, **settings):
    table, _ = generate(name, **settings)
    analysis = examples()[name].open().analysis
    chosen = default_registry().method(method or analysis.method)
    return fit_dataset(prepare(table, analysis.scope()), chosen, params or analysis.params)


def preset(method):
    return dict(default_registry().method(method).presets["Textbook"])


def estimates(fitted):
    return [coefficient.estimate for coefficient in fitted.summary.coefficients]


def on_wave(method="basis", size=20, **params):
    return validate(fit("wave", method, params, size=size), Validation())


def test_the_command_writes_an_example_that_fits_alike_and_replaces_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.run(["example", "wages"]) == 0
    assert list(rg.fit("wages.csv").coefficients.values()) == estimates(fit("wages"))
    (tmp_path / "wages.csv").write_text("mine")
    assert cli.run(["example", "wages"]) == cli.run(["example", "tremor"]) == 2
    assert [path.read_text() for path in tmp_path.glob("*.csv")] == ["mine"]


@every_example
def test_an_example_is_labelled_synthetic_and_warns_only_of_its_gaps(name):
    assert "synthetic" in generate(name)[0].name
    gaps = ("Left out 19 rows with no value in “garden”.",) if name == "houses" else ()
    assert report_of(fit(name)).warnings == gaps


@every_example
@pytest.mark.parametrize("size", [4, 49, 10_000])
def test_size_is_the_number_of_rows(name, size):
    assert len(target(name, size=size)) == size


@every_example
def test_the_scatter_is_in_proportion_to_the_noise(name):
    clean, some, more = (target(name, noise=noise) for noise in (0, 1, 3))
    if name == "wages":  # its scatter multiplies
        clean, some, more = (np.log(target(name, noise=noise)) / 0.2 for noise in (0, 0.2, 0.6))
    assert np.std(some - clean) > 0.2
    assert more - clean == pytest.approx(3 * (some - clean), abs=0.03)  # takings are rounded


@every_example
def test_the_seed_decides_the_scatter(name):
    assert np.array_equal(target(name, seed=3), target(name, seed=3))
    assert not np.array_equal(target(name, seed=3), target(name, seed=4))


@pytest.mark.parametrize("settings", [{"size": 3}, {"size": 10**7}, {"noise": -1}, {"seed": -1}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        generate("line", **settings)


def test_on_the_line_descent_reaches_the_closed_form_but_the_textbook_stops_short():
    x, y = np.arange(20), target("line")
    assert np.all((x <= y) & (y < x + 2))
    closed_form = np.polyfit(x, y, 1)[::-1]
    assert estimates(fit("line")) == pytest.approx(closed_form)
    textbook = fit("line", params=preset("gradient-descent"))
    assert estimates(textbook)[0] < 0.7 * closed_form[0]
    assert "did not converge" in report_of(textbook).warnings[0]


def test_the_box_office_prediction_covers_the_truth():
    found = predict_values(fit("box-office"), {"searches": "500"})
    lower, upper = found.intervals.confidence
    assert lower[0] < 12 + 0.085 * 500 < upper[0] < lower[0] + 5


def test_the_wave_underfits_and_then_overfits():
    found = {degree: on_wave(degree=degree) for degree in (1, 3, 5, 10, 12)}
    kinds = [each.verdict.kind for each in found.values()]
    assert kinds == ["underfit", "underfit", "fair", "overfit", "overfit"]  # 5 leans on one row
    assert min(found, key=lambda degree: found[degree].metrics.rmse) == 5


def test_more_rows_or_a_penalty_cure_the_wave():
    overfitted = on_wave(degree=12).metrics.rmse
    for cured in (on_wave(degree=12, size=2000), on_wave("ridge", degree=12)):
        assert cured.verdict.kind in ("good", "fair")
        assert cured.metrics.rmse < overfitted / 10


def test_a_textbook_penalty_of_a_tenth_underfits_the_wave():
    assert on_wave("ridge", degree=12, alpha=0.1, **preset("ridge")).verdict.kind == "underfit"


def test_the_surface_is_recovered_and_tested_on_a_new_grid():
    table, grid = generate("surface")
    for each, side in ((table, 40), (grid, 20)):
        assert each.n_rows == side**2
        assert [len(np.unique(each.column(name).values)) for name in "xy"] == [side, side]
    surface = fit("surface")
    # The noise, 0.5 U, has mean 0.25 and standard deviation 0.5 / √12.
    assert estimates(surface) == pytest.approx([1.25, 0.5, 0.6, -0.3, 0.4, -0.5], abs=0.02)
    tested = validate(surface, Validation(scheme="test-table"), test_table=grid)
    assert tested.metrics.rmse == pytest.approx(0.5 / 12**0.5, rel=0.05)
    assert tested.view.plots[0].title == "Row after row"
