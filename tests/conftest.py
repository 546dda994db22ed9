import os

import pytest
from hypothesis import settings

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
