"""The answer, as plain values that mirror the JSON."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sklearn.pipeline import Pipeline

from featwise.arrays import Array
from featwise.evaluation.decision import DecisionRule
from featwise.evaluation.metrics import Metric
from featwise.recipes.recipe import Recipe
from featwise.screening import Decision
from featwise.table import Labelled

Interval = tuple[float, float]
BLEND = "a blend"
"""The origin of a candidate that was made from the others."""


@dataclass(frozen=True)
class Data:
    """The table that was learned from, and each column that was ``left_out`` with the reason."""

    rows: int
    features: int
    classes: dict[str, int]
    left_out: dict[str, str]


@dataclass(frozen=True)
class Best:
    """The winner. Its score and 90% interval allow for its having been chosen."""

    recipe: str
    score: float
    interval: Interval
    features_used: list[str]


@dataclass(frozen=True)
class Candidate:
    """A recipe with its plain cross-validated score on ``rows`` rows, which for the leaders is somewhat too good.

    ``status`` is ``finished``, ``dropped`` or ``unfinished`` (both scored on fewer ``folds``), ``failed`` (see
    ``error``) or ``predicted``. ``n_features`` is the mean number of input columns that it needed, ``seconds`` an
    estimate for one fit, and ``origin`` why it ran.
    """

    recipe: str
    status: str
    score: float | None = None
    interval: Interval | None = None
    n_features: float | None = None
    seconds: float | None = None
    rows: int = 0
    folds: int = 0
    origin: str = ""
    error: str | None = None


@dataclass(frozen=True)
class Member:
    """A recipe in the chosen blend, with its weight there and its own cross-validated score."""

    recipe: str
    weight: float
    score: float


@dataclass(frozen=True)
class Threshold:
    """The ``positive`` class is predicted once its probability, against its best rival's, passes ``at``."""

    positive: str
    at: float

    def statement(self, n_classes: int) -> str:
        against = ", against its best rival's," * (n_classes > 2)
        at = f"{self.at:.3g}" if self.at < 0.99 else f"{self.at:.6g}"
        return f"Threshold: '{self.positive}' is predicted once its probability{against} passes {at}"


@dataclass(frozen=True)
class Gain:
    """How far the advice is ahead of the best recipe without reduction, chosen in the same way."""

    recipe: str
    score: float
    gain: float
    interval: Interval


@dataclass(frozen=True)
class AlternativeScore:
    """The advice if screening is wrong about ``columns``."""

    columns: list[str]
    recipe: str
    score: float
    interval: Interval


@dataclass(frozen=True)
class GroupScore:
    """The winner's score on one group's ``rows``, by fits that saw none of them. It is ``None`` where undefined."""

    group: str
    rows: int
    score: float | None


@dataclass(frozen=True)
class FiredRule:
    """A rule whose conditions hold. It is ``decisive`` if the advice or the shortlist would differ without it."""

    id: str
    statement: str
    why: str
    provenance: str
    status: str
    confidence: float
    wins: int
    losses: int
    decisive: bool


@dataclass(frozen=True)
class SimilarTable:
    name: str
    rows: int
    features: int
    classes: int
    best_recipe: str


@dataclass(frozen=True, eq=False)
class Evidence:
    """What plots need: the screened table, and the winner's out-of-fold predictions with their ``weights``.

    ``y`` and ``predicted`` hold positions in ``data.classes``. ``pipeline`` is the ``recipe``, fitted. The table is
    ``thinned`` if it lacks copied or made rows.
    """

    data: Labelled
    recipe: Recipe
    metric: Metric
    rule: DecisionRule
    y: Array
    predicted: Array
    probabilities: Array
    weights: Array
    pipeline: Pipeline
    seed: int
    thinned: bool = False


@dataclass(frozen=True)
class Advice:
    """What ``featwise advise --json`` prints.

    Attributes
    ----------
    estimate : ``"measured"``, or ``"predicted"`` from past experiments alone
    chance : the score of the best constant answer
    beats_chance : whether the whole interval is better than that
    best_single : the best recipe that is not a blend
    blend : the members of the best recipe, the heaviest first, if it is a blend
    threshold : the decision, where one threshold says it all
    without_suspects : the advice when the columns that may leak the label, and their stand-ins, are left out
    if_independent : the advice if the columns taken for groups are categories, whose values new rows will have too
    screening : what was decided about identifiers, related rows, time and leaks
    group_scores : each group's own score, if there are few groups
    feature_counts : one selector and classifier at rising numbers of features
    stability : for each column that the winner uses, the share of the folds in which it was used too
    stopped : ``"budget"``, ``"interrupt"`` or ``"cluster"`` if the search was cut short; only then may runs differ
    evidence : arrays for plots, which are not part of the JSON
    """

    data: Data
    metric: str
    best: Best
    candidates: list[Candidate]
    reasons: list[str]
    warnings: list[str]
    estimate: str
    chance: float
    beats_chance: bool
    best_single: str
    target: str | None = None
    blend: list[Member] = field(default_factory=list)
    threshold: Threshold | None = None
    no_reduction: Gain | None = None
    without_suspects: AlternativeScore | None = None
    if_independent: AlternativeScore | None = None
    screening: list[Decision] = field(default_factory=list)
    group_scores: list[GroupScore] = field(default_factory=list)
    feature_counts: list[Candidate] = field(default_factory=list)
    stability: dict[str, float] = field(default_factory=dict)
    rules: list[FiredRule] = field(default_factory=list)
    similar: list[SimilarTable] = field(default_factory=list)
    profile: dict[str, float | None] = field(default_factory=dict)
    stopped: str | None = None
    evidence: Evidence = field(repr=False, compare=False, kw_only=True)

    def title_of(self, recipe: str) -> str:
        """Return a recipe's text or, since a blend's is long, a few words for that."""
        if self.blend and recipe == self.best.recipe:
            return f"a blend of {len(self.blend)}"
        origins = {candidate.recipe: candidate.origin for candidate in self.candidates}
        if not recipe.startswith("blend(") or origins.get(recipe, BLEND) != BLEND:  # The user's own stays as given.
            return recipe
        if self.no_reduction and recipe == self.no_reduction.recipe and self.evidence.recipe.reduces:
            return "a blend without reduction"
        return "another blend" if self.blend else "a blend"

    def to_dict(self) -> dict[str, Any]:
        values = asdict(replace(self, evidence=None))  # type: ignore[arg-type]
        del values["evidence"]
        return values

    def _repr_html_(self) -> str:
        from featwise.report.page import notebook_html

        return notebook_html(self)
