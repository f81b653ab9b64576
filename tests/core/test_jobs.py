import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import regress_core as rg
from regress_core.solvers import jobs
from regress_core.solvers.jobs import fits_at_once, run_jobs
from regress_plugins import ridge


@pytest.fixture
def cores(monkeypatch):
    def have(count):
        monkeypatch.setattr(jobs, "count_cores", lambda: count)

    have(3)
    return have


def blas_counts(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def until_cancelled(task):
    while True:
        task.progress(0.5)
        time.sleep(0.001)


def test_jobs_overlap_but_report_in_order_on_the_calling_thread(cores):
    together, heard, listeners = threading.Barrier(3, timeout=10), [], set()

    def job(number, task):
        together.wait()
        task.progress(0.5)
        return number, task.rng.random(), task.reported, np.geterr()["over"]

    task = rg.Task(lambda _: listeners.add(threading.get_ident()), seed=5, reported=True)
    with np.errstate(over="ignore"):
        found = run_jobs(
            [partial(job, number) for number in range(6)],
            task,
            at_once=8,
            on_results=lambda results: heard.append(len(results)),
        )
    first = np.random.default_rng(5).random()
    assert found == [(number, first, True, "ignore") for number in range(6)]
    assert heard == [1, 2, 3, 4, 5, 6]
    assert listeners == {threading.get_ident()}


def test_a_cancel_or_the_first_error_ends_every_thread(cores):
    def cancel(share):
        if share > 0:
            raise rg.Cancelled

    def fail(message, delay, task):
        time.sleep(delay)
        raise rg.InputError(message)

    before = set(threading.enumerate())
    with pytest.raises(rg.Cancelled):
        run_jobs([until_cancelled] * 5, rg.Task(cancel), at_once=3)
    failing = [partial(fail, "first", 0.02), partial(fail, "quickest", 0), until_cancelled]
    with pytest.raises(rg.InputError, match="first"):
        run_jobs(failing, rg.Task(), at_once=3)
    assert set(threading.enumerate()) <= before


def test_jobs_within_a_job_take_no_more_threads(cores):
    def outer(task):
        inner = run_jobs([lambda _: threading.get_ident()] * 3, task, at_once=3)
        return set(inner) == {threading.get_ident()}

    assert all(run_jobs([outer] * 2, rg.Task(), at_once=2))


def test_each_job_has_one_blas_thread_and_the_rest_come_back(cores):
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        for choice in ({}, {"at_once": 2}, {"executor": pool}):
            assert run_jobs([blas_counts] * 2, rg.Task(), **choice) == [{1}, {1}]
            assert blas_counts() == {2}


def test_only_a_method_that_says_so_runs_in_threads_and_only_while_memory_allows():
    silent = replace(ridge.regress_methods()[0], threads_from=None)
    willing = replace(silent, threads_from=100)

    def data(n_rows):
        return rg.Data(np.broadcast_to(1.0, (n_rows, 1000)), np.ones(n_rows))

    assert fits_at_once(silent, data(500)) == fits_at_once(willing, data(99)) == 1
    assert fits_at_once(willing, data(500)) > 8
    assert fits_at_once(willing, data(500), n_parts=6) == 1
    assert fits_at_once(willing, data(20_000)) == 1


@pytest.mark.parametrize("group", [None, "site"])
def test_no_figure_depends_on_the_number_of_cores(cores, group):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 440))
    table = {"a": a, "b": b, "site": ["n", "s"] * 220, "y": np.sin(a) * b + noise / 5}
    params = {"families": ["matern"], "widths": 2, "relevance": False}
    found = []
    for count in (1, 3):
        cores(count)
        with threadpool_limits(min(count, 2), "blas"):
            choices = {"method": "kernel-ensemble", "params": params, "group": group, "cv": 2}
            found.append(rg.fit(table, "y", ["a", "b"], **choices).to_dict())
    assert found[0] == found[1]
