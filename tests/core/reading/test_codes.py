"""Numbers that stand for a gap or a label, and labels in another case."""

import numpy as np
import pytest

import regress_core as rg
from regress_core.project.suggestions import choose_columns

TEMPERATURES = [-12.5, 3.1, 8.4, 21.0, 30.2, 17.7]
AGES = [18, 25, 31, 44, 47, 52, 68, 90]


def as_file(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.mark.parametrize(
    ("rest", "codes"),
    [
        (TEMPERATURES, [-999]),
        (TEMPERATURES, [-99.99]),
        (TEMPERATURES, [-9999, -999, 9999.9]),
        (TEMPERATURES, [-999.25, -32768]),
        (TEMPERATURES, ["+9.90000E+37", "-9.9E37", 9.96921e36]),
        (AGES, [999]),
        ([1, 2, 3, 4, 5, 3], [99, 99]),
        (list(range(0, 90_000, 7_000)), [-999]),
        (list(range(0, 360, 10)), [999, 999]),
    ],
)
def test_a_code_far_from_the_rest_is_missing_unless_kept(read, contents, rest, codes):
    text = as_file(y=[*rest, *codes])
    table = read(text)
    assert contents(table)["y"] == [*rest, *[None] * len(codes)]
    assert f"{len(rest) + 2}" in table.column("y").warnings[0]
    kept = read(text, missing_codes="keep")
    assert contents(kept)["y"] == [*rest, *map(float, codes)]
    assert not kept.column("y").warnings


@pytest.mark.parametrize(
    "values",
    [
        [-1500, -999, -200, 40, 800],
        [-999, -950, -700, -300, 10],
        [-999, -995, -994, -993, -992],
        [1200, 4000, 7500, 8800, 9999],
        [5, 9, 20, 45, 99, 999],
        [0.1, 1, 10, 100, 999],
        [0, 0, 0, 0, 999, 999],
        [95.2, 97.1, 98.8, 99.5, 99.9],
        [1, 2, 3, 4, 5, 99],
        [1, 2, 3, 4, -998],
        [1e35, 3e36, 2e37, 5e37, 9.9e37],
    ],
)
def test_a_real_value_that_looks_like_a_code_is_kept(read, contents, values):
    assert contents(read(as_file(y=values)))["y"] == values


def test_a_frame_follows_the_same_rules_and_is_not_changed():
    frame = {"group": np.tile([1.0, 2, 3], 2), "y": np.array([*TEMPERATURES[:5], -999])}
    table = rg.read(frame)
    assert table.column("group").levels == ("1", "2", "3")
    assert np.isnan(table.column("y").values[-1])
    assert rg.read(frame, missing_codes="keep").column("y").values[-1] == frame["y"][-1] == -999


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("group", [1, 2, 3], "category"),
        ("AgeGroup", [0, 1, 2], "category"),
        ("Subject", [308, 309, 330], "category"),
        ("batch no.", [17, 23, 40], "category"),
        ("soil_code", [10, 20, 90], "category"),
        ("group", [0, 10, 50], "number"),
        ("group", [0.5, 1.5, 2.5], "number"),
        ("group", [0, 1, 1], "number"),
        ("lines_of_code", [10, 20, 90], "number"),
        ("distance to site", [1, 2, 3], "number"),
        ("batch size", [1, 2, 3], "number"),
        ("school", [10, 11, 12], "number"),
        ("strain", [100, 200, 300], "number"),
        ("patients", [1, 2, 3], "number"),
    ],
)
def test_numbered_groups_are_categories_and_doses_are_not(read, name, values, kind):
    text = as_file(**{name: values * 3, "y": range(9)})
    assert read(text).column(name).kind == kind
    assert read(text, types={name: "number"}).column(name).kind == "number"


@pytest.mark.parametrize(
    ("name", "values", "is_predictor"),
    [
        ("Order", [1, 2, 3, 4, 5], False),
        ("RunOrder", [3, 1, 5, 2, 4], False),
        ("PID", [526301100, 526350040, 526351010, 527105010, 527105030], False),
        ("subject", [4, 9, 11, 12, 20], False),
        ("Order", [1, 2, 1, 2, 3], True),
        ("order", [120, 80, 45, 300, 95], True),
        ("PID", [0.4, 1.9, 2.2, 7.5, 3.1], True),
        ("ACID", [4, 9, 11, 12, 20], True),
    ],
)
def test_counters_and_keys_are_passed_over(read, name, values, is_predictor):
    table = read(as_file(**{name: values, "x": AGES[:5], "y": TEMPERATURES[:5]}))
    assert (name in choose_columns(table).features) == is_predictor


def test_an_order_of_diffraction_is_the_predictor_if_there_is_no_other(read):
    table = read(as_file(Order=[1, 2, 3, 4], angle=[5.1, 10.3, 15.6, 21.0]))
    assert choose_columns(table).features == ("Order",)


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        (["north", "NORTH", "North", "north"], ("north",)),
        (["New York", "NEW YORK", "No", "no", "no"], ("New York", "no")),
        (["Öl süd", "Öl SÜD", "Öl süd", "McKay", "MCKAY"], ("McKay", "Öl süd")),
        (["AA", "Aa", "aa"], None),
        (["AABB", "AaBb", "aabb"], None),
        (["mM", "MM", "mm"], None),
        (["low mM", "low MM", "mPa", "MPa"], None),
    ],
)
def test_labels_are_joined_by_case_unless_it_has_a_meaning(read, labels, levels):
    text = as_file(label=labels, y=range(len(labels)))
    assert read(text).column("label").levels == (levels or tuple(sorted(labels)))
    chosen = read(text, types={"label": "category"})
    assert chosen.column("label").levels == tuple(sorted(set(labels)))


def test_joined_labels_and_numbered_groups_match_in_a_new_file(tmp_path):
    side, batch = ["north", "south", "NORTH", "south", "north", "south"] * 2, [1, 2, 3] * 4
    y = [10 * b + (s == "south") for s, b in zip(side, batch, strict=True)]
    fit = rg.fit({"side": side, "batch": batch, "y": y})
    new = tmp_path / "new.csv"
    for repeats in (1, 3):  # the batches are numbers in a short file, and labels in a longer one
        new.write_text(as_file(side=["SOUTH", "North"] * repeats, batch=["03", "2.0"] * repeats))
        assert fit.predict(new) == pytest.approx([31, 20] * repeats)


@pytest.mark.parametrize(
    ("name", "kind"), [("Run", "category"), ("Mouse no", "category"), ("home run", "number")]
)
def test_numbered_runs_and_animals_are_labels(read, name, kind):
    assert read(as_file(**{name: [1, 1, 2, 2, 3, 3]}, y=TEMPERATURES)).column(name).kind == kind
