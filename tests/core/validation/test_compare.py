import json

import numpy as np
import pandas as pd
import pytest
from tests.fits import analysis_of

import regress_core as rg
from regress_core.host.registry import default_registry
from regress_core.project.validation import Validation
from regress_core.reading.frames import table_from_frame
from regress_core.validation.compare import analyses_for_all, compare
from regress_core.validation.validate import validate

K_FOLD = Validation(scheme="k-fold", folds=5)


def setup(method="multivariate", params=None, **roles):
    return analysis_of(method, params, **{"features": ("a", "b"), **roles})


def run(columns, validation=K_FOLD, **setups):
    *_, last = compare(table_from_frame(columns), list(setups.items()), validation)
    return last, {entry.name: entry for entry in last.entries}


def test_results_arrive_one_by_one_and_match_validation(fit_columns, noisy):
    setups = [("one", setup(features=("a",))), ("", setup())]
    steps = list(compare(table_from_frame(noisy()), setups, K_FOLD))
    assert [sum(entry.pending for entry in step.entries) for step in steps] == [2, 1, 0]
    assert [[entry.best for entry in step.entries] for step in steps[1:]] == [
        [False, False],
        [False, True],
    ]
    winner, fit = steps[-1].ranked[0], fit_columns(noisy())
    assert (winner.name, winner.scores.metrics) == (fit.name, validate(fit, K_FOLD).metrics)
    assert winner.seconds > 0
    assert json.loads(json.dumps(steps[-1].to_dict(), allow_nan=False))["models"][0]["best"]


@pytest.mark.parametrize("validation", [Validation(), Validation(scheme="leave-one-out")])
def test_a_model_through_the_origin_gets_no_advantage(cases, validation):
    roles = {"target": "signal", "features": ("mass",)}
    _, entries = run(
        pd.read_csv(cases / "no_intercept.csv"),
        validation,
        origin=setup("linear", {"intercept": False}, **roles),
        free=setup("linear", **roles),
    )
    assert entries["free"].best and not entries["origin"].tied
    assert 0.3 < entries["origin"].scores.metrics.r_squared < 0.5053
    assert 0.9 < entries["free"].scores.metrics.r_squared < 0.9644
    assert entries["free"].scores.sd.r_squared < 0.1


def test_every_model_is_scored_on_the_same_rows(fit_columns, noisy):
    columns = {**noisy(41), "soil": [*["clay", "loam"] * 20, "peat"]}
    columns["b"][3] = np.nan
    found, entries = run(
        columns,
        plain=setup(features=("a",)),
        excluding=setup(features=("a",), excluded=(0, 1)),
        wider=setup(features=("a", "b", "soil"), transforms={"y": "log"}, weights="w"),
    )
    assert found.n_rows == 37
    assert {entry.scores.squared.fold_rows.sum() for entry in found.entries} == {37}
    assert len({entry.scores.squared.baseline for entry in found.entries}) == 1
    assert entries["plain"].scores.metrics == entries["excluding"].scores.metrics
    assert "Left out 3 rows" in found.notes[0] and "weights" in found.notes[-1]


def test_small_differences_are_marked_and_wild_ones_are_not(wave):
    def polynomial(degree):
        return setup("basis", {"degree": degree}, features=("x",))

    _, many = run(wave(500), three=polynomial(3), seven=polynomial(7), nine=polynomial(9))
    assert all(many[name].best != many[name].tied for name in ("seven", "nine"))
    assert not many["three"].tied
    _, few = run(wave(20), five=polynomial(5), twelve=polynomial(12))
    assert few["five"].best and not few["twelve"].tied


def test_a_model_that_fails_costs_only_itself(noisy):
    found, entries = run(
        {**noisy(), "name": [f"plot {chr(65 + n % 20)}{chr(65 + n // 20)}" for n in range(40)]},
        good=setup(),
        all_unseen=setup(features=("name",)),
        other_target=setup(target="w", excluded=(0,)),
        missing=setup("acme.gone"),
        refused=setup("linear"),
        invalid=setup(params={"degree": -1}),
        domain=setup(transforms={"a": "log"}),
    )
    assert (found.ranked[0].name, found.n_rows) == ("good", 40)
    causes = {"other_target": "“w”", "missing": "acme.gone", "refused": "1 predictor"}
    causes |= {"invalid": "degree", "domain": "above 0", "all_unseen": "“name”"}
    for name, cause in causes.items():
        assert cause in entries[name].error


def test_try_all_lists_the_methods_that_accept_the_roles(noisy, neighbours):
    methods = [*map(default_registry().method, ("linear", "multivariate")), neighbours.describe()]

    def listed(**roles):
        found = analyses_for_all(table_from_frame(noisy()), setup(**roles), methods)
        return [setup.method for _, setup in found]

    assert listed() == ["multivariate", "acme.knn"]
    assert listed(features=("a",), weights="w") == ["linear"]  # not the same line twice


def test_the_best_must_beat_a_rival_and_the_mean(noisy):
    lone, _ = run(noisy(), only=setup())
    unrelated = {"features": ("w",)}
    weak, _ = run(noisy(500), line=setup(**unrelated), curve=setup("basis", **unrelated))
    assert not any(entry.best or entry.tied for entry in (*lone.entries, *weak.entries))
    assert "than their mean" in weak.notes[0] and not lone.notes


def test_names_tell_fits_apart_even_if_they_fail(noisy):
    roles = {"transforms": {"y": "log"}, "weight_rule": "1/y^2", "excluded": (0, 1)}
    setups = [setup("basis", {"degree": 3}, features=("a",), **roles), setup("linear", weights="w")]
    *_, found = compare(table_from_frame(noisy()), [("", each) for each in setups], K_FOLD)
    assert [entry.name for entry in found.entries] == [
        "Polynomial, degree 3, log y, weights 1/y², 2 rows excluded",
        "Straight line, weights w",
    ]
    assert found.entries[1].error


@pytest.mark.parametrize(("terms", "lost"), [("a + b", 3), ("a", 0)])
def test_rows_lost_to_gaps_are_counted_once_and_only_if_lost(terms, lost):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=[*"aby"])
    frame.loc[:2, "b"] = np.nan
    found = rg.compare(frame, methods=[("multivariate", {"terms": terms}), "ridge"], cv=3)
    assert found.n_rows == 40 - lost
    said = [note for note in found.notes if note.startswith("Left out")]
    assert said == ["Left out 3 rows with no value in “b”."] * bool(lost)
