import sys
import tracemalloc
from multiprocessing import Pipe

import numpy as np
from tests.fits import analysis_of

from regress_core.base.task import Task
from regress_core.figures import build_model_layers
from regress_core.fitting.run import run
from regress_core.project.project import Pin, Project
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Column, Table
from regress_core.validation.compare import compare
from regress_core.worker import serve
from regress_core.worker.messages import Finished, Request
from regress_core.worker.spool import Spool
from regress_core.worker.workbench import Workbench


def test_pins_with_their_own_exclusions_are_drawn_but_hold_no_copy_of_the_data():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    sheet = Sheet(Table("t", (Column("x", "number", x), Column("y", "number", y))))
    now, *others = (analysis_of("linear", features=["x"], excluded=[row]) for row in range(11))
    bench = Workbench()
    bench.adopt(Project(sheet, now, pinned=tuple(Pin("pin", each, "", None) for each in others)))
    fit = bench.fit(now, Task())
    tracemalloc.start()
    bench.restore_pins(Task())
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 * x.nbytes
    tracemalloc.start()
    comparing = compare(sheet.table, [("", each) for each in (now, *others)], now.validation)
    assert next(comparing).n_rows == len(x) - 11
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 15 * x.nbytes  # a copy for each would be 44
    lines = [
        line for line in build_model_layers(fit, None, bench.pinned()).over if line.label == "pin"
    ]
    assert len(lines) == 10
    assert np.array_equal(lines[0].y, run(others[0], sheet).fit.predict_coded(lines[0].x[:, None]))


def chatter(bench, task):
    yield sys.stderr.write("λ") + sys.stdout.write("≥")


def test_a_job_may_write_to_the_streams_that_pythonw_lacks(monkeypatch, tmp_path):
    spool, (near, far) = Spool(tmp_path, owner=True), Pipe()
    requests = [spool.dumps(Request(chatter, (), False))]

    def receive():
        if not requests:
            raise EOFError
        return requests.pop()

    far.recv_bytes = receive
    with monkeypatch.context() as patch:
        patch.setattr(serve, "_exit_with_parent", lambda _: None)
        patch.setattr("signal.signal", lambda *_: None)
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        serve.serve(far, tmp_path)
    _, written, finished = (spool.loads(near.recv_bytes()) for _ in range(3))
    assert (written.value, finished) == (2, Finished())
