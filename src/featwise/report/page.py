"""The advice as a page to send, and as a notebook shows it."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from featwise.advisor.reasons import reduction
from featwise.advisor.results import Advice
from featwise.errors import listed
from featwise.files.options import Options
from featwise.measures.vocabulary import MEASURES
from featwise.report import features, predictions, scores, stages, wording
from featwise.report.projection import project
from featwise.report.snippet import STANDARD_INPUT, snippet

_CANDIDATES = 10
_NOTEBOOK_CANDIDATES = 5
_FEATURES = 20


def report_html(advice: Advice, file: str | os.PathLike[str] | None = None, reading: Options | None = None) -> str:
    """Return the report as one HTML page that needs no other file, no script and no network.

    Parameters
    ----------
    advice : an ``Advisor``'s ``advice_``
    file, reading
        The file that the table came from (``"-"`` for standard input) and how it was read, for the page's title and
        its lines of Python. Only the file's name is shown, not its folder.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import Advisor, report_html
    >>> advice = Advisor(classifier="lda").fit(*load_iris(return_X_y=True)).advice_
    >>> report_html(advice).startswith("<!DOCTYPE html>")
    True
    """
    name = None if file is None else Path(file).name
    page = (
        _templates()
        .get_template("page.html")
        .render(
            _answer(advice, _CANDIDATES),
            **_drawn(advice),
            code=snippet(advice, name, reading),
            file=None if name == STANDARD_INPUT else name,
            benchmarks=scores.benchmarks(advice),
            steps=wording.explained(advice),
            reasons=wording.further_reasons(advice),
            left_out=_by_reason(advice.data.left_out),
            measures=[(MEASURES[measure], value) for measure, value in advice.profile.items()],
            version=version("featwise"),
        )
    )
    return page.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def notebook_html(advice: Advice) -> str:
    """Return the answer and the leading candidates. All styles are inline, so none reaches the rest of a notebook."""
    return _templates().get_template("notebook.html").render(_answer(advice, _NOTEBOOK_CANDIDATES))


def _answer(advice: Advice, n_candidates: int) -> dict[str, Any]:
    return {
        "advice": advice,
        "predicted": advice.estimate == "predicted",
        "leaders": scores.leaders(advice, n_candidates),
        "reduction": reduction(advice),
        "tags": scores.tags(advice),
    }


def _drawn(advice: Advice) -> dict[str, Any]:
    """Return all that is worked out from the rows."""
    from featwise.report import charts  # matplotlib is slow to import, and a notebook's summary needs none.
    from featwise.report.svg import chart

    projection, curves, labels = project(advice), predictions.curves(advice), list(advice.data.classes)
    return {
        "strengths": features.strengths(advice, _FEATURES),
        "loadings": features.loadings(advice),
        "owner": stages.owner(advice),
        "confusion": predictions.confusion(advice),
        "small_classes": wording.small_classes(advice),
        "projection": projection,
        "curves": curves,
        "counts_chart": len(advice.feature_counts) > 1 and chart(charts.draw_feature_counts, advice, height=220),
        "classes_chart": chart(charts.draw_classes, projection, labels, height=280, left=22, bottom=22),
        "roc_chart": curves and chart(charts.draw_roc, curves, left=44),
        "precision_chart": curves and chart(charts.draw_precision_recall, curves, left=44),
    }


def _by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        columns.setdefault(reason, []).append(name)
    return columns


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("featwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    words = (wording.short, wording.counted, wording.score, wording.number, wording.percent, listed)
    templates.filters |= {word.__name__: word for word in words}
    templates.globals |= {"wording": wording, "Scale": scores.Scale, "candidate_of": scores.entry}
    return templates
