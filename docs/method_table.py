"""Write docs/methods.md from the catalog: python docs/method_table.py"""

from pathlib import Path

from featwise.recipes.catalog import CATALOG

HEADINGS = {
    "prepare": "Preparation",
    "rank": "Ranking",
    "select": "Subset selection",
    "extract": "Extraction",
    "construct": "Construction",
    "classify": "Classifiers",
}
INTRODUCTION = """# Methods

Every key can be a step of a [recipe](recipes.md), and every class can be imported from `featwise`.
`featwise methods KEY` prints a method's definition and defaults. Selectors also take `keep` and `feature_groups`.
This page is written by `python docs/method_table.py`.
"""


def row(entry):
    notes = ["keeps sparse tables sparse"] * entry.method.keeps_sparse + [
        "changes training rows"
    ] * entry.method.changes_rows
    notes += ["**cannot be saved**"] * (not entry.method.savable)
    about = entry.summary + (f" ({entry.citation})" if entry.citation else "")
    parameters = ", ".join(name for name in entry.defaults if name not in ("keep", "feature_groups"))
    cells = (
        f"`{entry.key}`",
        f"`{entry.estimator_class.__name__}`",
        about.replace("|", "\\|"),
        parameters,
        "; ".join(notes),
    )
    return "| " + " | ".join(cells) + " |\n"


def page():
    text = INTRODUCTION
    for role, heading in HEADINGS.items():
        text += f"\n## {heading}\n\n| Key | Class | What it does | Parameters | Notes |\n|---|---|---|---|---|\n"
        text += "".join(row(entry) for entry in CATALOG.values() if entry.role == role)
    return text


if __name__ == "__main__":
    Path(__file__).with_name("methods.md").write_text(page(), "utf-8")
