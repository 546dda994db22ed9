"""Timing Weka's attribute evaluators inside one warm JVM. It needs a JDK and Debian's ``weka`` package."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

JAR = Path("/usr/share/java/weka.jar")


@contextmanager
def weka(cpu=False):
    """Yield ``time(X, y, evaluator, *options)``, which returns the best seconds, reading excluded, and the result.

    The result is a score per column, or the columns that best-first search selects with a subset evaluator::

        with weka() as time:
            seconds, scores = time(X, y, "ReliefFAttributeEval", "-K", "10")
    """
    command = ["java", "-Xmx3g", "-cp", JAR, Path(__file__).with_name("WekaTimer.java"), str(cpu)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java,
    ):

        def time(X, y, evaluator, *options):
            path = Path(folder) / "table.arff"
            _write_arff(pd.DataFrame(X), y, path)
            print(path, evaluator, *options, sep="\t", file=java.stdin, flush=True)
            seconds, *result = map(float, java.stdout.readline().split())
            return seconds, np.array(result)

        yield time


def _write_arff(frame, y, path):
    """Write nominal columns and the labels as codes, so that no name or level needs quoting."""
    header, columns = ["@relation table"], []
    for j, column in enumerate([*(column for _, column in frame.items()), pd.Series(y, dtype="category")]):
        if column.dtype.kind in "iuf":
            header.append(f"@attribute a{j} numeric")
            columns.append(column.to_numpy(np.float64))
        else:
            levels = pd.Categorical(column)
            header.append(f"@attribute a{j} {{{','.join(map(str, range(max(1, len(levels.categories)))))}}}")
            columns.append(np.where(levels.codes < 0, np.nan, levels.codes))
    rows = pd.DataFrame(np.column_stack(columns)).to_csv(header=False, index=False, na_rep="?", float_format="%.17g")
    path.write_text("\n".join([*header, "@data", rows]))
