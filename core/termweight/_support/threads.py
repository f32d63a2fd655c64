"""A plain thread pool that lives for one call, so it is safe under fork and in other threads.

The caller works too. With `ThreadPoolExecutor`, where it only waits, small fits are a sixth slower.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from termweight._support.errors import is_whole


def check_n_jobs(n_jobs: object) -> None:
    if n_jobs is not None and (not is_whole(n_jobs) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")


@cache
def _usable_cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """None means every usable core, or one inside a joblib worker; -1 all, -2 all but one."""
    if n_jobs is None:
        from joblib.parallel import get_active_backend

        return 1 if get_active_backend()[0].nesting_level else _usable_cores()
    return n_jobs if n_jobs > 0 else max(1, _usable_cores() + 1 + n_jobs)


def run[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], n_jobs: int | None
) -> list[Result]:
    """`work` of each job, in order. If any fail, the earliest job's error is raised."""
    threads = min(len(jobs), thread_count(n_jobs)) if len(jobs) > 1 else 1
    if threads == 1:
        return [work(job) for job in jobs]

    results: list[Any] = [None] * len(jobs)
    failures: dict[int, BaseException] = {}
    waiting = iter(range(len(jobs)))

    def drain() -> None:
        while not failures and (index := next(waiting, None)) is not None:
            try:
                results[index] = work(jobs[index])
            except BaseException as error:
                failures[index] = error

    helpers = [threading.Thread(target=drain) for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    drain()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[min(failures)]
    return results
