"""The process in which a command runs: its streams, its signals and its garbage collector."""

import atexit
import gc
import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_AGAIN_SECONDS = 0.02


def utf8_output() -> None:
    """Write UTF-8 to pipes and files, whatever the code page. A terminal gets escapes for the letters that it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def as_program() -> Iterator[None]:
    """Set up a process that ends after this block, and in which Ctrl-C is neither lost nor shown as a traceback."""
    # Searching freshly imported libraries for garbage, and again at exit, would take a third of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # A background job ignores Ctrl-C.
        yield
        return
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _interrupt_again
    try:
        yield
    except Exception as error:
        if pressed:  # A compiled module that is interrupted while it loads raises an error with no trace of that.
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Repeat a Ctrl-C that arrived in a finaliser or a C callback, where Python would print it and carry on."""
    if issubclass(unraisable.exc_type, KeyboardInterrupt):
        threading.Timer(_AGAIN_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)
