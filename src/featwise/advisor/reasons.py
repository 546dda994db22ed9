"""Why the advice is what it is, in plain words."""

from collections.abc import Iterator

from featwise.advisor.outcome import Outcome
from featwise.advisor.requirements import Requirements
from featwise.advisor.results import Advice
from featwise.advisor.shortlist import Prior
from featwise.errors import listed
from featwise.screening import Screening

_FLOOR_SLACK = 1e-9


def reasons(advice: Advice, outcome: Outcome, prior: Prior, requirements: Requirements) -> Iterator[str]:
    similar = listed(table.name for table in advice.similar)
    past = f"experiments on {prior.forecast.n_tables} tables, of which the most similar are {similar}"
    if advice.estimate == "predicted":
        yield f"No race was run. The recipe and its score are predicted from this table's profile and {past}."
    else:
        yield from _race(advice, outcome, requirements)
        yield f"The shortlist came from {past}."
    for rule in advice.rules:
        if rule.decisive:
            record = f"{rule.status}; held on {rule.wins} real tables and failed on {rule.losses}"
            changed = "recommendation" if advice.estimate == "predicted" else "shortlist"
            yield f"Rule {rule.id} changed the {changed} ({record}). {rule.statement}. {rule.why}".strip()
    if not any(rule.decisive for rule in advice.rules):
        applying = listed(rule.id for rule in advice.rules)
        yield f"No rule changed the advice. These apply: {applying}." if applying else "No rule applies to this table."
    metric, race = requirements.metric, outcome.race
    if metric.positive is not None and metric.is_about_one_class:
        yield f"The positive class is {race.data.classes[metric.positive]}."
    if (reached := outcome.floor_reached) is not None:
        yield f"The floor on {metric.floored.name} was {metric.floor:g}; out of fold it reached {reached:.3f}."


def _race(advice: Advice, outcome: Outcome, requirements: Requirements) -> Iterator[str]:
    race = outcome.race
    tested, tried = len(set(race.rows().tolist())), sum(bool(candidate.folds) for candidate in advice.candidates)
    rows = f"{tested:,} of the" if tested < advice.data.rows else "all"
    field = f"of {tried} candidate{'s' * (tried > 1)}, in cross-validation that tested {rows} {advice.data.rows:,} rows"
    if requirements.prefer == "accuracy":
        yield f"It was chosen out {field}."
        top = outcome.top_single or outcome.recipe
        if outcome.recipe == outcome.single and race.estimate(top).score != race.estimate(outcome.recipe).score:
            yield f"{top} scored higher, but the choice also weighs probabilities and allows for lucky tuning."
        if outcome.vote not in (None, outcome.recipe):
            yield "A vote of the leaders was not clearly better."
    else:
        what = "needs the fewest columns" if requirements.prefer == "small" else "is the quickest"
        yield f"It {what} among those within one standard error of the best {field}."
    if outcome.recipe == outcome.vote:
        yield f"In score and probabilities together, it clearly beat the best single recipe, {outcome.single}."
    own, corrected = race.estimate(outcome.recipe).score, advice.best.score
    yield f"Its own cross-validated score is {own:.3f}; allowing for its having been chosen gives {corrected:.3f}."
    if (plain := advice.no_reduction) is None or not advice.beats_chance:
        return
    if not outcome.recipe.reduces:
        if any(recipe.reduces for recipe in race.trials):
            yield "Reduction does not help here: no selector or extractor did clearly better than all the features."
    elif plain.interval[0] > 0:
        yield f"Reduction helps: it gains {plain.gain:.3f} over the best recipe on all features, {plain.recipe}."
    else:
        rival = f"{plain.recipe} on all features scores {plain.score:.3f}"
        yield f"Reduction gains nothing clear ({plain.gain:+.3f}): {rival}."


def warnings(advice: Advice, outcome: Outcome, prior: Prior, screening: Screening) -> Iterator[str]:
    metric, reached = outcome.race.metric, outcome.floor_reached
    if reached is not None and reached < (metric.floor or 0) - _FLOOR_SLACK:
        yield f"The floor of {metric.floor:g} on {metric.floored.name} is not met: this recipe reached {reached:.3f}."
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
    if advice.estimate == "predicted" and screening.times is not None:
        yield "Past experiments cannot tell how well the past predicts the future. Run without instant."
    if advice.stopped:
        cause = "The budget ran out" if advice.stopped == "budget" else "The search was interrupted"
        yield f"{cause}, so this is the best found so far. A full run may differ."
    if failed := [candidate for candidate in advice.candidates if candidate.error]:
        yield f"{len(failed)} candidate(s) failed. {failed[0].recipe} said: {failed[0].error}"
    if advice.estimate == "predicted" and prior.forecast.unfamiliar:
        yield "This table is unlike any in the knowledge base, so the prediction may be far off. Run without instant."
