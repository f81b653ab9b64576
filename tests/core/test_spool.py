import time

import numpy as np

from regress_core.worker.spool import LARGE_BYTES, Spool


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
