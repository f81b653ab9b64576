"""Running independent jobs: in turn, side by side on this machine's cores, or on an executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import partial
from threading import Event
from typing import TypeVar

from regress_core.base.cores import count_cores
from regress_core.base.errors import Cancelled
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.method import Method
from regress_core.solvers.threads import blas_threads

T = TypeVar("T")

POLL_SECONDS = 0.03
MAX_THREADS = 8  # each fit under way has its own matrices
SHARED_BYTES = 2**28  # the most that the copies of x in all threads may take

_cores_are_taken = ContextVar("cores_are_taken", default=False)


def fits_at_once(method: Method, data: Data, n_parts: int = 1) -> int:
    """How many fits may run side by side, each to about one of `n_parts` of `data`."""
    if method.threads_from is None or len(data.y) < n_parts * method.threads_from:
        return 1
    return max(n_parts * SHARED_BYTES // max(data.x.nbytes, 1), 1)


def run_jobs(
    jobs: Sequence[Callable[[Task], T]],
    task: Task,
    executor: Executor | None = None,
    *,
    at_once: int = 1,
    on_results: Callable[[Sequence[T]], None] = lambda _: None,
) -> list[T]:
    """Each job's result, in order, or the error of the first that fails.

    Without an `executor`, up to `at_once` run in threads, unless this is itself one of them.
    Wherever a job runs, it starts from the task's seed and has one BLAS thread, so no result
    depends on the number of cores. `on_results` gets the results so far, as each is added. It and
    the task's progress are called on the calling thread alone.
    """
    n_threads = min(at_once, len(jobs), MAX_THREADS, count_cores())
    results: list[T] = []

    def add(result: T) -> None:
        results.append(result)
        on_results(results)

    with blas_threads(1):
        if executor:
            futures = [executor.submit(_run_away, job, task.detached()) for job in jobs]
            _collect(futures, lambda: task.progress(len(results) / len(jobs)), add)
        elif n_threads > 1 and not _cores_are_taken.get():
            _run_in_threads(jobs, task, n_threads, add)
        else:
            for index, job in enumerate(jobs):
                task.progress(index / len(jobs))
                add(job(task.part(index / len(jobs), (index + 1) / len(jobs))))
    return results


def _run_in_threads(
    jobs: Sequence[Callable[[Task], T]], task: Task, n_threads: int, add: Callable[[T], None]
) -> None:
    """No thread outlives this: once it is leaving, each job's next progress cancels it."""
    shares, leaving = [0.0] * len(jobs), Event()

    def note(index: int, share: float) -> None:
        if leaving.is_set():
            raise Cancelled
        shares[index] = share

    def run(index: int) -> T:
        note(index, 0)
        result = _run_away(jobs[index], task.detached(partial(note, index)))
        shares[index] = 1
        return result

    with ThreadPoolExecutor(n_threads) as pool:
        try:
            # The context carries numpy's error state.
            futures = [pool.submit(copy_context().run, run, index) for index in range(len(jobs))]
            _collect(futures, lambda: task.progress(sum(shares) / len(jobs)), add)
        finally:
            leaving.set()


def _run_away(job: Callable[[Task], T], task: Task) -> T:
    """In another thread or process."""
    token = _cores_are_taken.set(True)
    try:
        with blas_threads(1):
            return job(task)
    finally:
        _cores_are_taken.reset(token)


def _collect(
    futures: Sequence[Future[T]], report: Callable[[], None], add: Callable[[T], None]
) -> None:
    try:
        for future in futures:
            report()
            while wait([future], POLL_SECONDS).not_done:
                report()
            add(future.result())
    finally:
        for future in futures:
            future.cancel()
