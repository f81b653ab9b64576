import os
import re
import shutil
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from regress_core.worker.spool import LARGE_BYTES, NoRoom, Spool


def test_a_large_array_crosses_once_as_a_file_and_goes_when_it_is_dropped(tmp_path):
    window, worker = Spool(tmp_path, owner=True), Spool(tmp_path, owner=False)
    large = np.arange(LARGE_BYTES, dtype=float)
    shown, small = window.loads(worker.dumps((large, large[:3])))
    assert np.array_equal(shown, large) and small.tolist() == [0, 1, 2]

    request = window.dumps(shown)
    lent = worker.loads(request)
    assert len(request) < 100 and window.loads(worker.dumps(lent[:])) is shown
    assert len(list(tmp_path.iterdir())) == 1

    del lent, shown
    deadline = time.monotonic() + 30
    while list(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows lets nothing delete a mapped file")
def test_files_that_were_cleaned_away_are_written_again(tmp_path):
    folder = tmp_path / "spool"
    window, large = Spool(folder, owner=True), np.arange(LARGE_BYTES, dtype=float)
    shown = window.loads(Spool(folder, owner=False).dumps(large))
    shutil.rmtree(folder)
    request = window.dumps(shown)
    assert len(request) < 100
    assert np.array_equal(Spool(folder, owner=False).loads(request), large)


def test_a_full_folder_is_named_and_left_empty(tmp_path, monkeypatch):
    def save_one(file, array, **_):
        file.write(b"part")
        if len(list(tmp_path.iterdir())) > 1:
            raise OSError("262144 requested and 4 written")  # as numpy words it

    monkeypatch.setattr(np, "save", save_one)
    with pytest.raises(NoRoom, match=f"{re.escape(str(tmp_path.parent))}.*no space left"):
        Spool(tmp_path, owner=False).dumps([np.ones(LARGE_BYTES), np.ones(LARGE_BYTES)])
    assert not list(tmp_path.iterdir())


def test_a_file_that_a_worker_still_maps_is_deleted_later(tmp_path, monkeypatch):
    window, worker = Spool(tmp_path, owner=True), Spool(tmp_path, owner=False)
    shown, refused = window.loads(worker.dumps(np.ones(LARGE_BYTES))), threading.Event()
    lent, unlink = worker.loads(window.dumps(shown)), Path.unlink

    def refuse(path, **options):
        if os.name == "nt":
            with pytest.raises(PermissionError):
                unlink(path, **options)
        refused.set()
        raise PermissionError  # as Windows does

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        del shown
        assert refused.wait(30)
    del lent
    deadline = time.monotonic() + 30
    while list(tmp_path.iterdir()) and time.monotonic() < deadline:
        window.loads(worker.dumps("the next message"))
    assert not list(tmp_path.iterdir())


def test_an_array_kept_from_a_request_is_not_named_after_the_window_has_dropped_it(tmp_path):
    window, worker = Spool(tmp_path, owner=True), Spool(tmp_path, owner=False)
    shown = window.loads(worker.dumps(np.arange(LARGE_BYTES)))
    (first,) = tmp_path.iterdir()
    with worker.borrowing():
        kept = worker.loads(window.dumps(shown))
        assert first.name.encode() in worker.dumps(kept)
    answer = worker.dumps(kept)
    assert first.name.encode() not in answer and np.array_equal(window.loads(answer), shown)
