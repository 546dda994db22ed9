"""Advice to report on, and ways to read a page."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser
from unittest.mock import patch

import numpy as np
import pandas as pd

import featwise as fw
from featwise import Advisor, Columns, build
from featwise.advisor.fitting import fit_final
from featwise.advisor.search import Search
from tests.support import mixed_frame

AWKWARD = ["<script>alert(1)</script>", "$x^$ and $y$", "_a", "名前", '"><img src=x>', "{{ 7 * 7 }}"]
MEMBERS = ["par(k=1) > logistic", "quantile > tree(leaf=10)"]


def advised(X, y, **settings):
    return Advisor(**{"classifier": "lda(shrinkage=0.1)", "cv": 3, "n_jobs": 1, **settings}).fit(X, y).advice_


def blobs(n_classes, rows_each=12, width=8):
    rng, y = np.random.default_rng(0), np.arange(n_classes * rows_each) % n_classes
    X = rng.normal(size=(len(y), width)) + 2 * rng.normal(size=(n_classes, width))[y]
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="kind").map("class {:03}".format)


@cache
def mixed():
    X, y = mixed_frame()
    return advised(X.assign(id=[f"u{i}" for i in range(len(y))]), pd.Series(y, name="answer"))


@cache
def rare():
    X, _ = blobs(1, rows_each=200)
    y = np.arange(200) % 25 == 0
    return advised(X.assign(x0=X["x0"] + 2 * y), np.where(y, "rare", "common"))


@cache
def many(n_classes):
    return advised(*blobs(n_classes))


@cache
def awkward(n_classes=6):
    """Names that HTML, Jinja or matplotlib might take for markup, as columns, labels and target."""
    X, y = blobs(n_classes, width=len(AWKWARD))
    labels = dict(zip(sorted(set(y)), AWKWARD, strict=False))
    return advised(X.set_axis(AWKWARD, axis=1), y.replace(labels).rename(AWKWARD[0]))


def parts_apart(rows=300):
    """A line in two columns and a band in a third, which suit one of ``MEMBERS`` each."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return X, np.where(2 * (X.a + X.b) + 5 * (X.c.abs() > 0.8) + rng.logistic(size=rows) > 3.5, "yes", "no")


@contextmanager
def only_members():
    """Race ``MEMBERS`` in place of the shortlist."""
    with patch.object(Search, "shortlist", lambda *_: dict.fromkeys(map(fw.Recipe.parse, MEMBERS), "given")):
        yield


@cache
def blended():
    with only_members():
        return advised(*parts_apart(), classifier=None)


def won_by(recipe, advice):
    """Return the advice as if ``recipe`` had won, so that no test depends on what does. The predictions stay."""
    data = advice.evidence.data
    fitted = fit_final(Columns(), build(recipe), data, data, advice.evidence.rule, {})
    used = fitted.model.features_used
    winner = next(candidate for candidate in advice.candidates if candidate.recipe == advice.best.recipe)
    return replace(
        advice,
        best=replace(advice.best, recipe=recipe, features_used=used),
        candidates=[replace(winner, recipe=recipe), *(c for c in advice.candidates if c.recipe != recipe)],
        blend=[],
        stability=dict.fromkeys(used, 1.0),
        evidence=replace(advice.evidence, recipe=fw.Recipe.parse(recipe), pipeline=fitted.pipeline),
    )


class Page(HTMLParser):
    """A page's ``tags`` with their attributes, and the text of each section and of its ``code``."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.code, self._texts, self._section, self._in_code = [], "", {}, None, False
        self.feed(html)
        self.sections = {name: " ".join("".join(parts).split()) for name, parts in self._texts.items() if name}
        self.text = " ".join("".join("".join(parts) for parts in self._texts.values()).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._section = dict(attrs)["id"] if tag == "section" else self._section
        self._in_code |= tag == "pre"

    def handle_endtag(self, tag):
        self._in_code &= tag != "pre"
        self.handle_data(" " * (tag in ("td", "th")))

    def handle_data(self, data):
        self._texts.setdefault(self._section, []).append(data)
        self.code += data * self._in_code
