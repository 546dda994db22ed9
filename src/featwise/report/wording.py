"""Names, numbers and recipes in words that need no manual."""

from collections.abc import Iterator
from typing import NamedTuple

from featwise.advisor.reasons import reduction
from featwise.advisor.results import Advice, Candidate
from featwise.recipes.recipe import Recipe
from featwise.report.scores import COMPLETE, entry

_FEW_ROWS = 30
MEASURE_KINDS = {
    "simple": "Size",
    "statistical": "Shape",
    "information": "Information",
    "probe": "Quick learners (balanced accuracy)",
    "local": "Regions",
}


class Explanation(NamedTuple):
    """One step of a recipe, which stands ``depth`` levels inside others."""

    step: str
    meaning: str
    depth: int


def metric_heading(advice: Advice) -> str:
    metric = advice.evidence.metric
    return metric.title[0].upper() + metric.title[1:] + ", lower is better" * (metric.sign < 0)


def short(text: object, most: int = 60) -> str:
    """Put a name on one line, and cut the middle out of a long one: similar names tend to differ at their ends."""
    line = " ".join(str(text).split())
    return line if len(line) <= most else f"{line[: most - 1 - most // 3]}…{line[-(most // 3) :]}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f}\N{NO-BREAK SPACE}{noun if round(count) == 1 else plural or noun + 's'}"


def score(value: float) -> str:
    return f"{value:z.3f}"


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return (
        f"{value:,.0f}"
        if abs(value) >= 100 or float(value).is_integer()
        else f"{value:z.{2 if abs(value) >= 1 else 3}f}"
    )


def percent(share: float) -> str:
    """Never round to none or all what is not quite that."""
    if share != share:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def explained(advice: Advice) -> list[Explanation]:
    """Explain the recipe's steps. A blend's members stand in a table, so each of their methods is explained once."""
    recipe = advice.evidence.recipe
    if not advice.blend:
        return list(_in_order(recipe))
    summaries = {step.key: step.entry.summary.rstrip(".") for step in recipe.all_steps()}
    return [Explanation(key, f"{summary}.", int(key != "blend")) for key, summary in summaries.items()]


def _in_order(recipe: Recipe, depth: int = 0) -> Iterator[Explanation]:
    for step in recipe.steps:
        settings = ", ".join(f"{name}={value}" for name, value in step.settings)
        kept = f". Keeps {step.count:,}" if step.count else ""
        meaning = f"{step.entry.summary.rstrip('.')}{kept}."
        yield Explanation(f"{step.key}({settings})" if settings else step.key, meaning, depth)
        for nested in step.nested:
            yield from _in_order(nested, depth + 1)


def further_reasons(advice: Advice) -> list[str]:
    """Return the reasons that a page does not give elsewhere: in its answer, or in its list of rules."""
    others = [reason for reason in advice.reasons if reason != reduction(advice)]
    return [reason for reason in others if not any(rule.statement in reason for rule in advice.rules)]


def small_classes(advice: Advice) -> list[str]:
    sizes = sorted(advice.data.classes.items(), key=lambda item: item[1])
    return [f"{short(label, 30)} ({counted(rows, 'row')})" for label, rows in sizes if rows < _FEW_ROWS]


def standing(candidate: Candidate, advice: Advice) -> str:
    """Say how a candidate's score falls short of being comparable with the winner's."""
    if candidate.status in COMPLETE:
        return ""
    if candidate.status == "failed":
        return f"failed: {candidate.error}"
    if not candidate.folds:
        return "not run"
    winner = entry(advice, advice.best.recipe)
    rows = [counted(candidate.rows, "row")] * (candidate.rows != winner.rows)
    folds = [counted(candidate.folds, "fold")] * (candidate.folds != winner.folds)
    return ", ".join(rows + folds) or candidate.status
