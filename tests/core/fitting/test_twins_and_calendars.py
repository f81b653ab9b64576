import numpy as np
import pytest

import regress_core as rg
from regress_core.project.findings import Remedy


def data_of(**columns):
    n = len(next(iter(columns.values())))
    table = {**columns, "y": np.random.default_rng(0).normal(size=n)}
    return rg.fit(table, target="y", features=list(columns)).fit.dataset.data


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("d", np.datetime64("2020-01-01") + np.arange(12, dtype="m8[D]"), (0, True)),
        ("d", np.datetime64("2020-01-01") + np.arange(11, dtype="m8[D]"), None),
        ("x", np.arange(2020, 1990, -1), (0, True)),
        ("x", 1958 + np.arange(40) / 12, (0, True)),
        ("built_year", np.random.default_rng(0).integers(1900, 2000, 50), (0, False)),
        ("x", 1.7e9 + 60 * np.arange(30), (0, True)),
        ("x", 1.7e12 + 6e4 * np.arange(3000), (0, True)),
        ("area", np.sort(np.random.default_rng(0).integers(1800, 2100, 40)), None),
        ("revenue", np.sort(np.random.default_rng(0).uniform(1e9, 2e9, 40)), None),
        ("time", np.arange(1000, 1500, 10), None),
        ("x", np.arange(30), None),
    ],
)
def test_calendars(name, values, expected):
    assert data_of(**{name: values}).calendar == expected


def test_the_calendar_is_the_one_that_sorts_the_rows_and_stays_in_folds():
    rng = np.random.default_rng(0)
    years = np.arange(1990, 2020)
    data = data_of(kind=list("abc") * 10, birth_year=rng.permutation(years), year=years)
    assert data.calendar == (3, True)
    assert list(data.take(slice(3)).times) == [1990, 1991, 1992]


def test_replicates():
    def replicates(x, categories=None):
        return rg.Data(
            np.reshape(x, (len(x), -1)), np.zeros(len(x)), categories=categories
        ).replicates

    x = np.random.default_rng(0).integers(-2, 3, (200, 3)) * np.repeat([[1.0], [-1.0]], 100, 0)
    found = replicates(x)
    assert np.array_equal(found[:, None] == found, (x[:, None] == x).all(axis=2))
    assert replicates(np.repeat(np.arange(6), 2)) is not None
    assert replicates(np.repeat(np.arange(5), 2)) is None
    assert replicates([0, *range(9)]) is None
    assert replicates([0, *range(8)]) is not None
    assert replicates(x, ["a", "b", "c"]) is None


def test_a_remedy_changes_only_what_it_names():
    fit = rg.fit({"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4]}, method="basis")
    analysis = fit.result.analysis
    after = Remedy("", {"params": {"degree": 1}, "roles": {"weight_rule": "1/x"}}).apply(analysis)
    assert after.params == {**analysis.params, "degree": 1}
    assert after.roles == analysis.roles.changed(weight_rule="1/x")
    assert Remedy("", {"method": "robust"}).apply(analysis).params == {}
