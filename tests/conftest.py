import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings

from tests.support import base_frame

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
os.environ.setdefault("COLUMNS", "120")


@pytest.fixture(autouse=True, scope="session")
def no_personal_knowledge(tmp_path_factory):
    os.environ["FEATWISE_KNOWLEDGE"] = str(tmp_path_factory.mktemp("home") / "knowledge.sqlite")


@pytest.fixture
def command(capsys):
    """Run the command line in this process, and return its exit code, output and errors."""
    from featwise.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return (code, *capsys.readouterr())

    return run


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
