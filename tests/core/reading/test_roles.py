import pytest

from regress_core.base.errors import InputError
from regress_core.project.suggestions import choose_columns
from regress_core.reading.frames import table_from_frame

COUNT = [1, 2, 3, 4, 5, 6]
X = [0.5, 1.5, 1.0, 3.0, 2.5, 4.0]
Y = [2.0, 3.5, 3.0, 7.0, 6.0, 9.5]


def choose(columns, **given):
    return choose_columns(table_from_frame(columns), **given)


@pytest.mark.parametrize("pair", [("yes", "no"), ("FALSE", "TRUE"), ("Pass", "Fail"), (0, 1)])
def test_answers_beside_one_other_column_are_the_target_however_they_are_written(pair):
    assert choose({"No.": COUNT, "hours": X, "passed": pair * 3})[:2] == ("passed", ("hours",))


def test_groups_to_compare_and_a_flag_beside_two_measurements_are_not_the_target():
    assert choose({"y": Y, "arm": ["control", "treated"] * 3}).target == "y"
    assert choose({"smoker": ["yes", "no"] * 3, "y": Y}).target == "y"
    assert choose({"x": X, "y": Y, "checked": ["yes", "no"] * 3}).target == "y"


def test_the_last_numeric_column_is_predicted_from_the_rest():
    assert choose({"x": X, "y": Y, "soil": list("ababab")}) == ("y", ("x", "soil"), ())


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("No.", COUNT, "numbers the rows"),
        ("", COUNT, "numbers the rows"),
        ("Unnamed: 0", [4, 0, 9, 2, 7, 5], "numbers the rows"),
        ("rownames", [85, 86, 88, 4, 10, 11], "numbers the rows"),
        ("Row number", [2, 3, 7, 8, 9, 12], "numbers the rows"),
        ("PatientID", [17, 4, 99, 4, 12, 31], "looks like an identifier"),
        ("name", list("abcdef"), "looks like an identifier"),
        ("remark", [f"it was {n} days late" for n in (1, 2, 3, 4, 4, 4)], "is free text"),
        ("spare", [None] * 6, "is empty"),
        ("retest", [1.5, None, None, None, None, 2], "is mostly empty"),
    ],
)
def test_what_is_passed_over_is_named(name, values, why):
    choice = choose({name: values, "x": X, "y": Y})
    assert choice == ("y", ("x",), (f"Passed over “{name or 'Unnamed 1'}”, which {why}.",))


@pytest.mark.parametrize(
    ("name", "values"), [("day", COUNT), ("number", [4, 0, 9, 2, 7, 5]), ("ID", X), ("acid", COUNT)]
)
def test_real_predictors_are_kept(name, values):
    assert choose({name: values, "x": X, "y": Y}).features == (name, "x")


def test_the_calendar_year_is_the_target_only_if_nothing_else_can_be():
    years = [2000 + each for each in COUNT]
    assert choose({"sales": Y, "Year": years})[:2] == ("sales", ("Year",))
    assert choose({"style": list("ababab"), "Year": years}).target == "Year"
    assert choose({"x": X, "year": Y}).target == "year"


def test_a_row_number_is_used_if_it_is_the_only_candidate():
    assert choose({"index": COUNT, "y": Y}) == ("y", ("index",), ())


def test_an_identifier_or_an_empty_column_at_the_end_is_not_the_target():
    assert choose({"x": X, "y": Y, "id": COUNT, "spare": [None] * 6})[:2] == ("y", ("x",))


def test_given_names_match_in_any_case_and_are_never_passed_over():
    columns = {"id": COUNT, "Dose": X, "Yield": Y, "w": X}
    assert choose(columns, target="YIELD", features=["ID", "dose"]) == ("Yield", ("id", "Dose"), ())
    assert choose(columns, reserved=["W"])[:2] == ("Yield", ("Dose",))
    assert choose(columns, features=["w"])[:2] == ("Yield", ("w",))


@pytest.mark.parametrize(
    ("columns", "given", "cause"),
    [
        ({"a": list("abcabc")}, {}, "no column of numbers"),
        ({"y": Y}, {}, "no column to predict “y” from"),
        ({"name": list("abcdef"), "y": Y}, {}, "Passed over “name”"),
        ({"x": X, "y": Y}, {"target": "z"}, "no column “z”. It has “x” and “y”"),
        ({"ab": X, "AB": Y}, {"target": "Ab"}, "no column “Ab”"),
    ],
)
def test_refusals(columns, given, cause):
    with pytest.raises(InputError, match=cause):
        choose(columns, **given)


def test_a_constant_at_the_end_is_the_target_only_if_nothing_else_can_be():
    run = [1] * 6
    note = "Passed over “run”, which is constant."
    assert choose({"x": X, "y": Y, "run": run}) == ("y", ("x",), (note,))
    assert choose({"x": X, "y": Y, "run": run}, features=["x"]) == ("y", ("x",), (note,))
    assert choose({"x": X, "run": run})[:2] == ("run", ("x",))
    assert choose({"lot": run, "x": X, "run": run}).target == "run"
