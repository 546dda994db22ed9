"""The scale benchmark's records as Markdown."""

import numpy as np
from scale_tables import FOR_COMMANDS, SHAPES
from scale_work import COMMANDS, TARGETS, memory_target

_GROWTH = {"rows10": "10x rows", "columns10": "10x columns"}


def summary(records):
    """Return the tables for a list of records, each with its work, shape, interface and threads."""
    found = {(r["work"], r["shape"], r["interface"], r["threads"]): r for r in records}
    ours = [r for r in records if "@" not in r["work"]]
    parts = [_targets(ours)]
    for threads in sorted({r["threads"] for r in ours}):
        parts.append(_shapes([r for r in ours if r["threads"] == threads], found, threads))
    parts += [_interfaces(ours, found), _second_thread(ours, found), _troubles(ours)]
    return "\n\n".join(part for part in parts if part)


def _table(title, headers, rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (headers, ["---"] * len(headers), *rows)]
    return "\n".join([title, "", *lines]) if rows else ""


def _done(record):
    return record is not None and record["outcome"] == "done"


def _time(record):
    if record["outcome"] == "slow":
        return f"over {record['limit']:g} s"
    return f"{record['seconds']:.3g} s" if _done(record) else record["outcome"]


def _targets(records):
    rows = []
    for r in records:
        if target := TARGETS.get((r["work"], r["shape"])):
            most = memory_target(r["work"], r["shape"], r["megabytes"])
            met = _done(r) and r["seconds"] < target and r["peak"] <= (most or np.inf)
            wanted = f"{target:g} s" + (f", {most:,.0f} MB" if most else "")
            rows.append(
                [r["work"], r["shape"], r["threads"], _time(r), f"{r['peak']:,.0f} MB", wanted, "yes" if met else "NO"]
            )
    return _table("Targets of the commands:", ["Command", "Table", "Threads", "Time", "Peak", "Target", "Met"], rows)


def _cell(record, found):
    if record is None:
        return ""
    text = _time(record) + "*" * isinstance(record.get("sampled"), str)
    if not _done(record):
        return text
    where = record["shape"], record["interface"], record["threads"]
    peers = [r for key, r in found.items() if key[0].startswith(record["work"] + "@") and key[1:] == where]
    times = [(r["seconds"], "") if _done(r) else (r["limit"], ">") for r in peers if r["outcome"] in ("done", "slow")]
    ratio = f" ({min(times)[1]}{min(times)[0] / record['seconds']:.1f}x)" if times else ""
    return f"{text}{ratio}, {record['peak']:,.0f} MB"


def _growth(base, larger):
    if not _done(base) or not _done(larger):
        return _time(larger) if larger else ""
    return f"{larger['seconds'] / base['seconds']:.1f}x, {max(larger['peak'], 1) / max(base['peak'], 1):.1f}x"


def _shapes(records, found, threads):
    first = {}
    for record in records:  # Each shape is shown from the first container that was asked for.
        first.setdefault((record["work"], record["shape"]), record)
    present = {shape for _, shape in first}
    shapes = [shape for shape in SHAPES if shape in present - {*_GROWTH, *FOR_COMMANDS}]
    grown = [shape for shape in _GROWTH if shape in present]
    rows = [
        [
            f"`featwise {work}`" if work in COMMANDS else work,
            *(_cell(first.get((work, shape)), found) for shape in shapes),
            *(_growth(first.get((work, "usual")), first.get((work, shape))) for shape in grown),
        ]
        for work in dict.fromkeys(work for work, shape in first if shape not in FOR_COMMANDS)
    ]
    title = (
        f"On {threads} thread{'s' * (threads > 1)}: time, (the fastest peer's time over ours), peak memory. "
        "A star marks a sample. Growth from the usual table is that of time, then memory."
    )
    return _table(title, ["Work", *shapes, *map(_GROWTH.get, grown)], rows)


def _interfaces(records, found):
    extra = {}
    for r in filter(_done, records):
        if r["interface"] != "numpy" and _done(base := found.get((r["work"], r["shape"], "numpy", r["threads"]))):
            extra.setdefault((r["shape"], r["interface"]), []).append((r["seconds"] - base["seconds"], r["work"]))
    rows = [
        [
            *key,
            f"{1000 * np.median([gap for gap, _ in gaps]):,.1f} ms",
            f"{1000 * max(gaps)[0]:,.1f} ms ({max(gaps)[1]})",
        ]
        for key, gaps in extra.items()
    ]
    return _table("Time on top of that from NumPy:", ["Table", "From", "Median", "Most"], rows)


def _second_thread(records, found):
    rows = []
    for r in filter(_done, records):
        one = found.get((r["work"], r["shape"], r["interface"], 1))
        if r["threads"] == 2 and _done(one) and one["seconds"] > 0.3:
            rows.append([r["work"], r["shape"], r["interface"], _time(one), f"{one['seconds'] / r['seconds']:.2f}x"])
    return _table("Gain from a second thread, past 0.3 s:", ["Work", "Table", "From", "One thread", "Gain"], rows)


def _troubles(records):
    rows = [[r["work"], r["shape"], r["interface"], r["outcome"], r.get("message", "")] for r in records]
    return _table(
        "Failures:", ["Work", "Table", "From", "Outcome", "Message"], [r for r in rows if r[3] in ("failed", "memory")]
    )
