"""What the fitted winner does to a table before it classifies."""

from featwise.advisor.results import Advice
from featwise.methods.training import Staged
from featwise.operations.structure import Chain
from featwise.recipes.recipe import Step


def reducer(advice: Advice) -> Chain:
    """Return what turns the screened table into the classifier's features. In a blend, that is the first member's."""
    *methods, last = (step for _, step in advice.evidence.pipeline.steps[1:])
    operations = [method.operation_ for method in methods]
    while isinstance(last, Staged) or hasattr(last, "estimators_"):
        operations += [last.operation_] if isinstance(last, Staged) else []
        last = last.estimator_ if isinstance(last, Staged) else last.estimators_[0]
    return Chain(tuple(operations))


def reducing_steps(advice: Advice) -> list[Step]:
    """Return the steps behind :func:`reducer`."""
    *steps, last = advice.evidence.recipe.steps
    while last.nested:
        *inner, last = last.nested[0].steps
        steps += inner
    return steps


def owner(advice: Advice) -> str:
    """Name the recipe whose steps :func:`reducer` follows."""
    last = advice.evidence.recipe.steps[-1]
    return f"the {last.key}'s first member" if len(last.nested) > 1 else "the recipe"
