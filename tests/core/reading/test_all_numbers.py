"""The shortcut for large files of plain numbers must never change what is read."""

import os

import numpy as np
import pandas as pd
import pytest

from regress_core.base.errors import InputError
from regress_core.opening import read_table
from regress_core.reading.text import all_numbers, delimited

ROWS = [f"{i * 0.37:.17g},{-i},{i % 7}e-3" for i in range(6000)]


@pytest.mark.parametrize(
    ("tail", "is_clean"),
    [
        ("", True),
        ("1,2,3", True),
        ("\n", False),
        ("1,2\n4,5,6\n", False),
        ("1,2,3,4\n", False),
        ("1,oops,3\n", False),
        ("1,,3\n", False),
        ('"1\n",2,3\n4,5,6\n', False),
        ("# a note\n", False),
        ("\nmean,sd,n\n1,2,3\n", False),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_shortcut_agrees_with_the_full_reader(tail, is_clean, newline, tmp_path, monkeypatch):
    file = tmp_path / "numbers.csv"
    file.write_text("\n".join(["a,b,c", *ROWS, tail]), encoding="utf-8-sig", newline=newline)
    expected, taken = read_table(file), []

    def spy(*arguments):
        taken.append(all_numbers.read_all_numbers(*arguments))
        return taken[-1]

    monkeypatch.setattr(all_numbers, "SMALLEST_BYTES", 0)
    monkeypatch.setattr(all_numbers, "chunk_size", lambda _: 70_000)
    monkeypatch.setattr(delimited, "read_all_numbers", spy)
    found = read_table(file)
    assert (taken[0] is not None) == is_clean
    assert (found.names, found.warnings, found.reading) == (
        expected.names,
        expected.warnings,
        expected.reading,
    )
    assert found.locate(found.n_rows - 1) == expected.locate(expected.n_rows - 1)
    for ours, theirs in zip(found.columns, expected.columns, strict=True):
        np.testing.assert_array_equal(ours.values, theirs.values)


@pytest.mark.parametrize("is_large", [True, False])
def test_a_file_that_is_cut_short_meanwhile_is_refused(is_large, tmp_path, monkeypatch):
    file = tmp_path / "numbers.csv"
    file.write_text("\n".join(["a,b,c", *ROWS]))
    parse = pd.read_csv

    def cut_and_parse(source, **options):
        assert hasattr(source, "read")  # pandas would map a path, and die of SIGBUS
        os.truncate(file, 50_000)
        return parse(source, **options)

    monkeypatch.setattr(pd, "read_csv", cut_and_parse)
    if is_large:
        monkeypatch.setattr(all_numbers, "SMALLEST_BYTES", 0)
    with pytest.raises(InputError, match="changed while it was being read"):
        read_table(file)
