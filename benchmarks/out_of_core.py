"""Rank a folder of Parquet files on two Dask workers that have far less memory than it, and check the scores.

The files are written to a temporary folder and deleted afterwards. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from distributed import Client, LocalCluster
from pyarrow import parquet
from scale_process import peak_megabytes

WIDTH, ROWS_PER_FILE, OFFSET = 50, 250_000, 1e9


def write(folder, files):
    """Write the table. Return its ANOVA scores, from sums that are taken before the offset is added."""
    rng, sums = np.random.default_rng(4), np.zeros((3, 3, WIDTH))
    for i in range(files):
        y = rng.choice(3, ROWS_PER_FILE, p=[0.7, 0.28, 0.02])
        X = rng.random((WIDTH, ROWS_PER_FILE))
        X[:5] += np.outer([0.3, 0.1, 0.03, 0.01, 0.003], y)
        members = np.eye(3)[y]
        sums += [np.outer(members.sum(axis=0), np.ones(WIDTH)), (X @ members).T, ((X * X) @ members).T]
        X[1] += OFFSET
        shops = pa.array([f"shop {k}" for k in range(i, i + 6)]).take(rng.integers(4, size=len(y)) + y)
        table = pa.table({f"x{j}": column for j, column in enumerate(X)} | {"shop": shops, "label": y})
        parquet.write_table(table, folder / f"{i:03}.parquet", compression="none", use_dictionary=["shop", "label"])
    counts, totals, squares = sums
    between = (counts * (totals / counts - totals.sum(axis=0) / counts.sum(axis=0)) ** 2).sum(axis=0)
    return (between / 2) / ((squares - totals**2 / counts).sum(axis=0) / (counts.sum(axis=0) - 3))


def rank(folder, address, methods):
    """Return the command's result, its peak memory and its CPU time."""
    flags = [word for method in methods for word in ("-m", method)]
    with tempfile.TemporaryFile() as out:
        arguments = [sys.executable, "-m", "featwise", "rank", folder, "--json", "--scheduler", address, *flags]
        process, peak = subprocess.Popen(arguments, stdout=out), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.05)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode:
            sys.exit("featwise rank failed.")
        out.seek(0)
        return json.load(out), peak, ended[2].ru_utime + ended[2].ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=4)
    parser.add_argument("--limit", default="1GB", help="memory of each worker")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        expected = write(Path(name), max(1, round(args.gigabytes * 1e9 / (8 * WIDTH * ROWS_PER_FILE))))
        size = sum(file.stat().st_size for file in Path(name).iterdir()) / 1e9
        settings = {"threads_per_worker": 1, "memory_limit": args.limit, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
            workers, start = sorted(client.run(os.getpid).values()), time.perf_counter()
            result, peak, seconds = rank(name, cluster.scheduler_address, ["anova", "su"])
            elapsed = time.perf_counter() - start
            if sorted(client.run(os.getpid).values()) != workers:
                sys.exit("A worker was restarted.")
            peaks = " and ".join(f"{peak_megabytes(pid):,.0f}" for pid in workers)
            busy = sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in workers)
    scores = {feature["name"]: feature["results"]["anova"]["score"] for feature in result["features"]}
    error = np.abs(np.array([scores[f"x{j}"] for j in range(WIDTH)]) / expected - 1)
    print(f"{size:.2f} GB, {result['data']['rows']:,} rows × {result['data']['features']} features: {elapsed:.0f} s")
    print(f"Workers limited to {args.limit}: peaks of {peaks} MB, {busy:.0f} s of CPU time together")
    print(f"Command: peak of {peak:,.0f} MB, {seconds:.0f} s of CPU time")
    print(f"Largest relative error of F: {np.delete(error, 1).max():.1g}; with an offset of 1e9: {error[1]:.1g}")
    print("Best:", ", ".join(list(scores)[:6]))


if __name__ == "__main__":
    main()
