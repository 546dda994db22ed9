"""What ``apply`` did, in words."""

import shlex
from collections.abc import Iterator
from typing import Any

from featwise.cli import terminal
from featwise.errors import listed


def show(summary: dict[str, Any]) -> None:
    """Print what ``--json`` would, as notes if the table itself goes to standard output."""
    output = summary["output"]
    say = terminal.say if output["file"] else terminal.note
    if respelled := summary["respelled_on_reading"]:
        say(f"Reading tidied {_cells(respelled)}")
    for step in summary["steps"]:
        say(f"{step['step']}: {'; '.join(_effects(step)) or 'changed nothing'}")
    size = f"{_count(output['rows'], 'row')} × {_count(len(output['columns']), 'column')}"
    say(f"Wrote {size} to {output['file'] or 'standard output'}.")
    if summary["model"]:
        say(f"Saved the fitted steps. For new rows: featwise transform {shlex.quote(summary['model'])} FILE")
    if summary["read_labels"]:
        first, *others = summary["input"]["files"]
        command = ["featwise", "compare", "COMBINED_FILE" if others else first, f"{summary['recipe']} > logistic"]
        command += [
            "--target",
            summary["target"],
            *(part for name in summary["withheld"] for part in ("--ignore", name)),
        ]
        terminal.note(
            "This table was made with the help of the labels, so cross-validating on it would give too high a score. "
            f"For an honest one: {shlex.join(command)}"
        )


def _effects(step: dict[str, Any]) -> Iterator[str]:
    if step["outliers"] is not None:
        yield f"found outliers in {_count(step['outliers'], 'row')}"
    if step["rows_dropped"]:
        yield f"dropped {_count(step['rows_dropped'], 'row')}"
    if step["rows_merged"]:
        yield f"merged {step['rows'] + step['rows_merged']:,} rows into {step['rows']:,}"
    if step["cells"]:
        yield f"changed {_cells(step['cells'])}"
    for column, standards in list((step["spellings"] or {}).items())[:8]:
        pairs = (f"{old!r} → {new!r}" for new, olds in standards.items() for old in olds if old != new)
        yield f"in {column}, {listed(pairs, 4)}"
    for verb in ("removed", "added"):
        if step[verb]:
            yield f"{verb} {_count(len(step[verb]), 'column')} ({listed(step[verb])})"


def _cells(counts: dict[str, int]) -> str:
    return f"{_count(sum(counts.values()), 'cell')} ({listed(f'{name}: {n:,}' for name, n in counts.items())})"


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
