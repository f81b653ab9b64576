import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regress_core as rg
from regress_core import Cancelled, Data, Task
from regress_core.contract.stored import store_model
from regress_core.host.registry import default_registry
from regress_core.solvers import jobs
from regress_core.solvers.linear import Basis, factor, factor_of, learn_design

SETUPS = [
    ("basis", {"degree": 9}),
    ("basis", {"basis": "gaussian"}),
    ("basis", {"basis": "sigmoid"}),
    ("multivariate", {"degree": 2, "interactions": True}),
    ("multivariate", {"basis": "spline", "interactions": True}),
    ("ridge", {"degree": 6}),
    ("ridge", {"degree": 6, "alpha": 3.0}),
    ("ridge", {"basis": "gaussian", "alpha": 0.1, "penalize_intercept": True}),
]
setups, seeds = st.sampled_from(SETUPS), st.integers(0, 1_000)


def sample(seed, n_rows=80):
    """x is on a binary grid, so that an offset changes it without rounding."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 2**20, (n_rows, 2)) / 2**20
    y = np.sin(5 * x[:, 0]) + x[:, 0] * x[:, 1] + 0.1 * rng.normal(size=n_rows)
    return Data(x, y, rng.uniform(0.5, 2, n_rows))


def model_of(setup, data, task=None):
    method = default_registry().method(setup[0])
    return method.fit(data, method.params(**setup[1]), task or Task())


def answers(setup, data, task=None):
    model = model_of(setup, data, task)
    bounds = model.predict_intervals(data.x[:500], 0.95, None).prediction
    return np.array([model.predict(data.x[:500]), *(bounds or ())])


@given(setups, seeds, st.integers(-(2**31), 2**31), st.floats(1e-12, 1e12))
def test_offset_and_units_make_no_difference(setup, seed, offset, unit):
    data = sample(seed)
    moved = Data(data.x * [1, unit] + [offset, 0], data.y, data.weights)
    np.testing.assert_allclose(answers(setup, moved), answers(setup, data), rtol=0, atol=1e-9)


@given(setups, seeds)
def test_row_order_makes_no_difference(setup, seed):
    data, order = sample(seed), np.random.default_rng(seed).permutation(80)
    shuffled = answers(setup, data.take(order))
    np.testing.assert_allclose(shuffled, answers(setup, data)[:, order], rtol=0, atol=1e-10)


@pytest.mark.parametrize("setup", SETUPS)
def test_a_row_alone_is_predicted_to_the_same_last_bit(setup):
    data = sample(0)
    model = model_of(setup, data)
    assert [model.predict(row[None])[0] for row in data.x] == model.predict(data.x).tolist()


@given(seeds, st.integers(1, 9), st.sampled_from([1, 1e-6]))
def test_gram_and_householder_give_one_factor(seed, degree, noise):
    data = sample(seed, 300)
    data = Data(data.x, data.x.sum(axis=1) + noise * data.y, data.weights)
    design = learn_design(data, Basis(degree=degree), Task())
    gram, householder = (
        route(design, data, 0.5, Task())
        for route in (factor.gram_triangle, factor.householder_triangle)
    )
    householder *= np.sign(householder.diagonal())[:, None]
    lengths = np.linalg.norm(householder, axis=0)
    np.testing.assert_allclose(gram / lengths, householder / lengths, rtol=0, atol=1e-12)
    assert gram[-1, -1] == pytest.approx(householder[-1, -1], rel=1e-8)


@pytest.mark.parametrize("setup", SETUPS)
def test_the_route_taken_makes_no_difference(setup, monkeypatch):
    if setup[0] != "ridge":  # a draft of so many rows has no other kind
        setup = setup[0], {**setup[1], "errors": "classical"}
    final = answers(setup, sample(0, 21_000))
    draft = answers(setup, sample(0, 21_000), Task(draft=True))
    monkeypatch.setattr(factor, "GRAM_CONDITION", 0)
    np.testing.assert_allclose(answers(setup, sample(0, 21_000)), final, rtol=0, atol=1e-10)
    # The scatter here is uneven, so ridge, which cannot be told to ignore that, drafts no band.
    drafted = final[:1] if setup[0] == "ridge" else final
    np.testing.assert_allclose(draft, drafted, rtol=0, atol=1e-10)


@pytest.mark.parametrize("method", ["basis", "ridge", "multivariate"])
def test_the_final_fit_does_not_depend_on_earlier_drafts(method):
    used = sample(0, 21_000)
    for degree in (12, 1, 5, 15):
        model_of((method, {"degree": degree}), used, Task(draft=True))
    for degree in (5, 15):
        setup = (method, {"degree": degree})
        after, fresh = (store_model(model_of(setup, data)) for data in (used, sample(0, 21_000)))
        assert after.fields == fresh.fields
        assert [a.tobytes() for a in after.arrays] == [a.tobytes() for a in fresh.arrays]


@pytest.mark.parametrize("method", ["basis", "ridge"])
def test_slider_steps_after_the_first_read_no_rows(method, monkeypatch):
    data = sample(0, 60_000)
    model_of((method, {"degree": 3}), data, Task(draft=True))
    monkeypatch.setattr(factor, "row_chunks", None)
    for degree in (2, 9, 15):
        model = model_of((method, {"degree": degree}), data, Task(draft=True))
        assert len(model.summarize(data).coefficients) == 2 * degree + 1


def test_a_cancelled_pass_leaves_nothing_half_done():
    def cancel_late(fraction):
        if fraction > 0.5:
            raise Cancelled

    data, basis = sample(0, 60_000), Basis(degree=5)
    with pytest.raises(Cancelled):
        factor_of(data, basis, Task(cancel_late))
    after, fresh = (factor_of(rows, basis, Task()) for rows in (data, sample(0, 60_000)))
    np.testing.assert_array_equal(after.triangle, fresh.triangle)


@pytest.mark.parametrize(
    "setup",
    [
        *SETUPS,
        ("multivariate", {"intercept": False}),
        ("ridge", {"standardize": False, "penalize_intercept": True}),
    ],
)
def test_the_fold_shortcut_equals_refits(setup):
    data, method = sample(0, 78_000), default_registry().method(setup[0])
    folds = np.random.default_rng(0).permutation(78_000) % 3
    predicted = method.predict_folds(data, method.params(**setup[1]), folds, Task())
    for fold in range(3):
        refit = model_of(setup, data.take(folds != fold)).predict(data.x[folds == fold])
        np.testing.assert_allclose(predicted[folds == fold], refit, rtol=0, atol=1e-11)


def test_the_fold_shortcut_pools_slabs_that_lack_a_level_or_a_fold():
    data, method = sample(0, 160_000), default_registry().method("multivariate")
    rows = np.arange(160_000)
    x = np.column_stack([data.x, rows > 150_000])
    data = Data(x, data.y, 1 + rows % 7, categories=[None, None, "kind"])
    folds = np.where(rows < 90_000, 2 * (rows % 2), rows % 3)
    predicted = method.predict_folds(data, method.params(), folds, Task())
    for fold in range(3):
        refit = model_of(("multivariate", {}), data.take(folds != fold)).predict(x[folds == fold])
        np.testing.assert_allclose(predicted[folds == fold], refit, rtol=0, atol=1e-11)


def test_the_fold_shortcut_declines_when_one_fold_holds_a_whole_level():
    data, method = sample(0, 30_000), default_registry().method("multivariate")
    rare = np.arange(30_000) == 7
    data = Data(np.column_stack([data.x, rare]), data.y, categories=[None, None, "kind"])
    assert method.predict_folds(data, method.params(), np.arange(30_000) % 5, Task()) is None


@pytest.mark.parametrize("condition", [factor.GRAM_CONDITION, 0], ids=["Gram", "Householder"])
def test_rows_in_parts_give_the_same_fit_on_any_number_of_cores(condition, monkeypatch):
    monkeypatch.setattr(factor, "GRAM_CONDITION", condition)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(310_001, 2))
    frame = {"a": x[:, 0], "b": x[:, 1], "y": x @ [1, 2] + rng.normal(size=len(x))}
    found = []
    for n_cores in (1, 3):
        monkeypatch.setattr(jobs, "count_cores", lambda n_cores=n_cores: n_cores)
        found.append(list(rg.fit(frame).coefficients.values()))
    assert found[0] == found[1]
    expected = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), frame["y"])[0]
    np.testing.assert_allclose(found[0], expected, rtol=1e-10)
