"""Results go to standard output, and notes and progress to standard error. The user's text stays text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table

from featwise.strict_json import to_json

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 10_000


def plain(text: object) -> str:
    """Spell out the control characters with which a name could steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup, and wraps no lines when piped."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    console().print(plain(text), style=style)


def bullets(items: Iterable[str]) -> None:
    """Print a list whose wrapped lines are indented."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for item in items:
        grid.add_row("-", plain(item))
    _print_trimmed(grid)


def _print_trimmed(table: Table) -> None:
    """Print a table without the spaces that pad its lines."""
    out = console()
    with out.capture() as capture:
        out.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def note(text: str) -> None:
    console(stderr=True).print(plain(text), style="dim")


def fail(text: str) -> int:
    console(stderr=True).print(f"Error: {plain(text)}", style="red")
    return 2


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    """Print a table. The columns in ``left`` hold text and may wrap; the others are aligned as numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, header in enumerate(headers):
        table.add_column(plain(header), justify="left" if i in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    _print_trimmed(table)


def show_json(value: object) -> None:
    print(to_json(value))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield ``report(stage, done, total)``: a bar on a terminal, and one line per stage elsewhere."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    errors = console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=errors, transient=True, redirect_stdout=False)
    task = bar.add_task("Working", total=None)
    stages: set[str] = set()

    def report(stage: str, done: int, total: int) -> None:
        bar.update(task, description=plain(stage), completed=done, total=total)
        if not errors.is_terminal and stage not in stages:
            stages.add(stage)
            note(f"{stage} ...")

    if not errors.is_terminal:
        yield report
        return
    with bar:
        yield report
