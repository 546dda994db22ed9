"""What the fitted winner does to a table before it classifies."""

from featwise.advisor.results import Advice
from featwise.methods.learn.combine import ScoreCombiner
from featwise.methods.training import Staged
from featwise.operations.structure import Chain
from featwise.recipes.recipe import Step


def reducer(advice: Advice) -> Chain:
    """Return what turns the screened table into the classifier's features. In a vote, that is the first member's."""
    *methods, last = (step for _, step in advice.evidence.pipeline.steps[1:])
    operations = [method.operation_ for method in methods]
    while isinstance(last, Staged | ScoreCombiner):
        operations += [last.operation_] if isinstance(last, Staged) else []
        last = last.estimators_[0] if isinstance(last, ScoreCombiner) else last.estimator_
    return Chain(tuple(operations))


def reducing_steps(advice: Advice) -> list[Step]:
    """Return the steps behind :func:`reducer`."""
    *steps, last = advice.evidence.recipe.steps
    while last.entry.method.combines_scores:
        *inner, last = last.nested[0].steps
        steps += inner
    return steps


def owner(advice: Advice) -> str:
    """Name the recipe whose steps :func:`reducer` follows."""
    return "the vote's first member" if advice.evidence.recipe.core.is_vote else "the recipe"
