"""Running one case in a process of its own, within limits of time and memory. It needs Linux."""

import json
import os
import re
import resource
import signal
import sys
import tempfile
import time
import warnings
from pathlib import Path

from numba.core import event
from threadpoolctl import threadpool_limits

from featwise.errors import FeatwiseWarning, InputError

_QUICK = 0.1
_COMPILING_SECONDS = 30
_SAMPLED = re.compile(r"sample|a random|judged against")


class _Compiling(event.Listener):
    """A run that compiles a kernel gets more time, and does not count."""

    def __init__(self, limit, cpu):
        self.limit, self.cpu, self.seen = limit, cpu, False

    def on_start(self, _):
        self.seen = True
        _end_after(_COMPILING_SECONDS, self.cpu)

    def on_end(self, _):
        _end_after(self.limit + 5, self.cpu)


def forked(prepare, threads, limit, cpu, memory):
    """Time the function that ``prepare`` returns in a copy of this process. Its peak is the memory that it adds."""
    clock = _cpu_seconds if cpu else time.perf_counter

    def child(log):
        def tell(**figures):
            print(json.dumps(figures), file=log, flush=True)

        warnings.simplefilter("ignore")
        try:
            work = prepare()
            warnings.simplefilter("always", FeatwiseWarning)
            warnings.showwarning = lambda note, *_, **__: _SAMPLED.search(str(note)) and tell(sampled=str(note))
            Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from what is held now.
            tell(before=peak_megabytes("self"))
            times = []
            with threadpool_limits(threads):
                while len(times) < 5 and sum(times) < _QUICK:
                    with event.install_listener("numba:compile", compiling := _Compiling(limit, cpu)):
                        _end_after(limit, cpu)
                        start = clock()
                        work()
                        times += [] if compiling.seen else [clock() - start]
            tell(outcome="done", seconds=min(times), peak=peak_megabytes("self"))
        except InputError as error:
            tell(outcome="refused", message=str(error))
        except Exception as error:
            tell(outcome="failed", message=repr(error)[:300])

    record, _, text = _watched(child, threads, limit, memory)
    for line in text.splitlines():
        record |= json.loads(line)
    return record | {"peak": max(0, record["peak"] - record.pop("before", record["peak"]))}


def command(arguments, threads, limit, cpu, memory):
    """Time a whole run of the command line, with its imports. Its peak is all its memory."""

    def child(log):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(log.fileno(), 2)
        _end_after(limit, cpu)
        os.execv(sys.executable, [sys.executable, "-m", "featwise", *map(str, arguments)])

    start = time.perf_counter()
    record, usage, notes = _watched(child, threads, limit, memory, executes=True)
    if record["outcome"] == "done":
        record["seconds"] = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - start
    elif record["outcome"] in ("refused", "failed"):
        record["message"] = notes.strip().rpartition("\n")[2][:300]
    return record


def peak_megabytes(pid):
    """Return the most memory that a process has held, or 0 if it has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def _cpu_seconds():
    """Unlike ``time.process_time``, this stays exact while a timer runs."""
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def _end_after(limit, cpu):
    signal.setitimer(signal.ITIMER_PROF if cpu else signal.ITIMER_REAL, limit)


def _watched(child, threads, limit, memory, executes=False):
    """Run ``child`` with a file to write to. Return how it ended, its use of resources, and what it wrote."""
    with tempfile.TemporaryFile("w+") as log:
        started, starting = os.pipe()
        if not (pid := os.fork()):
            try:
                os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads)))
                child(log)
            finally:
                os._exit(0)
        os.close(starting)
        if executes:  # The pipe closes when the program replaces the copy, whose memory must not count.
            os.read(started, 1)
        os.close(started)
        peak, pause = 0, 0.002
        while not (ended := os.wait4(pid, os.WNOHANG))[0]:
            if (peak := max(peak, peak_megabytes(pid))) > 1000 * memory:
                os.kill(pid, signal.SIGKILL)
            time.sleep(pause := min(1.2 * pause, 0.02))
        outcomes = {
            0: "done",
            2: "refused",
            -signal.SIGPROF: "slow",
            -signal.SIGALRM: "slow",
            -signal.SIGKILL: "memory",
        }
        outcome = outcomes.get(os.waitstatus_to_exitcode(ended[1]), "failed")
        log.seek(0)
        return {"outcome": outcome, "limit": limit, "peak": peak}, ended[2], log.read()
