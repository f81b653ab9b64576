"""Replicates, clusters and series in folds."""

import numpy as np
import pytest

import regress_core as rg
from regress_core.validation.folds import split

SCHEMES = [{"scheme": s, "folds": 4} for s in ("automatic", "k-fold", "leave-one-out", "holdout")]


def replicated():
    rng = np.random.default_rng(0)
    x = rng.permutation(np.repeat(np.arange(1.0, 13), rng.integers(1, 5, 12)))
    return {"x": x, "w": rng.uniform(0.5, 2, len(x)), "y": x + rng.normal(size=len(x))}


def is_whole(labels, fold_of_row):
    return all(np.ptp(fold_of_row[labels == label]) == 0 for label in labels)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_replicates_and_clusters_leave_whole(scheme):
    columns = replicated()
    dataset = rg.fit(columns, "y", "x").fit.dataset
    together, apart = (
        split([dataset], rg.Validation(**scheme, repeats=r)) for r in ("auto", "apart")
    )
    assert is_whole(columns["x"], together.fold_of_row)
    assert not is_whole(columns["x"], apart.fold_of_row)
    assert together.choices[0].alternatives[0].option == "--repeats apart"

    clustered = rg.fit(columns, "y", "w", cluster="x").fit.dataset
    splits = split([clustered], rg.Validation(**scheme, repeats="apart"))
    assert is_whole(columns["x"], splits.fold_of_row)


def test_a_few_twins_leave_together_on_request():
    x = np.array([0.0, *range(19)])
    dataset = rg.fit({"x": x, "y": np.sin(x)}).fit.dataset
    found = [
        split([dataset], rg.Validation(scheme="leave-one-out", repeats=r))
        for r in ("auto", "together")
    ]
    assert [len(splits.folds) for splits in found] == [20, 19]


def test_compared_models_keep_the_replicates_of_each():
    rng = np.random.default_rng(0)
    a, b = np.arange(48) // 2, (np.arange(48) // 4) * 2 + np.arange(48) % 2
    columns = {"a": a, "b": b, "y": rng.normal(size=48)}
    datasets = [rg.fit(columns, "y", name).fit.dataset for name in "ab"]
    splits = split(datasets, rg.Validation())
    assert is_whole(a, splits.fold_of_row) and is_whole(b, splits.fold_of_row)
    assert "in some of the compared models" in splits.choices[0].text


@pytest.mark.parametrize("cluster", [None, "site"])
def test_leaving_out_a_bundle_equals_a_refit(cluster):
    columns = replicated()
    x, w, y = columns.values()
    labels = np.arange(len(x)) % 5 if cluster else x
    predicted = np.empty(len(x))
    for label in np.unique(labels):
        out = labels == label
        predicted[out] = np.polyval(np.polyfit(x[~out], y[~out], 3, w=w[~out] ** 0.5), x[out])
    fit = rg.fit(
        {**columns, "site": labels},
        "y",
        "x",
        method="basis",
        weights="w",
        cluster=cluster,
        cv="leave-one-out",
    )
    assert fit.validate().metrics.mse == pytest.approx(np.average((y - predicted) ** 2, weights=w))


def test_a_series_is_validated_forwards_whichever_way_it_is_sorted():
    rng = np.random.default_rng(0)
    columns = {"year": np.arange(1980, 2020), "y": rng.normal(size=40).cumsum()}

    def validated(order):
        return rg.fit({k: v[order] for k, v in columns.items()}, cv="automatic").validate()

    forwards, backwards = validated(slice(None)), validated(slice(None, None, -1))
    assert forwards.label == backwards.label == "Time-ordered"
    assert forwards.metrics.mse == pytest.approx(backwards.metrics.mse)
    assert "“year”" in forwards.choices[0].reason
    assert validated(rng.permutation(40)).label == "Leave-one-out"
    assert rg.compare(columns, methods=["linear"]).label == "Time-ordered"


def test_compare_gives_the_standard_error_of_the_pooled_figure():
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    y = x + noise
    misses = np.array(
        [
            y[i] - np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 1), x[i])
            for i in range(30)
        ]
    )
    found = rg.compare({"x": x, "y": y}, methods=["linear"], cv="leave-one-out").to_dict()[
        "models"
    ][0]
    assert found["cv_sd"]["mse"] == pytest.approx(np.std(misses**2, ddof=1))
    assert found["cv_se"]["mse"] == pytest.approx(np.std(misses**2, ddof=1) / 30**0.5)
    assert found["cv_se"]["mae"] == pytest.approx(np.std(abs(misses), ddof=1) / 30**0.5)


@pytest.mark.parametrize("cv", ["automatic", 4, "time-ordered"])
@pytest.mark.parametrize("effects", ["firm", "plant"])
def test_clusters_are_parted_for_a_model_with_fixed_effects(cv, effects):
    rng, row = np.random.default_rng(0), np.arange(96)
    x, plant = rng.normal(size=96), row % 12
    panel = {
        "firm": [f"f{each // 2}" for each in plant],
        "plant": [f"p{each}" for each in plant],
        "shift": ["day"] * 48 + ["night"] * 48,
        "x": x,
        "y": x + 5 * (plant // 2) + rng.normal(size=96),
    }
    fit = rg.fit(panel, "y", ["x", effects], cluster="firm", cv=cv)
    assert fit.validate().metrics == rg.fit(panel, "y", ["x", effects], cv=cv).validate().metrics
    assert "within each “firm”" in fit.methods()
    crossed = rg.fit(panel, "y", ["x", "shift"], cluster="firm", cv=4)
    assert "each “firm” held out whole" in crossed.methods()
