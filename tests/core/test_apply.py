"""One analysis on many files."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest

import regress_core as rg
from regress_core import cli

CHOICES = {
    "target": "y",
    "features": "r",
    "group": "site",
    "compute": {"r": "1/x - mean(1/x)"},
    "where": "x > 1.5",
    "derive": {"twice": "2*r"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apply")
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x = rng.uniform(1, 5, 24)
        rows = {"x": x, "site": ["n", "s"] * 12, "y": seed / x + rng.normal(0, 0.05, 24)}
        pd.DataFrame(rows).to_csv(folder / f"{seed}.csv", index=False)
    (folder / "bad.csv").write_text("x,site,z\n1,n,2\n2,s,3\n")
    rg.fit(folder / "0.csv", exclude=[2, 3], **CHOICES).save(folder / "a.regress")
    return folder


def files_in(folder):
    return [folder / name for name in ("1.csv", "bad.csv", "absent.csv", "2.csv")]


def test_each_file_is_fitted_afresh_and_a_bad_one_gets_its_own_row(folder, capsys):
    files = list(map(str, files_in(folder)))
    command = ["apply", str(folder / "a.regress"), *files]
    assert cli.run([*command, "--json", "--output", str(folder / "out.csv")]) == 0
    found = json.loads(capsys.readouterr().out)["files"]
    alone = rg.fit(files[3], **CHOICES)
    assert found[3] == {"file": files[3], "fit": alone.to_dict(), "error": None}
    assert found[1]["fit"] is None and "no column “y”" in found[1]["error"]
    rows = pd.read_csv(folder / "out.csv")
    assert rows.group.fillna("").tolist() == ["n", "s", "", "", "n", "s"]
    assert rows.error.notna().tolist() == [False, False, True, True, False, False]
    assert rows["twice upper"][5] == pytest.approx(alone.groups["s"]["twice"].upper, rel=1e-14)
    assert cli.run([*command, "--output", files[0]]) == cli.run([*command[:2], files[1]]) == 2


def test_a_table_must_mean_what_the_first_one_did():
    first = {"dose": ["1 mg", "2 mg", "3 mg", "5 mg"], "y": [1, 2, 2.5, 4]}
    fit = rg.fit(first, transforms={"dose": "log"})
    tables = {
        "capitals": {"Y": first["y"], "DOSE": first["dose"]},
        "grams": first | {"dose": ["1 g", "2 g", "3 g", "5 g"]},
        "text": first | {"dose": ["lo", "lo", "hi", "hi"]},
    }
    same, grams, text = rg.apply(fit, tables).files
    assert same.fit["coefficients"] == fit.to_dict()["coefficients"]
    assert "is in g" in grams.error and "holds labels" in text.error


def test_an_executor_gives_the_same_and_a_stop_leaves_no_process(folder, monkeypatch):
    project, files = folder / "a.regress", files_in(folder)
    with ThreadPoolExecutor(2) as pool:
        assert rg.apply(project, files, pool).files == rg.apply(project, files, jobs=1).files
    monkeypatch.setattr("regress_core.batch.running.START_SECONDS", 0)
    before = set(psutil.Process().children())

    def stop_once_helped(_):
        if set(psutil.Process().children()) - before:
            raise rg.Cancelled

    with pytest.raises(rg.Cancelled):
        rg.apply(project, files * 500, jobs=2, task=rg.Task(stop_once_helped))
    assert set(psutil.Process().children()) <= before


UNGUARDED = """
import time
import regress_core as rg
from regress_core.batch import helper, running

print("started")
running.START_SECONDS, helped, fit = 0, [], helper.Helper.fit
helper.Helper.fit = lambda *arguments: helped.append(1) or fit(*arguments)

def wait_for_help(share):
    while share and not helped:
        time.sleep(0.02)

files = ["1.csv", "bad.csv", "2.csv"] * 3
shared = rg.apply("a.regress", files, jobs=2, task=rg.Task(wait_for_help))
print(shared.files == rg.apply("a.regress", files, jobs=1).files, bool(helped))
"""


def test_processes_agree_and_a_script_needs_no_main_guard(folder):
    (folder / "script.py").write_text(UNGUARDED)
    command = [sys.executable, "script.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["started", "True", "True"], done.stderr


def test_a_local_dask_cluster_gives_the_same(folder):
    distributed = pytest.importorskip("distributed")
    project, files = folder / "a.regress", files_in(folder)
    local = {"host": "127.0.0.1", "protocol": "tcp", "threads_per_worker": 1}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **local) as cluster, cluster.get_client() as client:
        found = rg.apply(project, files, client.get_executor(pure=False))
    assert found.files == rg.apply(project, files).files
