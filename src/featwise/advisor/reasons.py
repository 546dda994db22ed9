"""Why the advice is what it is, in plain words."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from featwise.advisor.outcome import Outcome
from featwise.advisor.prior import Prior
from featwise.advisor.requirements import Requirements
from featwise.advisor.results import BLEND, Advice
from featwise.errors import listed
from featwise.screening import Screening

_SHOWN_RULES = 3


def reasons(
    advice: Advice, outcome: Outcome, prior: Prior, requirements: Requirements, *, instant: bool
) -> Iterator[str]:
    similar = listed(table.name for table in advice.similar)
    past = f"experiments on {prior.forecast.n_tables} tables, of which the most similar are {similar}"
    if instant:
        what = "recipe and its score are" if outcome.is_predicted else "recipe is"
        yield f"No race was run. The {what} predicted from this table's profile and {past}."
        did = "weighed the most promising recipes and " * (len(outcome.race.finishers) > 1)
        also = "" if outcome.is_predicted else " It also gave the score, since past experiments did not measure this."
        yield f"A short cross-validation {did}set the decision.{also}"
    else:
        yield from _race(advice, outcome, requirements)
        yield f"The shortlist came from {past}."
    decisive = [rule for rule in advice.rules if rule.decisive]
    for rule in decisive[:_SHOWN_RULES]:
        record = f"{rule.status}; held on {rule.wins} real tables and failed on {rule.losses}"
        changed = "recommendation" if instant else "shortlist"
        yield f"Rule {rule.id} changed the {changed} ({record}). {rule.statement}. {rule.why}".strip()
    if decisive[_SHOWN_RULES:]:
        yield f"So did {listed(rule.id for rule in decisive[_SHOWN_RULES:])}."
    if not decisive:
        applying = listed(rule.id for rule in advice.rules)
        yield f"No rule changed the advice. These apply: {applying}." if applying else "No rule applies to this table."
    metric, race = requirements.metric, outcome.race
    if metric.positive is not None and metric.is_about_one_class:
        yield f"The positive class is {race.data.classes[metric.positive]}."
    if metric.costs is not None:
        costs = zip(advice.data.classes, metric.costs, strict=True)
        each = listed(f"{cost:g} for the class {label}" for label, cost in costs if cost != 1) or "1"
        others = ", and 1 for any other" * (0 < metric.costs.count(1) < len(metric.costs))
        yield f"A row that gets the wrong label costs {each}{others}. Each row gets the label that risks least."
    if (reached := outcome.floor_reached) is not None:
        yield f"The floor on {metric.floored.name} was {metric.floor:g}; on held-out rows it reached {reached:.3f}."


def _race(advice: Advice, outcome: Outcome, requirements: Requirements) -> Iterator[str]:
    race = outcome.race
    tested = len(set(race.rows().tolist()))
    tried = sum(bool(candidate.folds) and candidate.origin != BLEND for candidate in advice.candidates)
    rows = f"{tested:,} of the" if tested < advice.data.rows else "all"
    field = f"of {tried} candidate{'s' * (tried > 1)}, in cross-validation that tested {rows} {advice.data.rows:,} rows"
    if advice.blend:
        yield f"It blends {len(advice.blend)} out {field}."
    elif requirements.prefer in ("small", "fast"):
        what = "needs the fewest columns" if requirements.prefer == "small" else "is the quickest"
        yield f"It {what} among those within one standard error of the best {field}."
    else:
        yield f"It was chosen out {field}.{' No blend gave better probabilities.' * requirements.blends}"
    own, corrected, top = race.estimate(outcome.recipe).score, advice.best.score, advice.candidates[0]
    is_behind = top.score is not None and race.metric.sign * (round(top.score, 3) - round(own, 3)) > 0
    if is_behind and requirements.prefer in ("accuracy", "simple"):
        name = "Another blend" if top.origin == BLEND else top.recipe
        if top.origin == "feature count" and requirements.max_features is None:
            yield f"{name} scored better, but it was built from the race's results, which flatters it."
        else:
            yield f"{name} scored better, but the choice goes by the probabilities, which hold less luck."
    if round(own, 3) != round(corrected, 3):
        yield (
            f"Its own cross-validated score is {own:.3f}. The score to expect is {corrected:.3f}, "
            "for which each row was predicted by a choice made without it."
        )
    if (sentence := reduction(advice)) and any(recipe.reduces for recipe in race.trials):
        yield sentence


def reduction(advice: Advice) -> str:
    """Say how the advice compares with the same choice among the recipes that take all the features as they are."""
    if (plain := advice.no_reduction) is None or not advice.beats_chance:
        return ""
    recipe = advice.evidence.recipe
    if not recipe.reduces:
        return "No recipe that selects or extracts features earned a place."
    members = recipe.steps[-1].nested if advice.blend else ()
    reducing = sum(member.reduces for member in members)
    where = f", in {reducing} of the {len(members)} members," * (reducing < len(members))
    low, high = plain.interval
    verdict = "helps" if low > 0 else "costs some of the score" if high < 0 else "makes no clear difference"
    return (
        f"Reduction{where} {verdict}: without it, expect {plain.score:z.3f}. "
        f"The gain is {plain.gain:+z.3f} ({low:+z.3f} to {high:+z.3f})."
    )


def warnings(advice: Advice, outcome: Outcome, prior: Prior, screening: Screening) -> Iterator[str]:
    metric, reached = outcome.race.metric, outcome.floor_reached
    if reached is not None and metric.floor is not None:
        floor, rows = metric.floor, outcome.race.bootstrap().sample_size(metric.floored)
        what = f"The floor of {floor:g} on {metric.floored.name}"
        if reached < floor - 2 * sqrt(floor * (1 - floor) / rows):
            yield f"{what} is not met: this recipe reached {reached:.3f}."
        elif rows * (1 - floor) < 1:
            yield f"{what} may not be met: {rows:,.0f} rows are too few to show it."
    if not advice.beats_chance and advice.estimate == "predicted":
        yield f"The prediction is too uncertain to tell from chance ({advice.chance:.3f}). Run without instant."
    elif groups := advice.group_scores:
        each = listed(
            (f"{one.group} {'undefined' if one.score is None else format(one.score, '.3f')}" for one in groups), 10
        )
        doubt = (
            "so the interval is rough" if advice.beats_chance else "too few to be sure of beating chance on a new one"
        )
        yield f"There are only {len(groups)} groups, {doubt}. Each, held out, scores: {each}."
    elif not advice.beats_chance:
        new = f" for a new {listed(screening.entity_columns)}" if screening.entity_columns else ""
        found = f"Nothing clearly beats chance ({advice.chance:.3f})"
        yield f"{found}. These features may say nothing about the label{new}."
    totals = np.bincount(advice.evidence.y, advice.evidence.weights, len(advice.data.classes))
    if untested := [label for label, total in zip(advice.data.classes, totals, strict=True) if not total]:
        yield f"The score says nothing of these classes, since no row of theirs counted in a test: {listed(untested)}."
    unscored = advice.stopped and screening.suspects and not advice.without_suspects
    leaks = {decision.text for decision in screening.decisions if decision.flag == "--ignore"}
    for text in screening.warnings:
        yield f"{text} No time was left to score the table without it." if unscored and text in leaks else text
    if advice.stopped:
        cause = "The budget ran out" if advice.stopped == "budget" else "The search was interrupted"
        yield f"{cause}, so this is the best found so far. A full run may differ."
    if failed := [candidate for candidate in advice.candidates if candidate.error]:
        yield f"{len(failed)} candidate(s) failed. {failed[0].recipe} said: {failed[0].error}"
    if advice.estimate == "predicted" and prior.forecast.unfamiliar:
        yield "This table is unlike any in the knowledge base, so the prediction may be far off. Run without instant."
