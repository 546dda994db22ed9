"""Rankings as the terminal shows them."""

import math
from collections.abc import Sequence
from json import dumps, loads
from typing import TYPE_CHECKING, Any

from featwise.cli import terminal
from featwise.errors import listed, warn
from featwise.strict_json import to_json

if TYPE_CHECKING:
    from featwise.advisor.ranking import Rankable
    from featwise.advisor.verdicts import Verdict
    from featwise.arrays import Array
    from featwise.table import Labelled

SHOWN = 30
_LAID_OUT = 5_000
"""More features than this are printed with no padding or indents, which would take longer than ranking them."""


def best_features(
    names: Sequence[str], verdicts: list["Verdict"], count: int | None, json: bool
) -> list[dict[str, Any]]:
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


def show_json(result: dict[str, Any]) -> None:
    if len(result["features"]) <= _LAID_OUT:
        terminal.show_json(result)
    else:
        print(dumps(result | {"details": loads(to_json(result["details"]))}, ensure_ascii=False))


def kept_names(data: "Labelled", verdict: "Verdict") -> list[str]:
    order = verdict.places.argsort(kind="stable")
    return [data.table.schema.names[j] for j in order[verdict.figures["selected"][order]].tolist()]


def show(data: "Labelled", verdicts: list["Verdict"], features: list[dict[str, Any]], flags: dict[str, str]) -> None:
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
        kept = kept_names(data, verdict)
        terminal.say(f"{verdict.method} keeps {len(kept):,} of {width:,}: {listed(kept, 12)}")
        if "adjusted_p_value" in verdict.figures and verdict.figures["adjusted_p_value"].min() > 0.05:
            terminal.say(f"No feature is significant by {verdict.method}. They may still matter together: try relieff.")


def show_screening(screened: "Rankable", n_rows: int) -> None:
    for decision in screened.decisions:
        warn(decision.text)
    if len(screened.data) < n_rows:
        warn(f"Related rows count once, by their means: {len(screened.data):,} of {n_rows:,} are ranked.")
    if found := screened.without_suspects:
        scores = (
            f"{found['with']:.3f} in balanced accuracy, and {found['score']:.3f} without {listed(found['columns'], 4)}"
        )
        terminal.say(f"A quick forest scores {scores}.", "bold")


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


def show_shares(shares: dict[str, Any], count: int | None) -> None:
    values = shares["values"]
    if count and len(values) > max(count, SHOWN):
        values = sorted(values, key=lambda value: -value["rows"])[: max(count, SHOWN)]
    lines = [("(missing)" if v["value"] is None else v["value"], v["rows"], v["shares"]) for v in values]
    lines.append(("All rows", shares["rows"], shares["overall"]))
    terminal.say()
    terminal.show_table(
        [shares["feature"], "Rows", *shares["classes"]],
        [[label, f"{rows:,.0f}", *(f"{share:.1%}" for share in row)] for label, rows, row in lines],
    )
    if len(values) < len(shares["values"]):
        terminal.say(f"The {len(values):,} most frequent of {len(shares['values']):,} values; --top 0 lists all.")
