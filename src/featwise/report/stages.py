"""What the fitted winner does to a table before it classifies."""

from featwise.advisor.advice import Advice, Evidence
from featwise.errors import InputError
from featwise.methods.classify.combine import Threshold, Vote
from featwise.methods.training import Staged
from featwise.model.operations.structure import Chain
from featwise.recipes.recipe import Recipe, Step

_COMBINERS = ("threshold", "vote")


def evidence_of(advice: Advice) -> Evidence:
    if advice.evidence is None:
        raise InputError("This advice holds no rows to draw. Use the advice_ of a fitted Advisor.")
    return advice.evidence


def reducer(advice: Advice) -> Chain:
    """Return what turns the screened table into the classifier's features. In a vote, that is the first member's."""
    *methods, last = (step for _, step in evidence_of(advice).pipeline.steps[1:])
    operations = [method.operation_ for method in methods]
    while isinstance(last, Staged | Threshold | Vote):
        operations += [last.operation_] if isinstance(last, Staged) else []
        last = last.estimators_[0] if isinstance(last, Vote) else last.estimator_
    return Chain(tuple(operations))


def reducing_steps(advice: Advice) -> list[Step]:
    """Return the steps behind :func:`reducer`."""
    *steps, last = Recipe.parse(advice.best.recipe).steps
    while last.key in _COMBINERS:
        *inner, last = last.nested[0].steps
        steps += inner
    return steps


def owner(advice: Advice) -> str:
    """Name the recipe whose steps :func:`reducer` follows."""
    votes = any(step.key == "vote" for step in Recipe.parse(advice.best.recipe).all_steps())
    return "the vote's first member" if votes else "the recipe"
