"""Where trials run: in this process's threads, or on a Dask cluster."""

import math
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from featwise.kernels.threads import imap, thread_count
from featwise.recipes.recipe import Recipe
from featwise.trials.cluster import Cluster, connected, in_background
from featwise.trials.trial import Bench, Trial

Task = tuple[int, Recipe]
"""A fold's number and a recipe."""
_LARGE_BYTES = 128 * 2**20
"""Each running trial holds about two copies of the table, so past this size half as many run at once."""


class Workers:
    """Runs trials in a pool of threads."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def run(
        self, bench: Bench, tasks: Sequence[Task], deadline: float = math.inf, give_up: Callable[[], bool] = bool
    ) -> Generator[Trial, None, None]:
        """Yield the tasks' trials in order. Closing the iterator cancels those that have not begun.

        Threads always finish a trial. A cluster may not: see ``Cluster.call`` for ``deadline`` and ``give_up``.
        """
        threads = thread_count(self.n_jobs) // (2 if bench.data.table.nbytes > _LARGE_BYTES else 1)
        yield from imap(lambda task: bench.trial(*task), tasks, max(1, threads))


class ClusterWorkers(Workers):
    """Runs trials on a Dask cluster, to which each table is sent once."""

    def __init__(self, cluster: Cluster, n_jobs: int | None = None) -> None:
        super().__init__(n_jobs)
        self._cluster = cluster
        self._sent: tuple[Bench, Any] | None = None

    def run(
        self, bench: Bench, tasks: Sequence[Task], deadline: float = math.inf, give_up: Callable[[], bool] = bool
    ) -> Generator[Trial, None, None]:
        with warnings.catch_warnings(action="ignore"):
            futures = self._cluster.call(partial(self._submit, bench, tasks), deadline, give_up) or []
        try:
            for future in futures:
                if (trial := self._cluster.call(partial(_outcome, future), deadline, give_up)) is None:
                    return
                yield trial
        finally:
            in_background(partial(self._cluster.client.cancel, futures))

    def _submit(self, bench: Bench, tasks: Sequence[Task]) -> list[Any]:
        submit = partial(self._cluster.client.submit, pure=False)
        if self._sent is None or self._sent[0] is not bench:
            # Unlike scattered data, a task stays with the scheduler, which can redo it when a worker is lost.
            self._sent = bench, submit(_same, bench)
        return [submit(_trial, self._sent[1], fold, str(recipe)) for fold, recipe in tasks]


@contextmanager
def workers_for(n_jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Yield local workers, or those of the Dask scheduler at an address."""
    if scheduler is None:
        yield Workers(n_jobs)
        return
    with connected(scheduler) as cluster:
        yield ClusterWorkers(cluster, n_jobs)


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
