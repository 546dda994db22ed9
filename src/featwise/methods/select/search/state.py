"""The subsets that a search has seen: their scores, the best of them, and the path that it took."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor

import numpy as np

from featwise.arrays import Array
from featwise.methods.select.criteria.base import Criterion, Move, Subset
from featwise.methods.selector import Request
from featwise.operations.base import mask_of

GAIN = 1e-10
"""A smaller rise of the objective is rounding, not an improvement."""


class StopSearch(Exception):
    """The search must end now, with what it has."""


class OutOfEvaluations(StopSearch):
    pass


@dataclass(frozen=True, slots=True)
class Candidate:
    """A scored subset, kept as a move from another one so that thousands of large subsets cost little memory."""

    base: Subset
    move: Move
    size: int
    score: float
    objective: float

    @property
    def subset(self) -> Subset:
        return self.base.symmetric_difference(self.move)


def merit(candidate: Candidate) -> tuple[float, int, float]:
    """Higher is better. Of equals the smaller subset wins, and ``max`` takes the one that was scored first."""
    return round(candidate.objective, 10), -candidate.size, candidate.score


class SearchState:
    """Scores each subset once, within a budget. The answer has all of ``kept`` and from ``least`` to ``most`` units.

    A subset that cannot be scored gets minus infinity. ``known`` holds the scores by a 128-bit code, the exclusive or
    of the units' codes, and may be filled in advance: searches are deterministic, so one that is run again passes
    through the known scores to where it stopped. ``report`` is called after each block of new scores.
    """

    def __init__(self, criterion: Criterion, request: Request, budget: int) -> None:
        self.criterion, self.budget = criterion, budget
        self.kept, self.free = _fixed_and_free(criterion.data.table.values, request)
        self.least, self.most = request.least, min(request.most, len(self.kept) + len(self.free))
        self.full = self.kept.union(self.free)
        self.known: dict[int, float] = {}
        self.report: Callable[[], None] = lambda: None
        self.best_of_size: dict[int, Candidate] = {}
        self.best: Candidate | None = None
        self.path: list[tuple[Candidate, int]] = []
        self.baseline = criterion.baseline()
        self._seen: set[int] = set()
        draw = random.Random(0).getrandbits
        self._codes = [draw(128) for _ in range(criterion.n_units)]

    @property
    def n_evaluations(self) -> int:
        return len(self._seen)

    def code(self, units: Iterable[int]) -> int:
        return reduce(xor, map(self._codes.__getitem__, units), 0)

    def gap(self, size: int) -> int:
        """Return how many units a subset of this size has too few or too many."""
        return max(self.least - size, size - self.most, 0)

    def after(self, base: Subset, moves: Sequence[Move]) -> list[Candidate]:
        """Score each move from ``base``."""
        origin, block, candidates = self.code(base), self.criterion.block, []
        for start in range(0, len(moves), block):
            part = moves[start : start + block]
            codes = [origin ^ self.code(move) for move in part]
            if len(self._seen) >= self.budget and not self._seen.issuperset(filter(None, codes)):
                raise OutOfEvaluations
            new = {code: move for code, move in zip(codes, part, strict=True) if code and code not in self.known}
            if new:
                scores = self.criterion.scores(base, list(new.values()))
                self.known.update(zip(new, np.where(np.isfinite(scores), scores, -np.inf).tolist(), strict=True))
            candidates += [self._record(base, move, code) for code, move in zip(codes, part, strict=True)]
            if new:
                self.report()
        return candidates

    def of(self, subsets: Sequence[Subset]) -> list[Candidate]:
        """Score whole subsets, as moves from what they share."""
        base = frozenset.intersection(*subsets)
        return self.after(base, [tuple(subset - base) for subset in subsets])

    def visit(self, candidate: Candidate) -> Subset:
        """Add a step to the path."""
        self.path.append((candidate, len(self._seen)))
        return candidate.subset

    def answer(self) -> Candidate | None:
        """Return the best subset of an allowed size or, if the search ended before one, of the nearest size."""
        return self.best or min(self.best_of_size.values(), key=lambda other: self.gap(other.size), default=None)

    def agrees(self) -> bool:
        """Tell whether the criterion still gives the known scores of the subsets at which searches start."""
        starts = [self.full, *(self.kept | {unit} for unit in self.free[:3])]
        stored = [(subset, self.known.get(self.code(subset), -np.inf)) for subset in starts]
        return all(np.isclose(self.criterion.scores(subset, [()])[0], s) for subset, s in stored if s > -np.inf)

    def _record(self, base: Subset, move: Move, code: int) -> Candidate:
        size = len(base) + len(move) - 2 * len(base.intersection(move))
        score = self.known[code] if code else self.baseline
        if not score > -np.inf:
            candidate = Candidate(base, move, size, -np.inf, -np.inf)
        else:
            candidate = Candidate(base, move, size, score, self.criterion.objective(score, size))
        if code:
            self._seen.add(code)
            rival = self.best_of_size.get(size)
            if score > (-np.inf if rival is None else rival.score):
                self.best_of_size[size] = candidate
                if not self.gap(size) and (self.best is None or merit(candidate) > merit(self.best)):
                    self.best = candidate
        return candidate


def _fixed_and_free(values: Array, request: Request) -> tuple[Subset, list[int]]:
    """Constant units stay out of the search, unless they are needed to make up the number."""
    same = ((values == values[0]) | (np.isnan(values) & np.isnan(values[0]))).all(axis=0)
    varying, kept = mask_of(request.unit_of[~same], request.n_units), mask_of(request.kept, request.n_units)
    shortage = max(0, request.least - int((varying | kept).sum()))
    kept[np.flatnonzero(~varying & ~kept)[:shortage]] = True
    return frozenset(np.flatnonzero(kept).tolist()), np.flatnonzero(varying & ~kept).tolist()
