"""From a posed problem to advice and a fitted model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from featwise.advisor import instant, reasons
from featwise.advisor.advice import (
    Advice,
    Best,
    Data,
    Evidence,
    FiredRule,
    IfIndependent,
    Interval,
    SimilarTable,
    WithoutSuspects,
)
from featwise.advisor.fitting import Fitted, fit_final
from featwise.advisor.groups import group_scores
from featwise.advisor.outcome import Outcome, measured
from featwise.advisor.problem import Problem
from featwise.advisor.search import Search
from featwise.advisor.shortlist import Consultation
from featwise.knowledge.base import Knowledge
from featwise.knowledge.facts import Profiled, signature
from featwise.knowledge.forecast import forecast
from featwise.knowledge.rule import Rule
from featwise.measures.profile import measure
from featwise.methods.prepare.input import Columns
from featwise.recipes.build import build
from featwise.recipes.recipe import Recipe
from featwise.table import Labelled, Schema, Table
from featwise.trials.race import Clock, Progress
from featwise.trials.workers import Workers

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Run:
    """One giving of advice: with a race or, if ``instant``, from the knowledge alone."""

    knowledge: Knowledge
    workers: Workers
    clock: Clock
    instant: bool = False
    budget: float | None = None
    progress: Progress | None = None

    def advise(self, problem: Problem, categorical_features: Any) -> tuple[Advice, Fitted]:
        self._stage("Profiling")
        said, measures = self._consult(problem)
        outcome, decisive = self._decide(problem, said)
        without = self._despite_interrupt(lambda: self._without_suspects(problem))
        independent = self._despite_interrupt(lambda: self._if_independent(problem))
        wishes, seed, race = problem.wishes, problem.splitting.seed, outcome.race
        calibration = race.calibration(outcome.recipe)
        first = Columns(list(problem.screening.left_out) or None, categorical_features=categorical_features)
        steps = build(outcome.recipe, seed, self.workers.n_jobs, wishes.own)

        def fit() -> Fitted:
            self._stage("Fitting the winner")
            return fit_final(steps, first, problem.everything, problem.data, calibration)

        fitted = self._despite_interrupt(fit)
        estimate, used, chance = outcome.estimate, fitted.model.features_used, outcome.chance
        scores, tested = race.scores(outcome.recipe), race.bootstrap()
        probabilities = calibration.compute(Table(scores, Schema(scores.shape[1])))
        predictions = tested.y, scores.argmax(axis=1), probabilities, tested.weights
        thinned = len(problem.data) < len(problem.everything)
        advice = Advice(
            data=Data(**problem.screening.summary()),
            metric=wishes.metric.name,
            best=Best(str(outcome.recipe), estimate.score, (estimate.low, estimate.high), used),
            candidates=outcome.candidates,
            reasons=[],
            warnings=[],
            estimate="predicted" if self.instant else "measured",
            chance=chance,
            beats_chance=estimate.low > chance if wishes.metric.sign > 0 else estimate.high < chance,
            best_single=str(outcome.single),
            no_reduction=outcome.no_reduction,
            without_suspects=without,
            if_independent=independent,
            screening=problem.screening.decisions,
            group_scores=group_scores(problem, outcome),
            feature_counts=outcome.feature_counts,
            stability=outcome.stability(used),
            rules=[_fired(rule, rule in decisive) for rule in said.rules],
            similar=[_similar(table, best) for table, best in said.forecast.similar],
            profile={name: None if np.isnan(value) else value for name, value in measures.items()},
            stopped=self.clock.stopped,
            evidence=Evidence(problem.data, *predictions, wishes.metric.positive, fitted.pipeline, seed, thinned),
        )
        warnings = list(reasons.warnings(advice, outcome, said, problem.screening))
        return replace(advice, reasons=list(reasons.reasons(advice, outcome, said, wishes)), warnings=warnings), fitted

    def _stage(self, name: str) -> None:
        if self.progress:
            self.progress(name, 0, 1)

    def _despite_interrupt(self, work: Callable[[], Result]) -> Result:
        """Let a first Ctrl-C after the race cost only this work, which starts again. A second one ends the run."""
        try:
            return work()
        except KeyboardInterrupt:
            if self.clock.stopped == "interrupt":
                raise
            self.clock.stopped = "interrupt"
            return work()

    def _consult(self, problem: Problem) -> tuple[Consultation, dict[str, float]]:
        local = any(condition.measure.startswith("local_") for rule in self.knowledge.rules for condition in rule.when)
        measures = measure(problem.data, problem.splitting.seed, local).measures
        # Stored results on these very rows, or on others of this table, must not help to score them.
        knowledge = self.knowledge.without(self.knowledge.families_with(signature(problem.data), measures))
        metric = problem.wishes.metric
        if self.instant:
            instant.check_predictable(problem)
        ranking = metric.name in ("auc", "average_precision", "log_loss")
        outcome = metric.name if self.instant else "auc" if ranking else "balanced_accuracy"
        return Consultation.of(forecast(knowledge, measures, outcome), knowledge.rules, measures), measures

    def _decide(self, problem: Problem, said: Consultation) -> tuple[Outcome, list[Rule]]:
        """Return the outcome, and the rules without which the recommendation or the shortlist would differ."""
        if self.instant:
            return instant.predicted(problem, said, self.workers), said.decisive(
                lambda s: s.forecast.recipes[instant.recommended(problem, s)[0]]
            )
        # Suspects and doubtful groups each cost one more search.
        searches = 1 + bool(problem.screening.suspects) + (problem.screening.if_independent is not None)
        budget = self.budget and self.budget / searches
        search = Search(
            problem.data, problem.wishes, problem.splitting, self.workers, self.clock, budget, self.progress
        )
        search.run(said)
        return self._despite_interrupt(lambda: (measured(search), said.decisive(lambda s: set(search.shortlist(s)))))

    def _without_suspects(self, problem: Problem) -> WithoutSuspects | None:
        data = problem.screening.without_suspects(problem.data)
        found = self._alternative(problem, data, "Trying without the columns that may leak")
        return found and WithoutSuspects(problem.screening.doubtful, *found)

    def _if_independent(self, problem: Problem) -> IfIndependent | None:
        found = self._alternative(problem, problem.screening.if_independent, "Trying the rows as independent")
        return found and IfIndependent(problem.screening.entity_columns, *found)

    def _alternative(self, problem: Problem, data: Labelled | None, stage: str) -> tuple[str, float, Interval] | None:
        """Advise on another form of the table, and return the recipe with its score and interval."""
        if data is None or self.clock.is_up():
            return None
        keep = tuple(name for name in problem.wishes.keep if name in data.table.schema.names)
        other = replace(problem, data=data, wishes=replace(problem.wishes, keep=keep))
        self._stage(stage)
        outcome, _ = self._decide(other, self._consult(other)[0])
        return str(outcome.recipe), outcome.estimate.score, (outcome.estimate.low, outcome.estimate.high)


def _similar(table: Profiled, best: Recipe) -> SimilarTable:
    rows, features, classes = (int(table.measures[size]) for size in ("rows", "features", "classes"))
    return SimilarTable(table.name, rows, features, classes, str(best))


def _fired(rule: Rule, decisive: bool) -> FiredRule:
    record = rule.status, rule.confidence, len(rule.won), len(rule.lost)
    return FiredRule(rule.id, rule.statement, rule.why, rule.provenance, *record, decisive)
