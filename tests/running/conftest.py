import os
import subprocess
import sys

import numpy as np
import pytest

from tests.support import base_frame


@pytest.fixture
def table(tmp_path):
    """A file with the columns a, row_id, b to f and y, of which c and e tell the classes apart."""
    frame, y = base_frame()
    frame.insert(1, "row_id", np.arange(1001, 1121))
    frame.assign(y=y).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


@pytest.fixture
def python():
    """Run Python in a process of its own, with further environment variables."""

    def run(*arguments, **variables):
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, env=environment, timeout=120)

    return run
