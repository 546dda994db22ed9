"""Where trials run: in this process's threads, or on a Dask cluster."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from featwise.errors import InputError
from featwise.kernels.threads import imap, thread_count
from featwise.recipes.recipe import Recipe
from featwise.trials.trial import Bench, Trial

Task = tuple[int, Recipe]
"""A fold's number and a recipe."""
_CONNECT_SECONDS = 10
_LARGE_BYTES = 128 * 2**20
"""Each running trial holds about two copies of the table, so past this size half as many run at once."""


class Workers:
    """Runs trials in a pool of threads."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def run(self, bench: Bench, tasks: Sequence[Task]) -> Iterator[Trial]:
        """Yield the tasks' trials in order. Closing the iterator cancels those that have not begun."""
        threads = thread_count(self.n_jobs) // (2 if bench.data.table.nbytes > _LARGE_BYTES else 1)
        return imap(lambda task: bench.trial(*task), tasks, max(1, threads))


class ClusterWorkers(Workers):
    """Runs trials on a Dask cluster, to which each table is sent once."""

    def __init__(self, client: Any, n_jobs: int | None = None) -> None:
        super().__init__(n_jobs)
        self._client = client
        self._sent: tuple[Bench, Any] | None = None

    def run(self, bench: Bench, tasks: Sequence[Task]) -> Iterator[Trial]:
        if self._sent is None or self._sent[0] is not bench:
            # Unlike scattered data, a task stays with the scheduler, which can redo it when a worker is lost.
            with warnings.catch_warnings(action="ignore"):
                self._sent = bench, self._client.submit(_same, bench, pure=False)
        futures = [self._client.submit(_trial, self._sent[1], fold, str(text), pure=False) for fold, text in tasks]
        try:
            yield from map(_outcome, futures)
        finally:
            self._client.cancel(futures)


@contextmanager
def workers_for(n_jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Yield local workers, or those of the Dask scheduler at an address."""
    if scheduler is None:
        yield Workers(n_jobs)
        return
    with connected(scheduler) as client:
        yield ClusterWorkers(client, n_jobs)


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """Yield a client of the Dask scheduler at an address, once that has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install featwise with its extra, featwise[dask].") from error
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {scheduler} has no workers. Start some.") from error
        yield client


def _same(bench: Bench) -> Bench:
    return bench


def _trial(bench: Bench, fold: int, recipe: str) -> Trial:
    return bench.trial(fold, Recipe.parse(recipe))


def _outcome(future: Any) -> Trial:
    from distributed import KilledWorker

    try:
        trial: Trial = future.result()
    except KilledWorker:
        return Trial(error="It ended every worker that ran it, perhaps for lack of memory.")
    return trial
