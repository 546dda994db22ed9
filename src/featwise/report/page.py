"""The advice as a page to send, and as a notebook shows it."""

import os

from jinja2 import Environment, PackageLoader

from featwise.advisor.advice import Advice
from featwise.files.options import Options

_TEMPLATES = Environment(loader=PackageLoader("featwise.report"), autoescape=True)


def report_html(advice: Advice, file: str | os.PathLike[str] | None = None, reading: Options | None = None) -> str:
    return _TEMPLATES.get_template("page.html").render(advice=advice)


def notebook_html(advice: Advice) -> str:
    return _TEMPLATES.get_template("notebook.html").render(advice=advice)
