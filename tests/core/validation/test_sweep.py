from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
import pytest

import regress_core as rg
from regress_core.host.registry import default_registry
from regress_core.project.validation import Validation
from regress_core.validation.folds import split
from regress_core.validation.learning import learning_curve
from regress_core.validation.sweep import sweep
from regress_core.validation.sweep_values import sweepable
from regress_core.validation.validate import validate

K_FOLD = Validation(scheme="k-fold", folds=5)


class Assorted(rg.Params):
    shape: Literal["flat", "bump"] = "flat"
    tolerance: float = rg.param(0.5, gt=0, lt=1, advanced=True)
    degree: int = rg.param(2, ge=1, le=100, slider=(1, 6))
    penalty: float | None = rg.param(None, ge=0, slider=(1e-4, 1e6), log=True)
    width: float = rg.param(1, ge=0.1, le=2, when={"shape": ["bump"]})
    shift: float = 5
    centred: bool = True


def test_grids_come_from_the_schema():
    schema = Assorted.model_json_schema()
    grids = {grid.name: grid for grid in sweepable(schema, {})}
    assert list(grids) == ["penalty", "degree", "shift", "tolerance"]
    assert grids["degree"].values == (1, 2, 3, 4, 5, 6)
    assert grids["penalty"].log and grids["penalty"].values[:3] == (1e-4, 0.000316, 1e-3)
    with_bumps = sweepable(schema, {"shape": "bump"})
    assert "width" in [grid.name for grid in with_bumps]
    for grid in with_bumps:
        for value in grid.values:
            Assorted.model_validate({grid.name: value})


def test_a_method_is_first_tuned_by_its_own_parameter():
    firsts = {"basis": "degree", "multivariate": "degree", "robust": "tuning"}
    firsts |= {"gradient-descent": "step"}
    firsts |= dict.fromkeys(["ridge", "lasso", "kernel-ensemble"], "alpha")
    for method, name in firsts.items():
        schema = default_registry().method(method).params.model_json_schema()
        assert sweepable(schema, {})[0].name == name


def test_on_level_ground_the_strongest_penalty_is_best(fit_columns):
    x = np.linspace(0, 1, 40)
    y = 3 * x + 0.01 * np.cos(np.pi * np.arange(40))
    fit = fit_columns({"x": x, "y": y}, "ridge", {"degree": 1, "alpha": 1e-10})
    found = sweep(fit, "alpha", Validation(), values=[1e-10, 1e-8, 1e-6, 1e-4, 10])
    assert found.best == 1e-4
    assert found.validation.error[3] < 1.001 * found.validation.error.min()


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("seed", range(6))
def test_a_penalty_that_leaves_only_the_mean_never_displaces_a_useful_one(
    fit_columns, method, seed
):
    x, noise = np.random.default_rng(seed).normal(size=(2, 30))
    fit = fit_columns({"x": x, "y": x + noise}, method, {"degree": 1})
    found = sweep(fit, "alpha", Validation())
    errors = dict(zip(found.grid.values, found.validation.error, strict=True))
    of_the_mean = found.validation.error[-1]
    assert min(errors.values()) < 0.95 * of_the_mean
    assert errors[found.best] < 1.01 * min(errors.values()) and found.verdict.kind != "weak"


def test_the_best_degree_for_the_wave(fit_columns, wave):
    found = sweep(fit_columns(wave(20), "basis", {"degree": 12}), "degree", Validation())
    kinds = dict(zip(found.grid.values, found.kinds, strict=True))
    assert found.best in (5, 6, 7)
    assert (kinds[1], kinds[3], kinds[12]) == ("underfit", "underfit", "overfit")
    assert found.verdict.kind == "overfit"
    assert "underfits" in found.verdict.text and "overfits" in found.verdict.text
    assert (np.diff(found.training.error) <= 0).all()
    assert found.nearest(4.4) == 4


def test_each_point_is_that_values_validation(fit_columns, noisy, neighbours):
    found = sweep(fit_columns(noisy(), neighbours), "k", K_FOLD, values=[7, 1, 3])
    for index, k in enumerate([1, 3, 7]):
        scores = validate(fit_columns(noisy(), neighbours, {"k": k}), K_FOLD).scores
        assert found.validation.error[index] == pytest.approx(scores.metrics.rmse)
        assert found.validation.sd[index] == pytest.approx(scores.sd.rmse)
    assert found.training.error[0] == 0


def test_an_automatic_value_is_swept_beside_its_grid(fit_columns, wave):
    fit = fit_columns(wave(30), "ridge", {"degree": 8})
    with ThreadPoolExecutor(2) as pool:
        found = sweep(fit, "alpha", K_FOLD, executor=pool)
    assert fit.summary.chosen["alpha"] in found.grid.values
    assert (found.plot.x.scale, found.kinds[-1]) == ("log", "underfit")


def test_values_that_fail_are_skipped(fit_columns, noisy, neighbours):
    fit = fit_columns(noisy(25), neighbours)
    found = sweep(fit, "k", K_FOLD)
    assert (found.grid.values[-1], list(found.failures)) == (20, [21, 22, 23, 24, 25])
    assert "21 neighbours need" in found.notes[-1]
    with pytest.raises(rg.InputError, match="No value of “Neighbours”"):
        sweep(fit, "k", K_FOLD, values=[24, 25])
    with pytest.raises(rg.InputError, match="It has “k”"):
        sweep(fit, "depth", K_FOLD)


def test_values_share_each_folds_cache(fit_columns, noisy, neighbours):
    sizes = []

    def factorize(data):
        sizes.append(len(data.y))

    def fit(data, params, task):
        data.cached(factorize)
        return neighbours.fit(data, params, task)

    sweep(fit_columns(noisy(), replace(neighbours, fit=fit)), "k", K_FOLD)
    assert sizes == [40, *[32] * 5]


def test_a_learning_curve_ends_at_the_validation_error(fit_columns, noisy):
    fit = fit_columns(noisy(500))
    found = learning_curve(fit, K_FOLD)
    assert found.sizes[-1] == 400
    assert found.validation.error[-1] == pytest.approx(validate(fit, K_FOLD).metrics.rmse)
    assert found.training.error[0] < found.validation.error[0]
    assert "levelled off" in found.verdict.text


def test_a_learning_curve_skips_sizes_too_small_and_asks_for_rows(fit_columns, wave):
    found = learning_curve(fit_columns(wave(30), "basis", {"degree": 12}), K_FOLD)
    assert found.sizes[0] >= 13 and "Skipped sizes" in found.notes[-1]
    assert "More rows should help" in found.verdict.text


def test_a_wild_degree_that_dips_lowest_by_luck_is_not_the_best(fit_columns, cases):
    frame = pd.read_csv(cases / "calibration.csv").set_axis(["x", "y"], axis=1)
    found = sweep(fit_columns(frame, "basis"), "degree", Validation())
    assert found.grid.values[np.argmin(found.validation.error)] > 6
    assert found.best == 3


@pytest.mark.parametrize(
    ("method", "name", "values"),
    [
        ("lasso", "l1_ratio", [0.2, 1]),
        ("lasso", "alpha", [0.01, 0.3]),
        ("robust", "tuning", [2, 6]),
        ("curve", "max_evaluations", [5, 500]),
        ("gradient-descent", "step", [1e-6, 1e-3]),
    ],
)
def test_a_value_scores_as_a_reported_fit_to_each_fold_does(method, name, values):
    rng = np.random.default_rng(0)
    x = np.repeat(np.linspace(0, 4, 15), 2)
    frame = pd.DataFrame({"x": x, "y": 5 * np.exp(-x) + 0.2 * rng.standard_t(3, 30)})
    fit, validation = rg.fit(frame, method=method).fit, Validation(scheme="k-fold", folds=2)
    found = sweep(fit, name, validation, values=values)
    fold_of_row = split([fit.dataset], validation).fold_of_row
    for value, error in zip(values, found.validation.error, strict=True):
        misses = []
        for held in (fold_of_row == 0, fold_of_row == 1):
            direct = rg.fit(frame[~held], method=method, params={name: value})
            misses += list(frame.y[held] - direct.predict(frame[held]))
        assert error == pytest.approx(np.sqrt(np.mean(np.square(misses))), rel=1e-9)


def test_the_curves_are_shown_point_by_point_and_then_fold_by_fold(fit_columns, noisy, neighbours):
    shown = []
    fit = fit_columns(noisy(), neighbours)
    found = sweep(fit, "k", K_FOLD, values=[1, 3, 7, 39], show=lambda make: shown.append(make()))
    drawn = [(each.done, each.plot.layers[-1].x.tolist()) for each in shown]
    assert drawn[:3] == [(0, [1]), (0, [1, 3]), (0, [1, 3, 7])]
    assert drawn[3:7] == [(done, [1, 3, 7]) for done in (1, 2, 3, 4)]
    held_out = found.plot.layers[-2].y
    assert held_out == pytest.approx(found.validation.error)
    assert shown[3].plot.layers[-1].y != pytest.approx(held_out)
    assert str(shown[4]) == "2 of 5 folds so far…"
