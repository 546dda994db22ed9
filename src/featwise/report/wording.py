"""Names, numbers and recipes in words that need no manual."""

from collections.abc import Iterator
from typing import NamedTuple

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


def explained(recipe: Recipe, depth: int = 0) -> Iterator[Explanation]:
    for step in recipe.steps:
        settings = ", ".join(f"{name}={value}" for name, value in step.settings)
        kept = f". Keeps {step.count:,}" if step.count else ""
        meaning = f"{step.entry.summary.rstrip('.')}{kept}."
        yield Explanation(f"{step.key}({settings})" if settings else step.key, meaning, depth)
        for nested in step.nested:
            yield from explained(nested, depth + 1)


def reduction(advice: Advice) -> str:
    """Say how the advice compares with the best recipe that takes all the features as they are."""
    if (plain := advice.no_reduction) is None or not advice.beats_chance:
        return ""
    if not advice.evidence.recipe.reduces:
        return "Selecting or extracting features did not help."
    low, high = plain.interval
    verdict = "helps" if low > 0 else "costs some of the score" if high < 0 else "makes no clear difference"
    return (
        f"Reduction {verdict}: the best recipe without it scores {score(plain.score)}, "
        f"so the gain is {plain.gain:+z.3f} ({low:+z.3f} to {high:+z.3f})."
    )


def reasons_besides_rules(advice: Advice) -> list[str]:
    """Return the reasons that do not quote a rule, for a page on which the rules have a list of their own."""
    return [reason for reason in advice.reasons if not any(rule.statement in reason for rule in advice.rules)]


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
