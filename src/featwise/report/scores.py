"""Which scores are shown side by side, and on what scale."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featwise.advisor.results import Advice, Candidate, Interval
from featwise.errors import listed

COMPLETE = ("finished", "predicted")
"""The statuses of the candidates whose scores can be set against the winner's."""


class Benchmark(NamedTuple):
    """A score against which the advice is read, or the advice's own."""

    name: str
    score: float
    interval: Interval | None = None


@dataclass(frozen=True)
class Scale:
    """Places scores along a bar."""

    low: float
    high: float

    @classmethod
    def around(cls, entries: Iterable[Candidate | Benchmark]) -> "Scale":
        """Return a scale with round ends that holds every score and interval."""
        values = np.array([v for one in entries for v in (one.score, *(one.interval or ()))], float)
        values = values[np.isfinite(values)]
        step = 0.1 if np.ptp(values) > 0.25 else 0.01
        low, high = np.floor(values.min() / step + 1e-9) * step, np.ceil(values.max() / step - 1e-9) * step
        return cls(float(low - step * (high <= low)), float(high))

    def at(self, value: float) -> float:
        """Return the distance from the low end, in percent."""
        return round(100 * (value - self.low) / (self.high - self.low), 1)


def benchmarks(advice: Advice) -> list[Benchmark]:
    found = [Benchmark("This recipe", advice.best.score, advice.best.interval)]
    if without := advice.without_suspects:
        found.append(Benchmark(f"Without {listed(without.columns, 2)}", without.score, without.interval))
    if other := advice.if_independent:
        found.append(Benchmark(f"Known values of {listed(other.columns, 2)}", other.score, other.interval))
    if advice.no_reduction and advice.evidence.recipe.reduces:
        found.append(Benchmark("No reduction", advice.no_reduction.score))
    return [*found, Benchmark("Chance", advice.chance)]


def entry(advice: Advice, recipe: str) -> Candidate:
    return next(candidate for candidate in advice.candidates if candidate.recipe == recipe)


def tags(advice: Advice) -> dict[str, str]:
    """Return what is special about each recipe that is shown wherever it ranks."""
    plain = {}
    if recipe := advice.no_reduction and advice.no_reduction.recipe:
        plain = {recipe: "the baseline" if advice.title_of(recipe) != recipe else "best without reduction"}
    return {**plain, advice.best_single: "best single", advice.best.recipe: "chosen"}


def leaders(advice: Advice, most: int) -> list[Candidate]:
    """Return the first candidates that have a score, those that went the whole way ahead, and the tagged ones."""
    scored, tagged = [candidate for candidate in advice.candidates if candidate.score is not None], tags(advice)
    scored.sort(key=lambda candidate: candidate.status not in COMPLETE)
    return [candidate for place, candidate in enumerate(scored) if place < most or candidate.recipe in tagged]
