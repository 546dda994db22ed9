"""A drawing as SVG that can stand inside a page."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from featwise.report.charts import FAINT, INK, MUTED, Key

_POINTS_PER_INCH = 72
_WIDTH = 330
"""In points, which a phone shows as about as many pixels."""
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "font.family": "DejaVu Sans",  # Only to measure the text; the page sets it in its own font.
    "font.size": 11,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.{part}": colour for axis in "xy" for part, colour in (("color", MUTED), ("labelcolor", INK))},
}
# matplotlib's names for groups would repeat from chart to chart, and its style sheet would reach the whole page.
_UNWANTED = re.compile(r'(?<=<g) id="[^"]*"|<style.*?</style>|(?<=\n) +')
_SETTINGS = threading.Lock()


@dataclass(frozen=True)
class Chart:
    """The legend is left to the page, where it can wrap and show any script."""

    svg: Markup
    keys: list[Key]


def chart(draw: Callable[..., list[Key]], *values: Any, height: int = 250, left: int = 54, bottom: int = 42) -> Chart:
    """Run ``draw(ax, *values)`` within fixed margins, whatever style the user has set for matplotlib."""
    defaults = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"}
    text = io.StringIO()
    with (
        _SETTINGS,
        matplotlib.rc_context(defaults | _STYLE | {"svg.hashsalt": draw.__name__}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure((_WIDTH / _POINTS_PER_INCH, height / _POINTS_PER_INCH), frameon=False)
        ax = figure.add_axes((left / _WIDTH, bottom / height, 1 - (left + 10) / _WIDTH, 1 - (bottom + 8) / height))
        keys = draw(ax, *values)
        # Left alone, matplotlib lays out every tick's label again only to place these.
        ax.xaxis.set_label_coords(0.5, (16 - bottom) / (height - bottom - 8))
        ax.yaxis.set_label_coords((14 - left) / (_WIDTH - left - 10), 0.5)
        ax.set_title("", y=1)
        FigureCanvasSVG(figure).print_svg(text, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))  # type: ignore[no-untyped-call]
    body = text.getvalue().partition("<svg")[2].partition(">")[2]
    return Chart(Markup(f'<svg viewBox="0 0 {_WIDTH} {height}">{_UNWANTED.sub("", body)}'), keys)
