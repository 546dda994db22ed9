"""``featwise lab``."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from featwise.cli import terminal
from featwise.cli.options import Jobs, Json, KnowledgeFile, Scheduler, Seed
from featwise.cli.reading import Reading
from featwise.cli.rules import show_rules
from featwise.errors import InputError

if TYPE_CHECKING:
    from featwise.knowledge.store import Store

lab = App(
    name="lab", help="Run experiments and learn rules from them.\n\nExample: featwise lab loop my-tables --generated 20"
)
Flag = Annotated[bool, Parameter(negative="")]
Out = Annotated[Path, Parameter(name=["--out", "-o"])]


@Parameter(name="*", negative_iterable="")
@dataclass(kw_only=True)
class Experiments:
    generated: int = 0
    """Also run on this many generated tables, numbered from --first."""
    first: int = 0
    """Number of the first generated table."""
    recipe: list[str] = field(default_factory=list)
    """A recipe to try; repeat for more. The default is the shipped portfolio."""
    max_rows: int = 1500
    """Sample taller tables down to this."""
    folds: int = 3
    """Number of folds."""
    seed: Seed = 0
    jobs: Jobs = None
    scheduler: Scheduler = None


@lab.command(sort_key=0)
def generate(
    out: Out,
    *,
    count: int = 1,
    seed: Seed = 0,
    design: Annotated[list[str] | None, Parameter(name="--set", negative="")] = None,
) -> None:
    """Write generated tables as CSV, each with a note of which columns matter.

    Example: featwise lab generate tables --count 5 --set rows=500 --set concept=parity

    Parameters
    ----------
    out
        The folder to write to.
    count
        How many tables. Their seeds count up from --seed.
    design
        NAME=VALUE, for rows, features, classes, concept, irrelevant_share, noise, correlation, skew, missing_share,
        imbalance and more; see docs/knowledge.md. Without any, each table gets a random design.
    """
    from featwise.atomic import check_writable
    from featwise.lab.datasets import parse_design, write_generated
    from featwise.lab.design import random_design
    from featwise.methods.base import check_number

    check_number("--count", count, 1, 100_000, whole=True)
    check_writable(out / f"generated-{seed}.csv")
    for number in range(seed, seed + count):
        terminal.say(str(write_generated(out, number, parse_design(design) if design else random_design(number))))


@lab.command(sort_key=1)
def run(
    *tables: Path,
    experiments: Experiments | None = None,
    knowledge: KnowledgeFile = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Try recipes on tables and record the results. A rerun does only what is missing.

    Example: featwise lab run my-tables --recipe knn --recipe "npar > knn"

    Parameters
    ----------
    tables
        Files, or folders of them. Their names, profiles and results are stored, and none of their cells.
    """
    tally = _run(tables, experiments or Experiments(), knowledge, reading or Reading())
    if json:
        terminal.show_json(tally)
    else:
        terminal.say(_TALLY.format(**tally))


@lab.command(sort_key=2)
def induce(*, real: Flag = False, local: Flag = False, knowledge: KnowledgeFile = None, json: Json = False) -> None:
    """Find where one reducer or classifier beats another, and store that as rules.

    Example: featwise lab induce

    Parameters
    ----------
    real
        Learn from each half of the real tables, not from the generated ones.
    local
        Let the rules bound the measures of local regions too.
    """
    from featwise.lab.learning import learn_rules

    show_rules(learn_rules(_writable(knowledge), real=real, local=local), json)


@lab.command(sort_key=3)
def validate(*, knowledge: KnowledgeFile = None, json: Json = False) -> None:
    """Try each rule on the real tables that did not produce it, and update its record.

    Example: featwise lab validate
    """
    from featwise.lab.learning import check_rules

    show_rules(check_rules(_writable(knowledge)), json)


@lab.command(sort_key=4)
def loop(
    *tables: Path,
    experiments: Experiments | None = None,
    knowledge: KnowledgeFile = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Generate, run, induce from the generated and the real tables, and validate, in one go.

    Example: featwise lab loop my-tables --generated 20 --first 1000

    Parameters
    ----------
    tables
        Real tables: files, or folders of them.
    """
    from featwise.knowledge.store import Store
    from featwise.lab.learning import learn_rules

    terminal.note(_TALLY.format(**_run(tables, experiments or Experiments(), knowledge, reading or Reading())))
    for real in (False, True):
        learn_rules(Store(knowledge), real=real)
    validate(knowledge=knowledge, json=json)


@lab.command(sort_key=5)
def export(out: Out, *, knowledge: KnowledgeFile = None) -> None:
    """Write a knowledge file's results, and the rules that follow from them, in the form that featwise ships.

    Example: featwise lab export src/featwise/knowledge/shipped --knowledge lab.sqlite
    """
    from featwise.files.write import check_output
    from featwise.knowledge.store import Store
    from featwise.lab.learning import to_ship

    store = Store(knowledge)
    for name in ("tables.jsonl", "facts.csv.gz", "rules.toml"):
        check_output(out / name, store.path)
    found = to_ship(store)
    found.write(out)
    terminal.say(
        f"Wrote {len(found.tables):,} tables, {len(found.facts):,} facts and {len(found.rules)} rules to {out}."
    )


_TALLY = "Recorded {recorded:,} results ({failed:,} failures) in {file}; {known:,} were there already."


def _writable(knowledge: Path | None) -> "Store":
    from featwise.atomic import check_writable
    from featwise.knowledge.store import Store

    store = Store(knowledge)
    check_writable(store.path)
    return store


def _run(tables: tuple[Path, ...], given: Experiments, knowledge: Path | None, reading: Reading) -> dict[str, object]:
    from itertools import chain

    from featwise.lab import datasets
    from featwise.lab.run import Lab
    from featwise.methods.base import check_number
    from featwise.recipes.recipe import parse_classifying
    from featwise.trials.workers import workers_for

    for name, least in (("generated", 0), ("first", 0), ("max_rows", 20), ("folds", 2), ("seed", 0)):
        check_number(f"--{name.replace('_', '-')}", getattr(given, name), least, 2**31, whole=True)
    files, store = datasets.table_files(tables), _writable(knowledge)
    if not files and not given.generated:
        raise InputError("There are no tables to run on. Name files or a folder, or give --generated N.")
    recipes = list(map(parse_classifying, given.recipe)) or datasets.portfolio()
    with workers_for(given.jobs, given.scheduler) as workers, terminal.progress() as progress:
        found = chain(datasets.generated(given.generated, given.first), datasets.from_files(files, reading))
        tally = Lab(store, recipes, workers, given.max_rows, given.folds, given.seed, progress).run(found)
    return {**vars(tally), "file": str(store.path)}
