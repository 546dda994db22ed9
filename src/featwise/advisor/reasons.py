"""Why the advice is what it is, in plain words."""

from collections.abc import Iterator
from dataclasses import replace

from featwise.advisor.advice import Advice
from featwise.advisor.outcome import Outcome
from featwise.advisor.search import reduces
from featwise.advisor.shortlist import Consultation
from featwise.advisor.wishes import Wishes
from featwise.errors import listed

_OPPOSITE = {"sensitivity": "specificity", "specificity": "sensitivity"}


def reasons(advice: Advice, outcome: Outcome, said: Consultation, wishes: Wishes) -> Iterator[str]:
    similar = listed(table.name for table in advice.similar)
    past = f"experiments on {said.forecast.n_tables} tables, of which the most similar are {similar}"
    if advice.estimate == "predicted":
        yield f"No race was run. The recipe and its score are predicted from this table's profile and {past}."
    else:
        yield from _race(advice, outcome, wishes)
        yield f"The shortlist came from {past}."
    for rule in advice.rules:
        if rule.decisive:
            record = f"{rule.status}; held on {rule.wins} real tables and failed on {rule.losses}"
            yield f"Rule {rule.id} had a say ({record}). {rule.statement}. {rule.why}".strip()
    if not advice.rules:
        yield "No rule applies to this table."
    metric, race = wishes.metric, outcome.race
    if metric.positive is not None and metric.name in ("f1", "average_precision", *_OPPOSITE):
        yield f"The positive class is {race.data.classes[metric.positive]}."
    if metric.floor is not None:
        other, bootstrap = replace(metric, name=_OPPOSITE[metric.name], floor=None), race.bootstrap()
        reached = other(bootstrap.y, race.scores(outcome.recipe), bootstrap.weights)
        yield f"The floor on {other.name} was {metric.floor:g}; out of fold it reached {reached:.3f}."


def _race(advice: Advice, outcome: Outcome, wishes: Wishes) -> Iterator[str]:
    race = outcome.race
    rows = f"a sample of {len(race.data):,}" if len(race.data) < advice.data.rows else f"all {len(race.data):,}"
    field = f"of {len(advice.candidates)} candidates, on the same {race.n_folds} folds of {rows} rows"
    if wishes.prefer == "accuracy":
        yield f"It did best {field}."
        singles = (c for c in advice.candidates if c.status == "finished" and "vote(" not in c.recipe)
        if outcome.recipe == outcome.single and (top := next(singles)).score != race.estimate(outcome.recipe).score:
            yield f"{top.recipe} scored a little higher, but its probabilities lay further from the labels."
        if outcome.vote not in (None, outcome.recipe):
            yield "A vote of the leaders was not clearly better."
    else:
        what = "needs the fewest columns" if wishes.prefer == "small" else "is the quickest"
        yield f"It {what} among those within one standard error of the best {field}."
    if outcome.recipe == outcome.vote:
        yield f"In score and probabilities together, it clearly beat the best single recipe, {outcome.single}."
    own, corrected = race.estimate(outcome.recipe).score, advice.best.score
    yield f"Its own cross-validated score is {own:.3f}; allowing for its having been chosen gives {corrected:.3f}."
    if (plain := advice.no_reduction) is None or not advice.beats_chance:
        return
    if not reduces(outcome.recipe):
        yield "Reduction does not help here: no selector or extractor did better than all the features."
    elif plain.interval[0] > 0:
        yield f"Reduction helps: it gains {plain.gain:.3f} over the best recipe on all features, {plain.recipe}."
    else:
        rival = f"{plain.recipe} on all features scores {plain.score:.3f}"
        yield f"Reduction gains nothing clear ({plain.gain:+.3f}): {rival}."


def warnings(advice: Advice, said: Consultation, suspects: dict[str, list[str]]) -> Iterator[str]:
    if not advice.beats_chance:
        yield f"Nothing clearly beats chance ({advice.chance:.3f}). These features may say nothing about the label."
    if suspects:
        text = (
            f"Possible leak: the label nearly follows from {'each of ' * (len(suspects) > 1)}{listed(suspects)} alone."
        )
        yield f"{text} Ignore any column that is not known when a prediction is needed."
    if advice.stopped:
        cause = "The budget ran out" if advice.stopped == "budget" else "The search was interrupted"
        yield f"{cause}, so this is the best found so far. A full run may differ."
    if failed := [candidate for candidate in advice.candidates if candidate.error]:
        yield f"{len(failed)} candidate(s) failed. {failed[0].recipe} said: {failed[0].error}"
    if advice.estimate == "predicted" and said.forecast.unfamiliar:
        yield "This table is unlike any in the knowledge base, so the prediction may be far off. Run without instant."
