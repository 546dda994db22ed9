"""``featwise example``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from featwise.cli import terminal


def example(name: str | None = None, /, *, out: Annotated[Path | None, Parameter(alias="-o")] = None) -> None:
    """Write an example table as CSV, with the class in the last column.

    Example: featwise example wine -o wine.csv

    Parameters
    ----------
    name
        Which table. Without a name, they are listed.
    out
        File to write. The default is standard output.
    """
    from featwise.errors import InputError, listed
    from featwise.files.write import check_output, write_table
    from featwise.lab.examples import EXAMPLES, example_table

    if name is None:
        if out is not None:
            raise InputError(f"Name the example to write: {listed(EXAMPLES, len(EXAMPLES))}.")
        terminal.show_table(("Name", "Table"), [(key, about) for key, (about, _) in EXAMPLES.items()], left=(0, 1))
        return
    check_output(out)
    frame = example_table(name)
    write_table(frame, out)
    if out is not None:
        terminal.note(f"Wrote {len(frame):,} rows to {out}. The class is in the last column, {frame.columns[-1]!r}.")
