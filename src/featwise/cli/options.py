"""Flags that several commands share. Import nothing heavy here: ``--help`` loads it."""

from collections.abc import Sequence
from os.path import expanduser
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from featwise.errors import InputError

Columns = Annotated[Sequence[str], Parameter(negative_iterable="", show_default=False)]
Json = Annotated[bool, Parameter(negative="", help="Print the result as JSON.")]
Jobs = Annotated[int | None, Parameter(help="Number of threads. The default is every core.")]
Seed = Annotated[int, Parameter(help="Seed of every random choice.")]
KnowledgeFile = Annotated[
    Path | None,
    Parameter(
        help="Your knowledge file, if not the default one.",
        converter=lambda _, tokens: Path(expanduser(tokens[0].value)),  # noqa: PTH111
    ),
]
Costs = Annotated[
    list[str] | None,
    Parameter(
        negative="",
        allow_leading_hyphen=True,
        help="LABEL=N: missing this class costs N, and any other error 1. Repeat for more.",
    ),
]
Scheduler = Annotated[str | None, Parameter(help="Address of a Dask scheduler on which to run the trials.")]
Independent = Annotated[
    bool, Parameter(negative="", help="The rows are unrelated: do not look for copies, entities or drift in time.")
]


def parse_costs(texts: list[str] | None) -> dict[object, float] | None:
    costs: dict[object, float] = {}
    for text in texts or ():
        label, equals, number = text.rpartition("=")
        if label.strip() in costs:
            raise InputError(f"--cost names the class {label.strip()!r} twice. Give each class one cost.")
        try:
            costs[label.strip()] = float(number if equals else "")
        except ValueError as error:
            raise InputError(f"--cost takes LABEL=N, as in fraud=20, not {text!r}.") from error
    return costs or None
