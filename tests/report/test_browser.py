"""The page as Chromium lays it out."""

import json
import re
from html import escape

import pytest

import featwise as fw
from tests.report.advices import Page, advised, awkward, blobs, many, mixed, rare, won_by
from tests.report.browser import CHROMIUM, browse

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is absent")

# The pages stand in frames, since a headless window cannot be as narrow as a phone.
MEASURE = """
<pre></pre>
<script>
function measure(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const box = node => node.getBoundingClientRect();
  const outside = (inner, outer) => inner.left < outer.left - 2 || inner.right > outer.right + 2
    || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
  const texts = nodes => nodes.map(node => node.textContent);
  return [frame.name, {
    sideways: page.documentElement.scrollWidth - frame.clientWidth,
    charts: all("svg").filter(svg => box(svg).width > 280 && box(svg).height > 180).length,
    cutOff: texts(all("svg text").filter(text => outside(box(text), box(text.closest("svg"))))),
    broken: texts(all("th.rate bdi").filter(word => word.getClientRects().length > 1)),
    foreign: all("script, img").length,
  }];
}
onload = () => document.querySelector("pre").textContent
  = JSON.stringify(Object.fromEntries([...document.querySelectorAll("iframe")].map(measure)));
</script>
"""


def test_pages_fit_a_phone_and_a_desktop():
    X, y = blobs(3)
    advices = {
        "mixed": mixed(),
        "rare": rare(),
        "26 classes": many(26),
        "awkward": won_by("pca(k=4) > bayes", awkward()),
        "long names": won_by("pca(k=4) > bayes", advised(X.add_prefix("W" * 200), y + "W" * 200)),
    }
    pages = {name: escape(fw.report_html(advice)) for name, advice in advices.items()}
    frames = {f"{name} at {width}": (width, page) for name, page in pages.items() for width in (360, 1000)}
    html = "".join(f'<iframe name="{name}" width={w} srcdoc="{page}"></iframe>' for name, (w, page) in frames.items())
    found = json.loads(Page(browse(f"<!DOCTYPE html><meta charset=utf-8>{html}{MEASURE}", "--dump-dom")).code)
    assert found == {name: {"sideways": 0, "charts": 4, "cutOff": [], "broken": [], "foreign": 0} for name in frames}


def test_it_prints_on_a_few_pages(tmp_path):
    browse(fw.report_html(many(26)), f"--print-to-pdf={tmp_path / 'report.pdf'}")
    assert 3 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 10
