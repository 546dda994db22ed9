"""A connection to a Dask cluster on which no wait is endless.

Dask's own calls wait for as long as there is no worker, so each runs in a thread while the cluster is watched.
"""

import logging
import math
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from featwise.errors import InputError

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 30
"""How long the scheduler may be silent, as it is while it takes in a large table."""
_START_SECONDS = 60
"""How long the first worker may take to appear, and any to import featwise."""
_RESTART_SECONDS = 10
"""How long another worker may take to appear once the last is lost."""
_CLOSE_SECONDS = 2
_POLL_SECONDS = 0.2
_PROOF = "featwise.trials.workers:__name__"
"""Whoever can resolve this name has featwise and the libraries that it needs."""


class ClusterLost(InputError):
    """The cluster can do no more work."""


class Cluster:
    """A Dask ``client``, and a thread that watches its scheduler and workers."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self._name = client, f"The Dask scheduler at {address}"
        self._fault: str | None = None
        self._vacancy: str | None = None
        """What to say about there being no worker, while there is none."""
        self._ready, self._closed = threading.Event(), threading.Event()
        in_background(self._watch)

    def call(
        self, work: Callable[[], Result], deadline: float = math.inf, give_up: Callable[[], bool] = bool
    ) -> Result | None:
        """Return the result of work that uses the client, or ``None`` as soon as ``give_up`` says so.

        Raise ``ClusterLost`` if it cannot finish. Past the ``deadline``, that includes having no worker just now.
        """
        pending = None
        while pending is None or not wait([pending], _POLL_SECONDS).done:
            if give_up():
                return None
            if fault := self._fault or (time.monotonic() > deadline and self._vacancy):
                raise ClusterLost(fault)
            if pending is None and self._ready.wait(_POLL_SECONDS):
                pending = in_background(work)
        error = pending.exception()
        if error and (isinstance(error, CancelledError) or self.client.status != "running"):
            raise ClusterLost(self._fault or f"{self._name} was lost.") from error
        return pending.result()

    def get(self, *arguments: Any, **options: Any) -> Any:
        """Be the ``scheduler`` of a Dask computation."""
        return self.call(partial(self.client.get, *arguments, **options))

    def close(self) -> None:
        self._closed.set()
        wait([in_background(self.client.close)], _CLOSE_SECONDS)

    def _watch(self) -> None:
        try:
            self._check_scheduler()
            self._watch_workers()
        except ClusterLost as error:
            self._fault = str(error)
        except Exception:
            self._fault = f"{self._name} was lost."

    def _check_scheduler(self) -> None:
        try:
            in_background(partial(self.client.run_on_scheduler, pkgutil.resolve_name, _PROOF)).result(_START_SECONDS)
        except ImportError as error:
            raise ClusterLost(_lacking(self._name, error)) from error

    def _watch_workers(self) -> None:
        checked: set[str] = set()
        vacancy, until = f"{self._name} has no workers. Start some.", time.monotonic() + _START_SECONDS
        while not self._closed.is_set():
            workers = set(in_background(self.client.nthreads).result(_ANSWER_SECONDS))
            self._vacancy = None if workers else vacancy
            if workers:
                self._check_workers(workers - checked)
                checked |= workers
                self._ready.set()
                vacancy = f"{self._name} lost its last worker, whose log may say why."
                until = time.monotonic() + _RESTART_SECONDS
            elif time.monotonic() > until:
                raise ClusterLost(vacancy)
            self._closed.wait(_POLL_SECONDS)

    def _check_workers(self, workers: set[str]) -> None:
        """Refuse a worker that lacks featwise. It could not even read a task, and would never answer."""
        if not workers:
            return
        ask = partial(self.client.run, pkgutil.resolve_name, _PROOF, workers=sorted(workers), on_error="return")
        with suppress(TimeoutError):  # The scheduler deals with a worker that is busy or gone.
            for worker, answer in in_background(ask).result(_START_SECONDS).items():
                if isinstance(answer, ImportError):
                    raise ClusterLost(_lacking(f"The Dask worker at {worker}", answer))


@contextmanager
def connected(scheduler: str) -> Iterator[Cluster]:
    """Yield the cluster of the Dask scheduler at an address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install featwise with its extra, featwise[dask].") from error
    for name in ("distributed", "distributed.client"):  # They log tracebacks for what ClusterLost says in a line.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    cluster = Cluster(client, scheduler)
    try:
        yield cluster
    finally:
        cluster.close()


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start work in a thread for which, unlike an executor's, the program does not wait at its end."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _lacking(who: str, error: ImportError) -> str:
    return f"{who} cannot import featwise ({error}). Install the same featwise[dask] there, and start it again."
