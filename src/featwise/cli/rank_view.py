"""Rankings as the terminal shows them."""

import math
from collections.abc import Iterator, Sequence
from json import dumps
from typing import TYPE_CHECKING

from featwise.cli import terminal
from featwise.errors import listed, warn

if TYPE_CHECKING:
    from featwise.arrays import Array
    from featwise.workflows.rank.result import Ranking
    from featwise.workflows.rank.scores import FeatureScores
    from featwise.workflows.rank.shares import ClassShares

SHOWN = 30
_LAID_OUT = 5_000
"""More features than this are printed with no padding or indents, which would take longer than ranking them."""


def show_json(ranking: "Ranking") -> None:
    result = ranking.to_dict()
    if len(result["features"]) <= _LAID_OUT:
        terminal.show_json(result)
    else:
        print(dumps(result, ensure_ascii=False))


def show(ranking: "Ranking") -> None:
    if ranking.ignored:
        terminal.note("Left out: " + listed(f"{name} (ignored)" for name in ranking.ignored))
    _show_features(ranking)
    for decision in ranking.screening:
        warn(decision.text)
    if ranking.merged_rows:
        before = ranking.rows + ranking.merged_rows
        warn(f"Related rows count once, by their means: {ranking.rows:,} of {before:,} are ranked.")
    if found := ranking.without_suspects:
        without = f"{found['score']:.3f} without {listed(found['columns'], 4)}"
        terminal.say(f"A quick forest scores {found['with']:.3f} in balanced accuracy, and {without}.", "bold")
    for shares in ranking.details:
        _show_shares(shares, ranking.top)


def _show_features(ranking: "Ranking") -> None:
    order, width, alone = ranking.order, len(ranking.names), len(ranking.methods) == 1
    columns: list[tuple[str, Sequence[object]]] = [("#", range(1, len(order) + 1))]
    columns.append(("Feature", [ranking.names[j] for j in order.tolist()]))
    columns += [column for scores in ranking.methods for column in _columns(scores, order, alone)]
    headers, cells = zip(*columns, strict=True)
    rows = [*zip(*cells, strict=True), *(("", name, reason) for name, reason in ranking.left_out.items())]
    if len(order) <= _LAID_OUT:
        terminal.show_table(headers, rows, left=(1,))
    else:
        print("\n".join("\t".join(map(terminal.plain, row)) for row in (headers, *rows)))
    terminal.say()
    if len(order) < width:
        terminal.say(f"The first {len(order):,} of {width:,} features; --top 0 lists all.")
    for i, scores in enumerate(ranking.methods):
        kept = ranking.selected(i)
        terminal.say(f"{scores.method} keeps {len(kept):,} of {width:,}: {listed(kept, 12)}")
        if "adjusted_p_value" in scores.figures and scores.figures["adjusted_p_value"].min() > 0.05:
            terminal.say(f"No feature is significant by {scores.method}. They may still matter together: try relieff.")


def _columns(scores: "FeatureScores", order: "Array", alone: bool) -> Iterator[tuple[str, Sequence[object]]]:
    """Yield the header and the cells of each of one method's columns."""
    of = {name: values[order].tolist() for name, values in scores.figures.items()}
    if "score" in of:
        ranked = zip(of["score"], of["rank"], strict=True)
        yield scores.method, [_score(score, None if alone else rank) for score, rank in ranked]
    elif "order" in of:
        steps = zip(of["selected"], of["order"], strict=True)
        yield scores.method, [f"keep ({step:.0f})" if kept else "drop" for kept, step in steps]
    else:
        yield scores.method, ["keep" if kept else "drop" for kept in of["selected"]]
    if alone and "p_value" in of:
        yield "p", list(map(_probability, of["p_value"]))
        yield "adjusted p", list(map(_probability, of["adjusted_p_value"]))
    if "frequency" in of:
        yield "chosen", [f"{share:.0%}" for share in of["frequency"]]


def _score(value: float, rank: float | None) -> str:
    if math.isnan(value):
        return "drop"
    text = f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4f}"
    return text if rank is None else f"{text} ({rank:.0f})"


def _probability(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.2g}" if value > 0 else "<1e-300"


def _show_shares(shares: "ClassShares", count: int | None) -> None:
    values = shares.values
    if count and len(values) > max(count, SHOWN):
        values = sorted(values, key=lambda value: -value.rows)[: max(count, SHOWN)]
    lines = [("(missing)" if v.value is None else v.value, v.rows, v.shares) for v in values]
    lines.append(("All rows", shares.rows, shares.overall))
    terminal.say()
    terminal.show_table(
        [shares.feature, "Rows", *shares.classes],
        [[label, f"{rows:,.0f}", *(f"{share:.1%}" for share in row)] for label, rows, row in lines],
    )
    if len(values) < len(shares.values):
        terminal.say(f"The {len(values):,} most frequent of {len(shares.values):,} values; --top 0 lists all.")
