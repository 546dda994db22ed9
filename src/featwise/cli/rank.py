"""``featwise rank``."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from json import dumps, loads
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Jobs, Json, Seed
from featwise.cli.reading import File, Reading, read_all
from featwise.errors import InputError, listed, warn

if TYPE_CHECKING:
    from featwise.advisor.verdicts import Verdict
    from featwise.arrays import Array
    from featwise.table import Labelled
    from featwise.table.parts import Runner

Names = Annotated[Sequence[str], Parameter(negative_iterable="", show_default=False)]
_SHOWN = 30
_LAID_OUT = 5_000
"""More features than this are printed with no padding or indents, which would take longer than ranking them."""


def rank(
    file: File,
    /,
    *,
    method: Annotated[Names, Parameter(alias="-m")] = (),
    top: int | None = None,
    detail: Names = (),
    resamples: int = 0,
    keep: Names = (),
    json: Json = False,
    jobs: Jobs = None,
    scheduler: str | None = None,
    seed: Seed = 0,
    reading: Reading | None = None,
) -> None:
    """Rank a table's features, by one method or several side by side.

    A ranker shows each feature's score, and a subset selector whether it keeps the feature. The first method sets the
    order. Identifiers are flagged and listed last. FILE may be a folder of Parquet files that is larger than memory.

    Example: featwise rank churn.csv --target Churn -m infogain -m relieff -m "mrmr(k=5)"

    Parameters
    ----------
    method
        A ranker or selector, written as in a recipe. May be repeated. The default suits the table.
    top
        Number of features to list; 0 is all. The default is 30, or all with --json.
    detail
        Show the class shares for each value of this feature, p(Y|X), against those overall. May be repeated.
    resamples
        Also show how often each feature is chosen on this many random halves of the rows.
    keep
        Rank this column even if it looks like an identifier. May be repeated.
    scheduler
        Address of a Dask scheduler whose workers read a folder's files.
    """
    from featwise.advisor.verdicts import class_shares, default_method, judge, judge_parts
    from featwise.methods.base import check_number
    from featwise.table import labelled
    from featwise.table.sampling import describe

    check_number("--top", top or 0, 0)
    check_number("--resamples", resamples, 0)
    with _runner(file, scheduler, jobs) as run:
        dataset = read_all(file, reading or Reading(), run=run)
        parted = getattr(dataset, "parted", None)
        whole = parted.sample if parted else labelled(dataset.table, dataset.y, dataset.weights, continuous=True)
        details = [class_shares(whole, j) for j in whole.table.schema.find(detail).tolist()]
        data, left_out = _without_identifiers(whole, keep)
        parted = None if parted is None or parted.in_memory else replace(parted, sample=data)
        if not method:
            key, reason = default_method(data, in_parts=parted is not None)
            warn(f"Ranked by {key}: {reason} (--method).")
            method = [key]
        if parted is None:
            verdicts = [judge(data, text, resamples, seed, jobs) for text in dict.fromkeys(method)]
        else:
            verdicts = judge_parts(parted, method, resamples, seed, jobs)
            if details or resamples:
                warn(f"--detail and --resamples use {describe(parted)}.")
    count = (None if json else _SHOWN) if top is None else top or None
    features = _features(data.table.schema.names, verdicts, count, json)
    if json:
        summary = {
            "rows": parted.rows if parted else len(data),
            "features": data.table.schema.width,
            "target": dataset.y.name,
        }
        summary["left_out"] = left_out
        features += [{"name": name, "flag": reason, "results": {}} for name, reason in left_out.items()]
        methods = [{"method": v.method, "rows": v.rows, "selected": _kept(data, v)} for v in verdicts]
        _show_json({"data": summary, "methods": methods, "features": features, "details": details})
        return
    _show(data, verdicts, features, left_out)
    for shares in details:
        _show_shares(shares, count)


@contextmanager
def _runner(file: str, scheduler: str | None, jobs: int | None) -> Iterator["Runner | None"]:
    """Yield what reads a folder's files: this process's threads, or a Dask cluster."""
    if not Path(file).is_dir():
        if scheduler is not None:
            warn("--scheduler serves a folder of Parquet files. One file is ranked here.")
        yield None
    elif scheduler is None:
        from featwise.files.folder import in_threads

        yield partial(in_threads, n_jobs=jobs)
    else:
        from featwise.table.dask_frames import on_dask
        from featwise.trials.workers import connected

        with connected(scheduler) as client:
            from distributed import KilledWorker

            try:
                yield partial(on_dask, scheduler=client)
            except KilledWorker as error:
                raise InputError("A file ended every worker that read it. Give the workers more memory.") from error


def _without_identifiers(data: "Labelled", keep: Sequence[str]) -> tuple["Labelled", dict[str, str]]:
    from featwise.advisor.screen import identifiers

    schema = data.table.schema
    kept = schema.find(keep).tolist()
    found = {j: reason for j, reason in identifiers(data).items() if j not in kept}
    if len(found) == schema.width:
        raise InputError(f"Only identifiers are there to rank: {listed(schema.names)}. Use --keep to rank one anyway.")
    if found:
        data = data.with_table(data.table.take([j for j in range(schema.width) if j not in found]))
    return data, {schema.names[j]: reason for j, reason in found.items()}


def _features(names: Sequence[str], verdicts: list["Verdict"], count: int | None, json: bool) -> list[dict[str, Any]]:
    """Return the best features with each method's figures. Later methods settle the order where the first cannot."""
    import numpy as np

    order = np.lexsort([verdict.places for verdict in reversed(verdicts)])[:count]

    def plain(name: str, values: "Array") -> list[Any]:
        finite, cells = np.isfinite(values), values.astype(object)
        if name in ("rank", "order"):
            cells[finite] = values[finite].astype(int)
        if json:
            cells[~finite] = None
        return list(cells)

    features: list[dict[str, Any]] = [{"name": names[j], "flag": None, "results": {}} for j in order.tolist()]
    for verdict in verdicts:
        columns = [plain(name, values[order]) for name, values in verdict.figures.items()]
        for feature, *figures in zip(features, *columns, strict=True):
            feature["results"][verdict.method] = dict(zip(verdict.figures, figures, strict=True))
    return features


def _show_json(result: dict[str, Any]) -> None:
    if len(result["features"]) <= _LAID_OUT:
        terminal.show_json(result)
    else:
        print(dumps(result | {"details": loads(terminal.to_json(result["details"]))}, ensure_ascii=False))


def _kept(data: "Labelled", verdict: "Verdict") -> list[str]:
    order = verdict.places.argsort(kind="stable")
    return [data.table.schema.names[j] for j in order[verdict.figures["selected"][order]].tolist()]


def _show(data: "Labelled", verdicts: list["Verdict"], features: list[dict[str, Any]], flags: dict[str, str]) -> None:
    alone, width = len(verdicts) == 1, data.table.schema.width
    cells = [
        [cell for method, figures in feature["results"].items() for cell in _cells(method, figures, alone)]
        for feature in features
    ]
    headers = ["#", "Feature", *(header for header, _ in cells[0])]
    rows: list[Sequence[object]] = [
        [i + 1, feature["name"], *(text for _, text in cells[i])] for i, feature in enumerate(features)
    ]
    rows += [["", name, reason] for name, reason in flags.items()]
    if len(features) <= _LAID_OUT:
        terminal.show_table(headers, rows, left=(1,))
    else:
        print("\n".join("\t".join(map(terminal.plain, row)) for row in (headers, *rows)))
    terminal.say()
    if len(features) < width:
        terminal.say(f"The first {len(features):,} of {width:,} features; --top 0 lists all.")
    for verdict in verdicts:
        kept = _kept(data, verdict)
        terminal.say(f"{verdict.method} keeps {len(kept):,} of {width:,}: {listed(kept, 12)}")
        if "adjusted_p_value" in verdict.figures and verdict.figures["adjusted_p_value"].min() > 0.05:
            terminal.say(f"No feature is significant by {verdict.method}. They may still matter together: try relieff.")
    if flags:
        warn(f"Not ranked, since a name or number for each row predicts nothing: {listed(flags)} (--keep).")


def _cells(method: str, figures: dict[str, Any], alone: bool) -> list[tuple[str, str]]:
    """Return one method's headers and cells for one feature."""
    if "score" not in figures:
        kept = f"keep ({figures['order']})" if "order" in figures else "keep"
        cells = [(method, kept if figures["selected"] else "drop")]
    elif math.isnan(figures["score"]):
        cells = [(method, "drop")]
    else:
        cells = [(method, _number(figures["score"]) + ("" if alone else f" ({figures['rank']})"))]
    if alone and "p_value" in figures:
        cells += [("p", _probability(figures["p_value"])), ("adjusted p", _probability(figures["adjusted_p_value"]))]
    if "frequency" in figures:
        cells.append(("chosen", f"{figures['frequency']:.0%}"))
    return cells


def _number(value: float) -> str:
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4f}"


def _probability(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.2g}" if value > 0 else "<1e-300"


def _show_shares(shares: dict[str, Any], count: int | None) -> None:
    values = shares["values"]
    if count and len(values) > max(count, _SHOWN):
        values = sorted(values, key=lambda value: -value["rows"])[: max(count, _SHOWN)]
    lines = [("(missing)" if v["value"] is None else v["value"], v["rows"], v["shares"]) for v in values]
    lines.append(("All rows", shares["rows"], shares["overall"]))
    terminal.say()
    terminal.show_table(
        [shares["feature"], "Rows", *shares["classes"]],
        [[label, f"{rows:,.0f}", *(f"{share:.1%}" for share in row)] for label, rows, row in lines],
    )
    if len(values) < len(shares["values"]):
        terminal.say(f"The {len(values):,} most frequent of {len(shares['values']):,} values; --top 0 lists all.")
