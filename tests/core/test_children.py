import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from regress_core.base import children
from regress_core.host.diversion import diverted_output

PARENT = """
import runpy, subprocess, sys
sys.path.append(sys.argv[2])
from greeting import greet
command = runpy.run_path(sys.argv[1])["python_command"](greet)
sys.exit(subprocess.call([*command, "world"]))
"""

TALKER = """
import ctypes, os, sys
import regress_core as rg

def talk():
    print("λ" * 10_000, flush=True)
    sys.stdout.write("λ\\n"), sys.stderr.write("λ\\n"), sys.stderr.flush()
    assert not ctypes.windll.kernel32.GetConsoleWindow()

class Mean(rg.Model):
    level: float

    def predict(self, x):
        return 0 * x[:, 0] + self.level

def fit(data, params, task):
    talk()
    return Mean(level=data.y.mean())

talk()

@rg.hookimpl
def regress_methods():
    return [rg.Method("talker", "Mean", rg.Params, Mean, fit)]
"""

WINDOWLESS = """
import json, queue, sys, traceback
from pathlib import Path

def in_worker(bench, task, data):
    import regress_core as rg
    yield rg.fit(data, method="talker").fit.model.level

def talk_everywhere(data):
    import regress_core as rg
    from regress_core.batch.helper import Helper
    from regress_core.host.sources import find_sources
    from regress_core.host.trial import try_out
    from regress_core.project.reuse import Recipe
    from regress_core.worker.messages import Request
    from regress_core.worker.process import WorkerProcess
    from regress_core.worker.spool import Spool

    found = {"streams": [sys.stdout, sys.stderr], "trial": try_out(find_sources()[-1]).offers}
    messages = queue.Queue()
    worker = WorkerProcess(Spool(Path("spool"), owner=True), lambda _, m: messages.put(m))
    worker.run(Request(in_worker, (data,), False), None)
    _, answer = messages.get(), messages.get()
    worker.kill()
    found["worker"] = getattr(answer, "value", repr(answer))
    fit = rg.fit(data, method="talker")
    helper = Helper()
    helper.prepare(Recipe.of(fit.project))
    found["helper"] = helper.fit("data", data).error
    helper.close()
    return found

if __name__ == "__main__":
    try:
        found = talk_everywhere("data.csv")
    except Exception:
        found = traceback.format_exc()
    Path("found.json").write_text(json.dumps(found))
"""


def test_a_child_of_an_isolated_python_has_its_path_and_ignores_another_pythons(tmp_path):
    (tmp_path / "greeting.py").write_text("import sys\ndef greet(): print('hello', *sys.argv[1:])")
    printed = subprocess.check_output(
        [sys.executable, "-I", "-c", PARENT, children.__file__, tmp_path],
        env=os.environ | {"PYTHONHOME": str(tmp_path / "another")},
    )
    assert printed.strip() == b"hello world"


def test_a_plugin_is_lent_the_streams_that_pythonw_lacks(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    with diverted_output:
        assert sys.stdout.write("λ") == sys.stderr.write("≥") == 1
    assert sys.stdout is sys.stderr is None


@pytest.mark.skipif(os.name != "nt", reason="only Windows has pythonw")
def test_under_pythonw_a_plugin_may_write_in_every_process(tmp_path, regress_home):
    (regress_home / "plugins").mkdir(parents=True)
    (regress_home / "plugins" / "talker.py").write_text(TALKER, "utf-8")
    (tmp_path / "windowless.py").write_text(WINDOWLESS)
    (tmp_path / "data.csv").write_text("x,y\n1,2\n2,3\n3,7\n4,4\n")
    subprocess.run(
        [Path(sys.executable).with_name("pythonw.exe"), "windowless.py"],
        cwd=tmp_path,
        creationflags=subprocess.DETACHED_PROCESS,
        timeout=600,
    )
    found = json.loads((tmp_path / "found.json").read_text())
    assert found == {"streams": [None, None], "trial": ["talker"], "worker": 4, "helper": None}
