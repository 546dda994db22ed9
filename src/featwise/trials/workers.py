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
from featwise.trials.cross_validation import CrossValidator, Trial

Job = tuple[int, Recipe]
"""A fold's number and a recipe."""
_LARGE_BYTES = 128 * 2**20
"""Each running trial holds about two copies of the table, so past this size half as many run at once."""


class Workers:
    """Runs trials in a pool of threads."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def run(
        self,
        validator: CrossValidator,
        jobs: Sequence[Job],
        deadline: float = math.inf,
        give_up: Callable[[], bool] = bool,
    ) -> Generator[Trial, None, None]:
        """Yield the jobs' trials in order. Closing the iterator cancels those that have not begun.

        Threads always finish a trial. A cluster may not: see ``Cluster.call`` for ``deadline`` and ``give_up``.
        """
        threads = thread_count(self.n_jobs) // (2 if validator.data.table.nbytes > _LARGE_BYTES else 1)
        yield from imap(lambda job: validator.trial(*job), jobs, max(1, threads))


class ClusterWorkers(Workers):
    """Runs trials on a Dask cluster, to which each table is sent once."""

    def __init__(self, cluster: Cluster, n_jobs: int | None = None) -> None:
        super().__init__(n_jobs)
        self._cluster = cluster
        self._sent: tuple[CrossValidator, Any] | None = None

    def run(
        self,
        validator: CrossValidator,
        jobs: Sequence[Job],
        deadline: float = math.inf,
        give_up: Callable[[], bool] = bool,
    ) -> Generator[Trial, None, None]:
        with warnings.catch_warnings(action="ignore"):
            futures = self._cluster.call(partial(self._submit, validator, jobs), deadline, give_up) or []
        try:
            for future in futures:
                if (trial := self._cluster.call(partial(_outcome, future), deadline, give_up)) is None:
                    return
                yield trial
        finally:
            in_background(partial(self._cluster.client.cancel, futures))

    def _submit(self, validator: CrossValidator, jobs: Sequence[Job]) -> list[Any]:
        submit = partial(self._cluster.client.submit, pure=False)
        if self._sent is None or self._sent[0] is not validator:
            # Unlike scattered data, a task stays with the scheduler, which can redo it when a worker is lost.
            self._sent = validator, submit(_same, validator)
        return [submit(_trial, self._sent[1], fold, recipe) for fold, recipe in jobs]


@contextmanager
def workers_for(n_jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Yield local workers, or those of the Dask scheduler at an address."""
    if scheduler is None:
        yield Workers(n_jobs)
        return
    with connected(scheduler) as cluster:
        yield ClusterWorkers(cluster, n_jobs)


def _same(validator: CrossValidator) -> CrossValidator:
    return validator


def _trial(validator: CrossValidator, fold: int, recipe: Recipe) -> Trial:
    return validator.trial(fold, recipe)


def _outcome(future: Any) -> Trial:
    from distributed import KilledWorker

    try:
        trial: Trial = future.result()
    except KilledWorker:
        return Trial(error="It ended every worker that ran it, perhaps for lack of memory.")
    return trial
