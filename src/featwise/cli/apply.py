"""``featwise apply``."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from featwise.cli import terminal
from featwise.cli.options import Columns, Jobs, Json, Seed
from featwise.cli.predict import Output
from featwise.cli.reading import File, Reading
from featwise.cli.terminal import counted
from featwise.errors import InputError, listed
from featwise.workflows.reading import Combining

if TYPE_CHECKING:
    from featwise.workflows.apply.changes import Change
    from featwise.workflows.apply.run import Applied

Switch = Annotated[bool, Parameter(negative="")]
_COMBINING = Parameter(
    name="*", group=Group("Adding other files", sort_key=2), negative_iterable="", show_default=False
)


def apply(
    file: File,
    recipe: str,
    *,
    out: Output = None,
    save: Path | None = None,
    carry: Columns = (),
    use: Columns = (),
    no_target: Switch = False,
    fill_class_means: Switch = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
    reading: Reading | None = None,
    combining: Annotated[Combining | None, _COMBINING] = None,
) -> None:
    """Clean, select, extract or fuse a table's features, with no classifier.

    Writes the new table and says what each step changed. The target, and the columns that the recipe leaves alone,
    are copied as you wrote them. If no step needs labels, the last column is the target only if it looks like classes.

    A table made with the help of the labels would inflate any cross-validation on it. For such a recipe the fitted
    steps are also saved, for "transform"; get its score from "compare".

    Example: featwise apply raw.csv "codes > impute > outliers(rule=iqr)" -o clean.csv

    Parameters
    ----------
    recipe
        Steps joined by >, in quotes. "featwise methods" lists them; none changes nothing.
    save
        Save the fitted steps for "transform". If a step reads the labels, the default is OUT.featwise.
    carry
        Columns to copy to the output and hide from the recipe, as is done with identifiers. May be repeated.
    use
        Columns to give to the recipe although they look like identifiers. May be repeated.
    no_target
        The file has no column of labels.
    fill_class_means
        Let impute_class write each class's own means, which reveal the label.
    """
    from featwise.recipes.recipe import Recipe
    from featwise.workflows.apply.run import apply_file
    from featwise.workflows.apply.settings import ApplySettings

    reading = reading or Reading()
    out = None if out == Path("-") else out
    if save == Path("-"):
        raise InputError("The fitted steps cannot go to standard output. Give --save a file.")
    settings = ApplySettings(Recipe.parse(recipe), carry, use, reading.ignore, no_target, fill_class_means, seed, jobs)
    if json and out is None:
        raise InputError("With --json the table cannot go to standard output as well. Give -o FILE.")
    applied = apply_file(file, reading, combining or Combining(), settings, out, save)
    if json:
        terminal.show_json(applied.to_dict())
    else:
        _show(applied)


def _show(applied: "Applied") -> None:
    """Say what was done, in notes if the table itself goes to standard output."""
    files, (rows, columns) = applied.files, applied.frame.shape
    say = terminal.say if files.out else terminal.note
    if applied.respelled:
        say(f"Reading tidied {_cells(applied.respelled)}")
    for step in applied.steps:
        say(f"{step.step}: {'; '.join(_effects(step)) or 'changed nothing'}")
    say(f"Wrote {counted(rows, 'row')} × {counted(columns, 'column')} to {files.out or 'standard output'}.")
    if files.save:
        say(f"Saved the fitted steps. For new rows: featwise transform {shlex.quote(str(files.save))} FILE")
    if applied.read_labels:
        file = files.inputs[0] if len(files.inputs) == 1 else "COMBINED_FILE"
        command = ["featwise", "compare", file, f"{applied.recipe} > logistic", "--target", str(applied.target)]
        command += [part for name in applied.withheld for part in ("--ignore", name)]
        terminal.note(
            "This table was made with the help of the labels, so cross-validating on it would give too high a score. "
            f"For an honest one: {shlex.join(command)}"
        )


def _effects(step: "Change") -> Iterator[str]:
    if step.outliers is not None:
        yield f"found outliers in {counted(step.outliers, 'row')}"
    if step.rows_dropped:
        yield f"dropped {counted(step.rows_dropped, 'row')}"
    if step.rows_merged:
        yield f"merged {step.rows + step.rows_merged:,} rows into {step.rows:,}"
    if step.cells:
        yield f"changed {_cells(step.cells)}"
    for column, standards in list((step.spellings or {}).items())[:8]:
        pairs = (f"{old!r} → {new!r}" for new, olds in standards.items() for old in olds if old != new)
        yield f"in {column}, {listed(pairs, 4)}"
    for verb, names in (("removed", step.removed), ("added", step.added)):
        if names:
            yield f"{verb} {counted(len(names), 'column')} ({listed(names)})"


def _cells(counts: dict[str, int]) -> str:
    return f"{counted(sum(counts.values()), 'cell')} ({listed(f'{name}: {n:,}' for name, n in counts.items())})"
