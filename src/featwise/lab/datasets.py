"""The tables and recipes on which the lab works."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from featwise.atomic import replacing
from featwise.errors import InputError, unknown, warn
from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.files.write import write_table
from featwise.lab.design import Design, random_design
from featwise.lab.generate import generate
from featwise.lab.run import LabTable
from featwise.recipes.recipe import Recipe
from featwise.recipes.syntax import parse_value
from featwise.table import as_table, labelled

INDEX = "index.csv"
_TRUTH = ".truth.json"
_NOT_TABLES = (".md", ".json", ".toml", ".py", ".sqlite", ".sqlite-journal", ".featwise", ".html")


def portfolio() -> list[Recipe]:
    lines = (Path(__file__).parent / "portfolio.txt").read_text("utf-8").splitlines()
    return [Recipe.parse(line) for line in lines if line and not line.startswith("#")]


def generated(count: int, first_seed: int = 0) -> Iterator[LabTable]:
    """Yield tables of random designs, one for each seed."""
    for seed in range(first_seed, first_seed + count):
        frame, _ = generate(random_design(seed), seed)
        name = f"generated-{seed}"
        yield LabTable(name, labelled(as_table(frame.iloc[:, :-1]), frame.iloc[:, -1]), name, synthetic=True)


def write_generated(folder: Path, seed: int, design: Design) -> Path:
    """Write a table as CSV, and beside it its design and which of its columns matter."""
    frame, truth = generate(design, seed)
    path = folder / f"generated-{seed}.csv"
    write_table(frame, path)
    with replacing(path.with_suffix(_TRUTH)) as draft:
        draft.write_text(json.dumps(truth, indent=1), "utf-8")
    return path


def table_files(places: Sequence[Path]) -> list[Path]:
    """Return the files named, and the tables in the folders named."""
    files = []
    for place in places:
        if not place.exists():
            raise InputError(f"There is no file or folder {place}.")
        inside = (
            f for f in sorted(place.glob("[!.]*")) if f.is_file() and f.name != INDEX and f.suffix not in _NOT_TABLES
        )
        files += list(inside) if place.is_dir() else [place]
    return files


def from_files(files: Sequence[Path], options: Options) -> Iterator[LabTable]:
    """Yield each file's table. An ``index.csv`` beside it may give its ``family`` and ``credit``, by ``name``."""
    for file in files:
        try:
            found = read_dataset(str(file), options)
            data = labelled(found.table, found.y)
        except InputError as error:
            warn(f"Skipped {file.name}: {error}")
            continue
        about = _index(file.parent).get(file.stem, {})
        synthetic = file.with_suffix(_TRUTH).exists()
        yield LabTable(file.stem, data, about.get("family") or file.stem, synthetic, about.get("credit", ""))


def _index(folder: Path) -> dict[str, Any]:
    if not (folder / INDEX).exists():
        return {}
    try:
        return {row["name"]: row for row in pd.read_csv(folder / INDEX, dtype=str).fillna("").to_dict("records")}
    except (ValueError, KeyError) as error:
        raise InputError(f"{folder / INDEX} must be a CSV file with the columns name, family and credit.") from error


def parse_design(settings: Sequence[str]) -> Design:
    """Read a design from texts such as ``rows=500``."""
    known, values = [field.name for field in fields(Design)], {}
    for setting in settings:
        name, _, text = setting.partition("=")
        if name.strip() not in known:
            raise unknown("part of a design", name, known)
        values[name.strip()] = parse_value(text)
    return Design(**values)
