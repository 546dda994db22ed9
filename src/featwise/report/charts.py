"""The drawings that the page and the public plots share. Each returns the entries of its legend."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from featwise.advisor.results import Advice
from featwise.arrays import Array
from featwise.report.predictions import Curve
from featwise.report.projection import Projection
from featwise.report.scores import entry
from featwise.report.wording import metric_heading, score, short

ACCENT, OPPOSITE, MUTED, FAINT, INK = "#1f66a8", "#d1600f", "#7b8794", "#cdd3da", "#1c2733"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Keeps a name such as ``$x$`` from being set as a formula."""

_COLOURS = (ACCENT, OPPOSITE, "#0f9470", "#b8489a", "#c79a00", "#3fa9e0", "#6b4bb5", "#8a5a3c", "#c62f3e", "#55616e")
_MARKERS = {"o": "●", "^": "▲", "s": "■", "D": "◆", "v": "▼"}
_NAMED_CLASSES = 40
_WEAKEST = 3
_FEW_POINTS = 50
_BOLD: dict[str, Any] = {"markersize": 6.5, "alpha": 1, "markeredgewidth": 0.6, "markeredgecolor": "white"}


class Key(NamedTuple):
    """An entry of a legend: ``symbol`` stands for the ``artist`` where the legend is text."""

    label: str
    symbol: str
    artist: Any


def draw_feature_counts(ax: Axes, advice: Advice) -> list[Key]:
    rungs = np.array([(c.n_features, c.score, *(c.interval or ())) for c in advice.feature_counts], float)
    counts, scores, low, high = rungs[np.argsort(rungs[:, 0], kind="stable")].T
    # A log axis by hand spares the many minor ticks that matplotlib would make and then hide.
    x = np.log(np.maximum(counts, 1))
    ax.fill_between(x, low, high, color=ACCENT, alpha=0.14, linewidth=0)
    (line,) = ax.plot(x, scores, "o-", color=ACCENT, markersize=4.5)
    keys = [Key("Score and 90% interval", "●", line)]
    # The leaders may have gone on to more rows, which alone would put them ahead.
    plain = advice.no_reduction and entry(advice, advice.no_reduction.recipe)
    if plain and plain.score is not None and plain.rows == advice.feature_counts[0].rows:
        level = ax.axhline(plain.score, color=MUTED, linestyle="--", linewidth=1)
        keys.append(Key("No reduction", "╌", level))
    ticks = np.unique(np.maximum(counts, 1).round())  # A count is a mean over folds, so two may round alike.
    ax.set_xticks(np.log(ticks), [f"{count:,.0f}" for count in ticks])
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.set(xlabel="Number of features", ylabel=metric_heading(advice))
    return keys


def draw_classes(ax: Axes, found: Projection, labels: list[str]) -> list[Key]:
    points, counts = _reined_in(found.points), np.bincount(found.y, minlength=len(labels))
    if points.shape[1] == 1:  # Each class gets a band of its own.
        points = np.c_[points, np.random.default_rng(0).uniform(-0.3, 0.3, len(points)) - found.y]
    largest_first = [c for c in np.argsort(-counts, kind="stable").tolist() if counts[c]]
    many, keys = len(labels) > len(_COLOURS), {}
    style: dict[str, Any] = {"linestyle": "none", "markeredgewidth": 0, "markersize": 5 if len(points) < 300 else 3.6}
    style["alpha"] = 0.45 if many else 0.7
    for c in largest_first[:_NAMED_CLASSES]:  # The rare classes come last, and so lie on top.
        marker = list(_MARKERS)[(c + c // len(_COLOURS)) % len(_MARKERS)]
        rare = not many and counts[c] < min(_FEW_POINTS, counts.max() / 10)
        (dots,) = ax.plot(*points[found.y == c].T, marker=marker, color=_colour(c), **style | (_BOLD if rare else {}))
        keys[c] = Key(labels[c], _MARKERS[marker], dots)
    if (rest := np.isin(found.y, largest_first[_NAMED_CLASSES:])).any():
        ax.plot(*points[rest].T, marker="o", color=FAINT, zorder=1, **style)
    names = [short(name, 30) for name in found.axes]
    ax.set_xlabel(names[0], **AS_TEXT)
    ax.set_ylabel(names[1] if len(names) > 1 else "One band per class", **AS_TEXT)
    ax.set(xticks=[], yticks=[])
    if many:
        _name_clouds(ax, points, found.y, {c: key.label for c, key in keys.items()})
    return [] if many else [keys[c] for c in sorted(keys)]


def _colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def _reined_in(points: Array) -> Array:
    """Draw far-out rows at the edge, or one of them would squeeze all the others into a dot."""
    low, high = np.quantile(points, [0.02, 0.98], axis=0)
    reach = np.where(high > low, (high - low) / 2, np.inf)
    return np.asarray(np.clip(points, low - reach, high + reach))


def _name_clouds(ax: Axes, points: Array, y: Array, labels: dict[int, str]) -> None:
    """Write each class's name at its middle, unless another name is there already."""
    ranges = np.ptp(points, axis=0)
    taken: list[tuple[Array, int]] = []
    for c, label in labels.items():
        middle, name = np.median(points[y == c], axis=0), short(label, 12)
        room = [(np.abs(middle - at), ranges * (0.014 * (len(name) + length) + 0.01, 0.055)) for at, length in taken]
        if all((gap > needed).any() for gap, needed in room):
            taken.append((middle, len(name)))
            box = {"facecolor": "white", "edgecolor": _colour(c), "linewidth": 0.7, "pad": 1.2, "alpha": 1}
            ax.text(middle[0], middle[1], name, color=INK, size=10, ha="center", va="center", bbox=box, **AS_TEXT)


def draw_roc(ax: Axes, curves: list[Curve]) -> list[Key]:
    ax.plot([0, 1], [0, 1], color=MUTED, linestyle="--", linewidth=0.8)
    ax.set(xlabel="False alarms (1 − specificity)", ylabel="Recall (sensitivity)")
    shapes = [(curve.roc, curve.auc, curve.decision[:2]) for curve in curves]
    return _draw_curves(ax, curves, shapes, "AUC", "default")


def draw_precision_recall(ax: Axes, curves: list[Curve]) -> list[Key]:
    if len(curves) == 1:
        ax.axhline(curves[0].prevalence, color=MUTED, linestyle="--", linewidth=0.8)
    ax.set(xlabel="Recall (sensitivity)", ylabel="Precision")
    shapes = [(curve.precision_recall, curve.average_precision, curve.decision[1:]) for curve in curves]
    return _draw_curves(ax, curves, shapes, "AP", "steps-pre")


def _draw_curves(
    ax: Axes, curves: list[Curve], shapes: list[tuple[Array, float, tuple[float, float]]], area: str, style: str
) -> list[Key]:
    """Colour every class or, where there are too many, the weakest. A shape is a line, its area and a decision."""
    many, keys = len(curves) > len(_COLOURS), []
    named = np.argsort([curve.average_precision for curve in curves])[:_WEAKEST] if many else np.arange(len(curves))
    for place, i in enumerate(named.tolist()):
        (line, size, decision), colour = shapes[i], _colour(place if many else curves[i].position)
        (drawn,) = ax.plot(*line, color=colour, linewidth=1.6, drawstyle=style)
        keys.append(Key(f"{short(curves[i].label, 30)} ({area} {score(size)})", "━", drawn))
        if len(curves) == 1:
            (dot,) = ax.plot(*decision, "o", color=INK, markersize=6, markeredgecolor="white")
            keys.append(Key("The model's labels", "●", dot))
    if many:
        lines, sizes, _ = zip(*(shape for i, shape in enumerate(shapes) if i not in named), strict=True)
        joined = np.hstack([np.c_[line, [np.nan, np.nan]] for line in lines])
        (drawn,) = ax.plot(*joined, color=FAINT, linewidth=0.7, drawstyle=style, zorder=1)
        keys.append(Key(f"{len(lines)} other classes (mean {area} {score(np.mean(sizes))})", "━", drawn))
    ticks, names = (0, 0.5, 1), ("0", "0.5", "1")
    ax.set_xticks(ticks, names)
    ax.set_yticks(ticks, names)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return keys
