"""Keeping Ctrl-C a ``KeyboardInterrupt``.

Numba turns one that arrives in a kernel into a ``SystemError``, and other libraries wrap it in errors of their own.
Code that takes an error for a failed fit would then carry on.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


def raise_if_interrupt(error: BaseException, earlier: BaseException | None) -> None:
    """Raise ``KeyboardInterrupt`` if one led to ``error``, other than the ``earlier`` one that was being handled."""
    pending: list[BaseException | None] = [error]
    seen = {id(earlier)}
    while pending:
        if (link := pending.pop()) is None or id(link) in seen:
            continue
        if isinstance(link, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        seen.add(id(link))
        pending += [link.__cause__, link.__context__, *(link.exceptions if isinstance(link, ExceptionGroup) else ())]


@contextmanager
def unwrapping_interrupts() -> Iterator[None]:
    """Let an error that Ctrl-C caused leave the block as ``KeyboardInterrupt``."""
    earlier = sys.exception()
    try:
        yield
    except Exception as error:
        raise_if_interrupt(error, earlier)
        raise
