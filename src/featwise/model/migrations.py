"""Bringing the JSON of an older model file up to the present format."""

from typing import Any

from featwise.cells.reading import Notation, Reading


def migrated(contents: dict[str, Any]) -> dict[str, Any]:
    return _from_1(contents) if contents["version"] == 1 else contents


def _from_1(contents: dict[str, Any]) -> dict[str, Any]:
    """Spell out the reading that format 1 took for granted: 12% was 12, and two-digit years ran up to 2068."""
    columns, file = contents["columns"], contents["about"].get("file") or {}
    names = [columns["names"][j] if columns["names"] else f"x{j}" for j in columns["dates"]]
    notations = dict.fromkeys(names, Notation(last_year=2068))
    reading = Reading(notations, file.get("missing", ()), file.get("exact", False), whole_percent=100)
    about = {**contents["about"], **({"file": {**file, "headers": []}} if file else {})}
    return {**contents, "about": about, "columns": {**columns, "labels": None, "reading": reading.to_json()}}
