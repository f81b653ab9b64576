from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import regress_core as rg
from regress_core.solvers.kernels import members, strategies
from regress_core.testing import check_method
from regress_plugins import kernel_ensemble
from regress_plugins.kernel_ensemble import Params

(METHOD,) = kernel_ensemble.regress_methods()
NOISE = 0.2
SMALL_JOINT = {"strategy": "joint", "rates": 4, "min_rate": 0.01, "max_rate": 10, "max_degree": 1}

both = pytest.mark.parametrize("params", [{}, SMALL_JOINT], ids=["stacked", "joint"])


def truth(x):
    return np.sin(2 * x[:, 0]) + x[:, -1]


def wave(n, width=2, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (n, width))
    return rg.Data(x, truth(x) + rng.normal(0, NOISE, n))


def fit(data, task=None, **params):
    return kernel_ensemble.fit(data, Params(**params), task or rg.Task(reported=True))


def excess_error(model, width=2):
    """The MSE against the true function, in units of the noise's variance."""
    x = wave(1000, width, seed=9).x
    return np.mean((model.predict(x) - truth(x)) ** 2) / NOISE**2


def coverage(model, new):
    lower, upper = model.predict_intervals(new.x, 0.9, None).prediction
    return np.mean((lower < new.y) & (new.y < upper))


@pytest.fixture
def small_limits(monkeypatch):
    """Bring on, at 300 rows, all that is done for thousands."""
    limits = {"TUNING_POINTS": 80, "REFINING_POINTS": 80, "EXACT_POINTS": 200, "LOW_RANK": 60}
    for name, value in {**limits, "JUDGED_LOW_RANK_POINTS": 500}.items():
        monkeypatch.setattr(members, name, value)
    monkeypatch.setattr(strategies, "REFIT_ALL_POINTS", 100)


@pytest.mark.parametrize("params", [{"widths": 2}, SMALL_JOINT], ids=["stacked", "joint"])
def test_it_keeps_the_contract(params):
    reporting = replace(METHOD, fit=lambda d, p, task: METHOD.fit(d, p, task.for_report()))
    check_method(reporting, params)


def test_a_pool_of_one_is_plain_kernel_ridge():
    data = wave(40)
    model = fit(
        data, strategy="joint", families=["rbf"], min_rate=0.5, max_rate=0.5, rates=1, alpha=0.3
    )
    gram, ones = rbf_kernel(data.x / data.x.std(axis=0), gamma=0.5), np.ones((40, 1))
    system = np.block([[gram + 0.3 * np.eye(40), ones], [ones.T, 0]])
    *alpha, intercept = np.linalg.solve(system, [*data.y, 0])
    assert model.predict(data.x) == pytest.approx(gram @ alpha + intercept)
    assert model.summarize(data).name == "Kernel ridge: RBF, μ = 0.5"


def test_the_default_sees_past_irrelevant_predictors_and_its_intervals_cover():
    model = fit(wave(200, width=6))
    assert excess_error(model, width=6) < 0.2
    assert coverage(model, wave(2000, width=6, seed=1)) == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("preset", METHOD.presets)
def test_presets_fit(preset):
    assert excess_error(fit(wave(60), **{**METHOD.presets[preset], "max_kernels": 5})) < 2


@pytest.mark.parametrize(("params", "limit"), [({}, 0.25), (SMALL_JOINT, 1)])
def test_many_rows_switch_to_the_low_rank_form_and_say_so(params, limit, small_limits):
    data = wave(600)
    model = fit(data, **params)
    assert len(model.centres) == 60
    assert "low-rank" in " ".join(model.summarize(data).notes)
    assert excess_error(model) < limit  # a straight line scores 12
    assert coverage(model, wave(2000, seed=1)) == pytest.approx(0.9, abs=0.04)


def test_the_joint_weights_are_optimal_for_all_rows_and_not_only_the_tuning_rows(
    small_limits, monkeypatch
):
    data, params = wave(150), {**SMALL_JOINT, "alpha": 0.5, "screen": False, "tolerance": 1e-7}
    continued = fit(data, **params)
    monkeypatch.setattr(members, "TUNING_POINTS", 150)
    at_once = fit(wave(150), **params)
    assert (len(continued.runs), len(at_once.runs)) == (2, 1)
    assert continued.predict(data.x) == pytest.approx(at_once.predict(data.x), abs=0.01)


@both
def test_units_offsets_and_row_order_do_not_matter(params):
    data, units = wave(60), np.array([1e160, 1e-6])
    changed = rg.Data((data.x[::-1] + 100) * units, data.y[::-1] * 1e9 + 5e9)
    predicted = (fit(changed, **params).predict((data.x + 100) * units) - 5e9) / 1e9
    assert predicted == pytest.approx(fit(data, **params).predict(data.x), abs=1e-5)


def test_a_row_has_the_same_prediction_to_the_bit_in_any_company():
    model, x = fit(wave(61, width=3)), wave(1500, width=3, seed=1).x
    together = model.predict(x)
    for rows in (slice(7, 8), slice(1, 1200, 3), slice(None, None, -1)):
        assert np.array_equal(model.predict(x[rows]), together[rows])


def test_a_new_weighting_or_cut_reuses_the_fits_and_equals_a_fresh_fit(monkeypatch):
    data, refitted = wave(60), []
    fit(data)
    original = members.fit_tuned
    monkeypatch.setattr(members, "fit_tuned", lambda *args: refitted.append(1) or original(*args))
    equal, best = fit(data, weighting="equal"), fit(data, weighting="best")
    assert not refitted
    assert len({member.weight for member in equal.members}) == len(best.members) == 1
    cut = fit(data, max_kernels=3)
    assert len(refitted) <= 2  # the average and the joint model of the three
    assert len(cut.screening.kept) == 3
    assert np.array_equal(cut.predict(data.x), fit(wave(60), max_kernels=3).predict(data.x))


def test_a_table_pasted_twice_is_no_more_confident_and_little_worse():
    once = wave(100)
    twice = once.take(np.tile(np.arange(100), 2))
    single, double = fit(once), fit(twice)
    assert 1 + excess_error(double) < 1.08 * (1 + excess_error(single))
    widths = [
        np.diff(model.predict_intervals(wave(200, seed=5).x, 0.9, None).prediction, axis=0).mean()
        for model in (single, double)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)
    assert "100 rows" in " ".join(double.summarize(twice).notes)


def test_the_curve_does_not_sag_between_replicated_levels():
    x, grid = np.repeat(np.linspace(0, 10, 6), 5), np.linspace(0, 10, 101)
    y = np.sin(x / 2) + np.random.default_rng(0).normal(0, 0.005, 30)
    model = fit(rg.Data(x[:, None], y))
    assert model.predict(grid[:, None]) == pytest.approx(np.sin(grid / 2), abs=0.02)
    lower, upper = model.predict_intervals(x[:, None], 0.9, None).prediction
    assert np.max(upper - lower) / 2 < 0.02


def test_a_few_levels_with_a_binary_target_give_each_level_its_mean():
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=20_000)
    chances = np.array([0.1, 0.8, 0.3, 0.6])
    model = fit(rg.Data(level[:, None], rng.random(20_000) < chances[level]))
    assert model.predict(np.arange(4.0)[:, None]) == pytest.approx(chances, abs=0.02)


@both
def test_rows_of_little_weight_are_ignored_and_have_wide_intervals(params):
    data = wave(120)
    poor = np.arange(120) % 3 == 0
    y = data.y + poor * np.random.default_rng(1).normal(0, 100 * NOISE, 120)
    model = fit(rg.Data(data.x, y, np.where(poor, 1e-4, 1)), **params)
    assert 1 + excess_error(model) < 1.1 * (1 + excess_error(fit(data.take(~poor), **params)))
    lower, upper = model.predict_intervals(data.x[:2], 0.95, np.array([1, 1e-4])).prediction
    reach = 1.96 * NOISE * np.sqrt(1 + excess_error(model))
    assert (upper - lower) / 2 == pytest.approx([reach, 1.96 * 100 * NOISE], rel=0.3)
    assert model.reach.typical_weight * model.reach.mean_weight == pytest.approx(1e-4 ** (1 / 3))


def test_categories_work_whatever_their_levels_are_called():
    data, soil = wave(90, width=1), np.arange(90) % 3
    shift = np.array([0, 3, -2])[soil]
    predictions = []
    for names in (["clay", "loam", "sand"], ["silt", "chalk", "peat"]):
        frame = pd.DataFrame(
            {"x": data.x[:, 0], "soil": np.array(names)[soil], "y": data.y + shift}
        )
        predictions.append(rg.fit(frame, target="y", method="kernel-ensemble").predict(frame))
    assert predictions[0] == pytest.approx(predictions[1], abs=1e-4)
    assert np.std(predictions[0] - truth(data.x) - shift) < NOISE / 1.5


@both
def test_a_far_outlier_is_not_raised_to_a_power(params):
    x = wave(60).x
    model = fit(rg.Data(x, x[:, 0] ** 2 * x[:, 1]), **{**params, "max_degree": 3})
    assert np.abs(model.predict(np.array([[100.0, 100.0]]))) < 50


@both
@pytest.mark.parametrize("rows", [2, 3, 10])
def test_a_few_rows_give_a_fit_with_intervals_and_views(params, rows):
    data = wave(rows)
    model = fit(data, **params)
    lower, upper = model.predict_intervals(data.x, 0.95, None).prediction
    assert np.all((lower < data.y) & (data.y < upper) & np.isfinite(upper - lower))
    assert model.build_views(data, rg.Task())


@both
def test_a_constant_target_is_its_own_fit(params):
    data = rg.Data(wave(30).x, np.full(30, 0.1))
    model = fit(data, **params)
    assert np.all(model.predict(data.x + 1) == 0.1)
    assert "“y” is the same in every row" in model.summarize(data).warnings[0]


def test_a_constant_column_is_dropped_by_name():
    data = wave(40)
    padded = rg.Data(np.column_stack([data.x, np.full(40, 0.1)]), data.y, names=["a", "b", "flat"])
    model = fit(padded)
    assert np.array_equal(model.predict(padded.x), fit(data).predict(data.x))
    assert "“flat”" in model.summarize(padded).warnings[0]


def test_a_solver_that_stops_short_says_so():
    data = wave(30)
    model = fit(data, **SMALL_JOINT, solver="lagrangian", max_iterations=5)
    assert "did not converge in 5 iterations" in model.summarize(data).warnings[0]


@pytest.mark.parametrize(
    ("data", "params", "message"),
    [
        (rg.Data(np.ones((5, 1)), range(5), names=["flat"]), {}, "same “flat”"),
        (wave(20), {"families": []}, "at least one of the kernel families"),
        (rg.Data(np.broadcast_to(1.0, (10**6, 26)), np.zeros(10**6)), {}, "25,000,000 cells"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(data, params, message):
    with pytest.raises(rg.InputError, match=message):
        fit(data, **params)


@both
def test_progress_rises_and_a_stopped_fit_spoils_nothing(params, small_limits):
    reported = []
    whole = fit(wave(250), rg.Task(reported.append, reported=True), **params)
    assert reported[0] == 0 and 0.9 < reported[-1] <= 1
    assert np.diff(reported).min() > -1e-9

    def stop(fraction):
        if fraction > 0.6:
            raise rg.Cancelled

    data = wave(250)
    with pytest.raises(rg.Cancelled):
        fit(data, rg.Task(stop), **params)
    assert np.array_equal(fit(data, **params).predict(data.x), whole.predict(data.x))


@both
def test_with_one_predictor_the_member_curves_average_to_the_fit(params):
    data = wave(50, width=1)
    model = fit(data, **params)
    views = {view.title: view for view in model.build_views(data, rg.Task())}
    assert list(views) == ["Kernels", "Weights", "Convergence", "Members"]
    _, *curves, ensemble = views["Members"].plots[0].layers
    assert len(curves) == len(model.members) > 1
    assert ensemble.y == pytest.approx(model.predict(ensemble.x[:, None]))
    assert views["Weights"].plots[0].layers[0].values.sum() == pytest.approx(1)


def test_the_relevance_view_gives_each_predictor_its_share_of_the_variance():
    data = wave(150, width=3)
    plot = fit(data).build_views(data, rg.Task())[-1].plots[0]
    assert plot.y.ticks == ["x2", "x1", "x3"]
    variances = np.array([0, np.var(np.sin(2 * data.x[:, 0])), np.var(data.x[:, 2])])
    assert plot.layers[0].values == pytest.approx(variances / variances.sum(), abs=0.06)
