"""Side-by-side timing, shared by the benchmarks."""

import argparse
import os
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

SHARED = Path(__file__).resolve().parents[2] / "shared"


def options(description):
    """Return a parser with the flags that every speed benchmark has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", default="", help="run only the rows whose name contains this")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, not the clock: for one thread, if busy")
    return parser


def seconds(work, threads=1, cpu=False, patience=1.0):
    """Return the best time of warm runs and the last result. Runs repeat, at least twice, for about ``patience`` s.

    Warm up slow work on a small input first: a first run of over 3 s is not repeated.
    """
    import numba

    clock = time.process_time if cpu else time.perf_counter
    os.environ["OMP_NUM_THREADS"] = str(threads)
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    times = []
    with threadpool_limits(threads):
        while len(times) < 2 or (sum(times) < patience and len(times) < 30):
            start = clock()
            result = work()
            times.append(clock() - start)
            if times[0] > 3:
                break
    return min(times), result


def header():
    print("| Work | Threads | featwise | Peer | Peer's time | Ratio | Same answer |\n|---|---|---|---|---|---|---|")


def compare(name, ours, peer_name, peer, args, same=None):
    """Print a Markdown row per thread count. ``ours`` and ``peer`` take that count; ``same`` compares their results."""
    if args.only not in name:
        return
    for threads in args.threads:
        mine, result = seconds(lambda threads=threads: ours(threads), threads, args.cpu)
        theirs, expected = seconds(lambda threads=threads: peer(threads), threads, args.cpu)
        agree = "other definition" if same is None else "yes" if same(result, expected) else "NO"
        cells = name, threads, f"{mine:.3g} s", peer_name, f"{theirs:.3g} s", f"{theirs / mine:.1f}x", agree
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
