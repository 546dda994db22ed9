"""From a table and settings to advice and a fitted model. Start reading the package here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import TypeVar

import numpy as np

from featwise.advisor import instant, reasons
from featwise.advisor.fitting import Fitted, fit_final
from featwise.advisor.groups import group_scores
from featwise.advisor.outcome import Outcome, measured
from featwise.advisor.prior import Prior
from featwise.advisor.problem import Problem, TrainingSet, make_problem
from featwise.advisor.results import (
    Advice,
    AlternativeScore,
    Best,
    Evidence,
    FiredRule,
    SimilarTable,
    Threshold,
)
from featwise.advisor.search import Search
from featwise.advisor.settings import Settings
from featwise.cells.spelling import spell
from featwise.evaluation.decision import threshold_of
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.knowledge.base import Knowledge
from featwise.knowledge.facts import Profiled, signature
from featwise.knowledge.forecast import forecast
from featwise.knowledge.rule import Rule
from featwise.measures.profile import measure
from featwise.methods.base import check_number
from featwise.methods.prepare.input import Columns
from featwise.recipes.build import build
from featwise.recipes.recipe import Recipe
from featwise.trials.race import Clock
from featwise.trials.workers import Workers, workers_for

Result = TypeVar("Result")


def advise(settings: Settings, given: TrainingSet) -> tuple[Advice, Fitted]:
    """Screen the table, consult the knowledge, race a short list, and fit the winner on all the rows."""
    if settings.budget is not None:
        check_number("budget", settings.budget, 0.01)
    clock = Clock.lasting(settings.budget)
    problem = make_problem(settings, given)
    knowledge = settings.knowledge if isinstance(settings.knowledge, Knowledge) else Knowledge.open(settings.knowledge)
    with workers_for(settings.n_jobs, settings.scheduler) as workers:
        return _Run(settings, knowledge, workers, clock).solve(problem)


@dataclass(frozen=True, eq=False)
class _Run:
    settings: Settings
    knowledge: Knowledge
    workers: Workers
    clock: Clock

    def solve(self, problem: Problem) -> tuple[Advice, Fitted]:
        self._stage("Profiling")
        prior, measures = self._prior(problem)
        outcome, decisive = self._decide(problem, prior)
        alternatives = self._despite_interrupt(lambda: self._alternatives(problem))
        fitted = self._despite_interrupt(lambda: self._fit(problem, outcome))

        metric, estimate, chance = problem.requirements.metric, outcome.estimate, outcome.chance
        used = fitted.model.features_used
        advice = Advice(
            data=problem.summary(),
            metric=metric.name,
            best=Best(str(outcome.recipe), estimate.score, estimate.interval, used),
            candidates=outcome.candidates,
            reasons=[],
            warnings=[],
            estimate="predicted" if outcome.is_predicted else "measured",
            chance=chance,
            beats_chance=estimate.low > chance if metric.sign > 0 else estimate.high < chance,
            best_single=str(outcome.single),
            target=problem.given.target,
            blend=outcome.blend if len(outcome.choice.members) > 1 else [],
            threshold=_threshold(problem, outcome),
            no_reduction=outcome.no_reduction,
            without_suspects=alternatives.get("without_suspects"),
            if_independent=alternatives.get("if_independent"),
            screening=problem.screening.decisions,
            group_scores=group_scores(problem, outcome),
            feature_counts=outcome.feature_counts,
            stability=outcome.stability(used),
            rules=[_fired(rule, rule in decisive) for rule in prior.rules],
            similar=[_similar(table, best) for table, best in prior.forecast.similar],
            profile={name: None if np.isnan(value) else value for name, value in measures.items()},
            stopped=self.clock.stopped,
            evidence=_evidence(problem, outcome, fitted),
        )
        advice.reasons.extend(
            reasons.reasons(advice, outcome, prior, problem.requirements, instant=self.settings.instant)
        )
        advice.warnings.extend(reasons.warnings(advice, outcome, prior, problem.screening))
        return advice, fitted

    def _fit(self, problem: Problem, outcome: Outcome) -> Fitted:
        self._stage("Fitting the winner")
        metric = problem.requirements.metric
        about: dict[str, object] = {
            "recipe": str(outcome.recipe),
            "metric": metric.name,
            "positive": None if metric.positive is None else problem.data.classes.tolist()[metric.positive],
            "score": outcome.estimate.score,
            "interval": list(outcome.estimate.interval),
            "estimate": "predicted" if outcome.is_predicted else "measured",
            "target": problem.given.target,
            "featwise": version("featwise"),
        }
        if threshold := _threshold(problem, outcome):
            about["threshold"] = threshold.at
        if metric.costs is not None:
            about["cost"] = dict(zip(map(spell, problem.data.classes.tolist()), metric.costs, strict=True))
        if not isinstance(self.settings.metric, str):
            about["scorer"] = True
        if problem.given.layout:
            about["file"] = problem.given.layout
        left_out = list(problem.screening.left_out) or None
        first = Columns(left_out, categorical_features=self.settings.categorical_features)
        steps = build(outcome.recipe, problem.splitting.seed, self.workers.n_jobs)
        return fit_final(first, steps, problem.everything, problem.data, outcome.choice.rule, about)

    def _stage(self, name: str) -> None:
        if self.settings.progress:
            self.settings.progress(name, 0, 1)

    def _despite_interrupt(self, work: Callable[[], Result]) -> Result:
        """Let a first Ctrl-C after the race cost only this work, which starts again. A second one ends the run."""
        try:
            return work()
        except KeyboardInterrupt:
            if self.clock.stopped == "interrupt":
                raise
            self.clock.stopped = "interrupt"
            return work()

    def _prior(self, problem: Problem) -> tuple[Prior, dict[str, float]]:
        local = any(condition.measure.startswith("local_") for rule in self.knowledge.rules for condition in rule.when)
        measures = measure(problem.data, problem.splitting.seed, local).measures
        # Stored results on these very rows, or on others of this table, must not help to score them.
        knowledge = self.knowledge.without(self.knowledge.families_with(signature(problem.data), measures))
        metric = problem.requirements.metric
        if not (self.settings.instant and instant.is_predictable(problem)):  # The expected scores are then not shown.
            metric = BALANCED_ACCURACY
        return Prior.of(forecast(knowledge, measures, metric), knowledge.rules, measures), measures

    def _decide(self, problem: Problem, prior: Prior) -> tuple[Outcome, list[Rule]]:
        """Return the outcome, and the rules without which the recommendation or the shortlist would differ."""
        if self.settings.instant:
            outcome = instant.predicted(problem, prior, self.workers)
            return outcome, prior.decisive(
                lambda other: {other.forecast.recipes[i] for i in instant.members(problem, other)}
            )
        # Suspects and doubtful groups each cost one more search.
        searches = 1 + bool(problem.screening.suspects) + (problem.screening.if_independent is not None)
        budget = self.settings.budget and self.settings.budget / searches
        search = Search(problem, self.workers, self.clock, budget, self.settings.progress)
        search.run(prior)
        decisive = partial(prior.decisive, lambda other: set(search.shortlist(other)))
        return self._despite_interrupt(lambda: (measured(search), decisive()))

    def _alternatives(self, problem: Problem) -> dict[str, AlternativeScore]:
        """Advise on each other form of the table, while there is time."""
        scores = {}
        for name, stage, columns, other in problem.alternatives():
            if not self.clock.is_up():
                self._stage(stage)
                outcome, _ = self._decide(other, self._prior(other)[0])
                estimate = outcome.estimate
                scores[name] = AlternativeScore(columns, str(outcome.recipe), estimate.score, estimate.interval)
        return scores


def _threshold(problem: Problem, outcome: Outcome) -> Threshold | None:
    rule, positive = outcome.choice.rule, problem.requirements.metric.positive
    if positive is None or rule.is_own or (at := threshold_of(rule.factors, positive)) is None:
        return None
    return Threshold(spell(problem.data.classes[positive]), at)


def _evidence(problem: Problem, outcome: Outcome, fitted: Fitted) -> Evidence:
    tested = outcome.race.bootstrap()
    return Evidence(
        data=problem.data,
        recipe=outcome.recipe,
        metric=problem.requirements.metric,
        rule=outcome.choice.rule,
        y=tested.y,
        predicted=outcome.choice.predicted,
        probabilities=outcome.choice.probabilities,
        weights=tested.weights,
        pipeline=fitted.pipeline,
        seed=problem.splitting.seed,
        thinned=len(problem.data) < len(problem.everything),
    )


def _similar(table: Profiled, best: Recipe) -> SimilarTable:
    rows, features, classes = (int(table.measures[size]) for size in ("rows", "features", "classes"))
    return SimilarTable(table.name, rows, features, classes, str(best))


def _fired(rule: Rule, decisive: bool) -> FiredRule:
    record = rule.status, rule.confidence, len(rule.won), len(rule.lost)
    return FiredRule(rule.id, rule.statement, rule.why, rule.provenance, *record, decisive)
