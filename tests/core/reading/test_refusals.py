"""Bad files, limits and cancelling."""

import gzip

import numpy as np
import pytest
from pydantic import ValidationError

from regress_core import opening
from regress_core.base.errors import Cancelled, InputError
from regress_core.base.task import Task
from regress_core.project.suggestions import choose_columns
from regress_core.reading.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS
from regress_core.reading.text import chunked
from regress_core.reading.values import cells, labels
from regress_core.sheet.options import ReadOptions

BAD_FILES = {
    "nothing": (b"", "is empty"),
    "blank": (b"\n \n,,\n", "is empty|no rows"),
    "header only": (b"x,y\n", "no rows of data"),
    "noise": (np.random.default_rng(0).bytes(5000), "binary file"),
    "floats": (np.arange(500.0).tobytes(), "binary file"),
    "small counts": (bytes(range(20)) * 150, "binary file"),
    "zeros": (bytes(5000), "binary file"),
    "compressed": (gzip.compress(str(list(range(500))).encode()), "binary file"),
    "open quote": (b'x,y\n1,2\n2,"3\n3,4\n', "line 3 of data.csv is never closed"),
    "half a character": ("x,y\n1,2\n".encode("utf-16")[:-1], "cut short"),
    "too wide": (b"1," * MAX_COLUMNS + b"1\n", "more than 20,000 columns"),
    "endless line": (b"1" * (MAX_LINE_CHARACTERS + 1), "4,000,000 characters"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_what_is_not_a_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        opening.read_table(tmp_path)
    with pytest.raises(InputError, match=r"no file .*absent\.csv"):
        opening.read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "utf-8"}, "not valid UTF-8 .*--encoding"),
        ({"header_row": 9}, "no names in row 9"),
        ({"types": {"z": "date"}}, "no column “z”"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read("Größe,y\n1,2\n".encode("cp1252"), **options)


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": ""}]
)
def test_meaningless_options_are_refused(options):
    with pytest.raises(ValidationError):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(opening, "MAX_FILE_BYTES", "10 bytes"), (chunked, "MAX_CELLS", "10 cells")],
)
def test_size_is_limited(read, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(InputError, match=f"more than {cause}"):
        read("x,y\n" + "1,2\n" * 6)


def test_countless_labels_are_not_kept_but_countless_numbers_are(read, monkeypatch):
    monkeypatch.setattr(chunked, "_CHUNK_CHARACTERS", 1)
    for module in (cells, labels):
        monkeypatch.setattr(module, "MAX_LEVELS", 100)
    table = read("key,x,y\n" + "".join(f"k{n},${n},{n % 7}\n" for n in range(6000)))
    assert "more than 100 different labels" in table.column("key").refusal
    assert table.column("x").values.tolist() == list(range(6000))
    assert choose_columns(table).features == ("x",)


def test_loading_reports_progress_and_can_be_cancelled(read, monkeypatch):
    monkeypatch.setattr(chunked, "_CHUNK_CHARACTERS", 1)
    text, shares = "x,y\n" + "1,2.5\n" * 10_000, []
    read(text, Task(shares.append))
    assert len(shares) > 10 and shares == sorted(shares) and shares[-1] == pytest.approx(1)

    def stop(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(text, Task(stop))
