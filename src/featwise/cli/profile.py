"""``featwise profile``."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Columns, Independent, Json, Seed
from featwise.cli.reading import File, Reading
from featwise.errors import listed, warn
from featwise.measures.vocabulary import KINDS, MEASURES
from featwise.workflows.reading import feature_named, features_named, read_all

if TYPE_CHECKING:
    from featwise.workflows.profile import TableProfile

_TITLES = {
    "simple": "Size",
    "statistical": "Shape",
    "information": "Information",
    "probe": "Probes (balanced accuracy)",
    "local": "Regions",
}


def profile(
    file: File,
    /,
    *,
    reading: Reading | None = None,
    groups: str | None = None,
    independent: Independent = False,
    keep: Columns = (),
    local: Annotated[bool, Parameter(negative="")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Describe a table: its size, shape, information and hidden interactions, and how cheap learners fare on it.

    Example: featwise profile customers.csv --target Churn

    Parameters
    ----------
    groups
        Column whose equal values mark rows that must stay in one fold, such as a patient's.
    keep
        Column to measure even if it looks like an identifier or a leak. May be repeated.
    local
        Also measure how regions of the table differ.
    """
    from featwise.workflows import profile as workflow

    data = read_all(file, reading or Reading())
    if data.weights is not None:
        warn("This command does not use the file's row weights.")
    groups = feature_named(data, "groups", groups)
    keep = features_named(data, keep)
    found = workflow.profile(
        data, data.y, groups=groups, keep=keep, independent=independent, local=local, random_state=seed
    )
    if json:
        terminal.show_json(found.to_dict())
        return
    for line in _findings(found):
        terminal.say(line)
    for kind in KINDS:
        names = [name for name in found.measures if MEASURES[name].kind == kind]
        if names:
            terminal.say()
            rows = [(name, _number(found.measures[name]), MEASURES[name].meaning) for name in names]
            terminal.show_table([_TITLES[kind], "Value", "Meaning"], rows, left=(0, 2))
    for note in found.notes:
        terminal.note(note)


def _number(value: float) -> str:
    if math.isnan(value):
        return "undefined"
    return f"{value:,.0f}" if value.is_integer() or value >= 1000 else f"{value:.3g}"


def _findings(found: "TableProfile") -> Iterator[str]:
    """Say in sentences what stands out."""
    data, of = found.data, found.measures
    classes = listed(f"{label} ({count:,})" for label, count in data["classes"].items())
    yield f"{data['rows']:,} rows and {terminal.counted(data['features'], 'feature')}. Classes: {classes}."
    if data["left_out"]:
        yield f"Left out: {listed(f'{name} ({reason})' for name, reason in data['left_out'].items())}."
    yield from (decision.text for decision in found.screening if decision.text not in found.warnings)
    yield from found.warnings
    if of["features_per_row"] > 1:
        yield "There are more features than rows, so some will look useful by chance."
    if of["minority_share"] * of["classes"] < 0.4:
        yield f"The rarest class has {100 * of['minority_share']:.2g}% of the rows, so plain accuracy would mislead."
    if of["missing_share"] >= 0.02:
        yield f"{of['missing_share']:.0%} of the cells are missing."
    if of["correlation"] >= 0.4:
        yield "The features overlap much, so fewer may do as well."
    if of["irrelevant_share"] >= 0.3:
        yield f"{of['irrelevant_share']:.0%} of the features show no link with the class when taken alone."
    if found.interacting:
        strength = "a strong" if of["interaction"] >= 0.1 else "a weak"
        yield f"There is {strength} interaction among {listed(found.interacting)}: they tell more together than apart."
    probes = {name: value for name, value in of.items() if MEASURES[name].kind == "probe" and not math.isnan(value)}
    if probes:
        best = max(probes, key=probes.__getitem__)
        yield (
            f"The probes score from {min(probes.values()):.2f} to {probes[best]:.2f} ({best}), where guessing gives "
            f"{1 / of['classes']:.2f}. The best of several is partly luck; featwise advise gives a score that holds."
        )
