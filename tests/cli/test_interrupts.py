"""Ctrl-C stops a run, wherever it arrives."""

import signal
import threading

import numpy as np
import pytest

import featwise as fw
from featwise.interrupts import unwrapping_interrupts
from featwise.kernels.compile import kernel
from featwise.trials.cross_validation import CrossValidator
from tests.support import base_table


@kernel()
def spin(steps):
    values = np.ones(2)
    for _ in range(steps):
        values[0] = np.sin(values[0])
    return values, values


def test_ctrl_c_leaves_a_kernel_as_keyboard_interrupt():
    spin(1)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                spin(10_000_000)
    finally:
        signal.signal(signal.SIGINT, previous)


@pytest.fixture
def calls(monkeypatch):
    """The trials begun, of which the seventh is interrupted as one in a kernel is."""
    begun, run = [], CrossValidator._run

    def interrupted(*arguments):
        begun.append(arguments)
        if len(begun) == 7:
            raise SystemError("returned a result with an exception set") from KeyboardInterrupt()
        return run(*arguments)

    monkeypatch.setattr(CrossValidator, "_run", interrupted)
    return begun


def test_a_wrapped_interrupt_ends_the_search_with_the_best_so_far(calls):
    advice = fw.Advisor(classifier="lda", n_jobs=1).fit(*base_table()).advice_
    assert (advice.stopped, len(calls)) == ("interrupt", 7)
    assert not [candidate for candidate in advice.candidates if candidate.error]


@pytest.mark.parametrize("name", ["compare", "lab"])
def test_a_wrapped_interrupt_ends_a_command(command, table, calls, name):
    recipes = [f"pca(k={k}) > lda" for k in (1, 2, 3)]
    lab = ["run", table, "--knowledge", table.with_name("k"), *(f"--recipe={recipe}" for recipe in recipes)]
    code, _, errors = command(name, *(lab if name == "lab" else [table, *recipes]), "--jobs", 1)
    assert (code, errors.splitlines()[-1], len(calls)) == (130, "Interrupted.", 7)


def test_an_error_after_an_interrupt_that_was_handled_stays_an_error():
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        with pytest.raises(ValueError, match="plain"), unwrapping_interrupts():
            raise ValueError("plain")  # noqa: B904


_PROGRAM = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)

def press():
    signal.raise_signal(signal.SIGINT)

def press_unchained():
    try:
        press()
    except KeyboardInterrupt:
        pass
    raise ImportError("initialization failed")

def press_in_finaliser():
    type("Doomed", (), {"__del__": lambda self: press()})()
    for _ in range(500):
        time.sleep(0.01)

class Finder:
    def find_spec(self, name, *_):
        if name == "cyclopts":
            globals()[sys.argv.pop()]()

sys.meta_path.insert(0, Finder())
from featwise.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize("how", ["press", "press_unchained", "press_in_finaliser"])
def test_ctrl_c_during_the_imports_prints_one_line(python, how):
    done = python("-c", _PROGRAM, "methods", how)
    assert (done.returncode, done.stderr.strip()) == (130, b"Interrupted.")
