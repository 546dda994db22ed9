"""What featwise raises and warns."""

import difflib
import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy; the command line exits with 2."""


class FeatwiseWarning(UserWarning):
    """Something about the input that the user should know."""


def warn(message: str) -> None:
    warnings.warn(message, FeatwiseWarning, stacklevel=3)


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not among ``known``, with the nearest one."""
    names = list(known)
    folded = {option.casefold(): option for option in names}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    hint = f"Did you mean {folded[nearest[0]]!r}?" if nearest else f"Choose from {listed(names, 12)}."
    return InputError(f"Unknown {what} {name!r}. {hint}")


def listed(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, cutting a long list short."""
    items = [str(name) for name in names]
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
