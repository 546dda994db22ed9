"""Why the advice is what it is, in plain words."""

from collections.abc import Iterator
from math import sqrt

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
        if not outcome.is_predicted:
            yield "Those did not measure what you ask, so the score comes from a short cross-validation."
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
        yield f"It was chosen out {field}.{' No blend did better.' * requirements.blends}"
    top = advice.candidates[0]
    if top.score != race.estimate(outcome.recipe).score and requirements.prefer in ("accuracy", "simple"):
        name = "Another blend" if top.origin == BLEND else top.recipe
        yield f"{name} scored better, but the choice goes by the probabilities, which hold less luck."
    own, corrected = race.estimate(outcome.recipe).score, advice.best.score
    yield f"Its own cross-validated score is {own:.3f}; allowing for its having been chosen gives {corrected:.3f}."
    if (plain := advice.no_reduction) is None or not advice.beats_chance:
        return
    if not outcome.recipe.reduces:
        if any(recipe.reduces for recipe in race.trials):
            yield "Reduction does not help here: no selector or extractor did clearly better than all the features."
    elif plain.interval[0] > 0:
        yield f"Reduction helps: it gains {plain.gain:.3f} over the best choice on all features as they are."
    else:
        yield f"Reduction gains nothing clear ({plain.gain:+.3f}): without it the score is {plain.score:.3f}."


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
