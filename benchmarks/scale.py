"""Time every method and command on every shape of table, and print a Markdown summary.

Each case runs in a copy of one warm process, within limits of time and memory. Records go to benchmarks/results/,
and a second run does only the cases that are not there yet. A peer that samples nothing may be compared with a
method that does: the summary marks those.
"""

import argparse
import json
import os
import sys
import tempfile
import warnings
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import scale_process
import scale_tables as tables
import scale_work as works
from corpus import RESULTS, resumed
from scale_summary import summary
from threadpoolctl import threadpool_limits

import featwise as fw
from featwise.recipes.catalog import CATALOG

_PREPARING_SECONDS = 600


def options():
    parser = argparse.ArgumentParser(description=__doc__)
    several = partial(parser.add_argument, nargs="+", metavar="NAME")
    several("--shapes", choices=tables.SHAPES, default=list(tables.SHAPES), help=", ".join(tables.SHAPES))
    groups = ["methods", "commands", "targets", "peered"]
    choices = [*groups, *CATALOG, *works.COMMANDS]
    several("--only", choices=choices, default=groups[:2], help=f"methods or commands by name, or {', '.join(groups)}")
    several("--skip", choices=choices[4:], default=[], help="methods or commands to leave out")
    several("--interfaces", choices=tables.INTERFACES, default=tables.INTERFACES, help=", ".join(tables.INTERFACES))
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--limit", type=float, default=120, help="seconds for a case; a target gets twice its own")
    parser.add_argument("--memory", type=float, default=8, help="GB at which a case is ended")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, not the clock: for one thread, if busy")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--again", action="store_true", help="forget the records of these cases first")
    parser.add_argument("--results", type=Path, help="the file of records")
    return parser.parse_args()


def cases(args, shape):
    """Return a shape's cases as work|shape|interface|threads. A peer's work is method@library."""
    asked, found = set(args.only), []
    interfaces = [interface for interface in args.interfaces if tables.suits(shape, interface)] or ["pandas"]
    for key in CATALOG if shape not in tables.FOR_COMMANDS else ():
        if key not in args.skip and asked & {key, "methods", *(["peered"] if key in works.PEERS else [])}:
            found += [(key, interface) for interface in interfaces if tables.suits(shape, interface)]
            if "numpy" in interfaces and not args.no_peers:
                found += [(f"{key}@{peer}", "numpy") for peer in works.PEERS.get(key, ())]
    for name, (_, shapes) in works.COMMANDS.items():
        targeted = ["targets"] if (name, shape) in works.TARGETS else []
        if shape in shapes and name not in args.skip and asked & {name, "commands", *targeted}:
            found.append((name, "file"))
    return [f"{work}|{shape}|{interface}|{threads}" for (work, interface), threads in product(found, args.threads)]


class Bench:
    """One table, and the files that are made from it as cases need them."""

    def __init__(self, shape, folder, args):
        self.shape, self.folder, self.args = shape, folder, args
        self.X, self.y = tables.table(shape)
        self.small = tables.table(shape, (150, 12))
        self.warm = set()

    def run(self, case):
        work, shape, interface, threads = case.split("|")
        limit = max(self.args.limit, 2 * works.TARGETS.get((work, shape), 0))
        limits = int(threads), limit, self.args.cpu, self.args.memory
        if work in works.COMMANDS:
            words = works.COMMANDS[work][0].split()
            places = {"folder": self.folder, "file": self._file(), "model": self._model() if "{model}" in words else ""}
            record = scale_process.command([word.format(**places) for word in words], *limits)
        else:
            self._warm_up(work, interface)
            file = self._file() if interface == "file" else None
            record = scale_process.forked(partial(self._prepare, work, interface, int(threads), file), *limits)
        print(case, record["outcome"], round(record.get("seconds", 0), 4) or "", file=sys.stderr, flush=True)
        where = {"work": work, "shape": shape, "interface": interface, "threads": int(threads)}
        return where | {"megabytes": tables.megabytes(self.X)} | record

    def _warm_up(self, work, interface):
        """Load the imports and kernels of a method here, so that every copy has them. Peers may start threads."""
        layout = "numpy" if interface == "numpy" or self.shape in tables.FILLED else "pandas"
        if "@" not in work and (work, layout) not in self.warm:
            self.warm.add((work, layout))
            with warnings.catch_warnings(action="ignore"), suppress(fw.InputError):
                works.exercise(works.method(work, 1), tables.contained(self.small[0], layout), self.small[1])

    def _prepare(self, work, interface, threads, file):
        key, _, peer = work.partition("@")
        if peer:
            exercise = partial(
                works.exercise, works.PEERS[key][peer](threads), classifies=CATALOG[key].role == "classify"
            )
            exercise(*self.small)
            return partial(exercise, self.X, self.y)
        if file:
            model = works.method(key, threads, "feature_0" if self.shape in tables.FILLED else "x0")
            return lambda: works.exercise(model, *fw.read_table(file))
        return partial(works.exercise, works.method(key, threads), tables.contained(self.X, interface), self.y)

    def _file(self):
        return self._made(self.shape + tables.suffix(self.shape), partial(tables.write, self.X, self.y))

    def _model(self):
        return self._made("model.featwise", partial(works.save_model, self._file()))

    def _made(self, name, make):
        """Make a file in another process, so that this one stays small and free of threads."""
        path = self.folder / name
        if not path.exists():
            record = scale_process.forked(lambda: lambda: path.exists() or make(path), 1, _PREPARING_SECONDS, False, 64)
            if record["outcome"] != "done":
                raise RuntimeError(f"{name} could not be made: {record}")
        return path


def records(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return {record["case"]: record for record in map(json.loads, lines)}


def main():
    args = options()
    path = args.results or RESULTS / ("scale_cpu.jsonl" if args.cpu else "scale.jsonl")
    planned = {shape: cases(args, shape) for shape in args.shapes}
    every = [case for listed in planned.values() for case in listed]
    if args.again and path.exists():
        path.write_text(
            "".join(json.dumps(record) + "\n" for case, record in records(path).items() if case not in every)
        )
    os.environ["OMP_NUM_THREADS"] = "1"  # A pool of threads does not survive being copied.
    with threadpool_limits(1):
        for shape, listed in planned.items():
            if set(listed) - set(records(path)):
                with tempfile.TemporaryDirectory() as folder:
                    os.environ["FEATWISE_KNOWLEDGE"] = f"{folder}/knowledge.sqlite"
                    resumed(path, listed, Bench(shape, Path(folder), args).run)
    print(summary(list(map(records(path).get, every))))


if __name__ == "__main__":
    main()
