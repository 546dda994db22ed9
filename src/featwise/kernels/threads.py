"""Running serial kernels side by side. Blocks do not depend on the thread count, so neither do results."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_local = threading.local()


def thread_count(n_jobs: int | None = None) -> int:
    """Return how many threads to use: ``None`` is every core (or ``OMP_NUM_THREADS``), and -2 all but one.

    Work that already runs under :func:`single_threaded` gets one, so pools never nest.
    """
    if getattr(_local, "single", False):
        return 1
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if not n_jobs and limit.isdigit():
        return max(1, min(int(limit), _cores()))
    return max(1, _cores() + 1 + (n_jobs or -1))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep kernels and BLAS to the calling thread."""
    if getattr(_local, "single", False):
        yield
        return
    _local.single = True
    try:
        with _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
            yield
    finally:
        _local.single = False


def imap(function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None) -> Iterator[Result]:
    """Yield ``function(item)`` in the items' order, computed in a pool of threads with BLAS held to one each."""
    work = list(items)
    threads = min(thread_count(n_jobs), len(work))
    if threads <= 1:
        yield from map(function, work)
        return
    with single_threaded():
        pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_local, "single", True))
        try:
            yield from pool.map(function, work)
        finally:
            pool.shutdown(cancel_futures=True)


def map_blocks(function: Callable[[int, int], Result], n: int, block: int, n_jobs: int | None = None) -> list[Result]:
    """Return ``function(start, stop)`` for each run of ``block`` items out of ``n``, in order."""
    return list(imap(lambda start: function(start, min(start + block, n)), range(0, n, block), n_jobs))


@cache
def _cores() -> int:
    from joblib import cpu_count  # It knows about affinity and container quotas.

    return int(cpu_count())


@cache
def _controller(scipy_loaded: bool) -> ThreadpoolController:
    """Find the BLAS libraries once, and again after SciPy has brought its own."""
    return ThreadpoolController()
