"""What the fitted winner does to a table before it classifies. Of several members, one stands for all."""

from featwise.advisor.results import Advice
from featwise.methods.training import Staged
from featwise.operations.structure import Chain
from featwise.recipes.recipe import Step

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def reducer(advice: Advice) -> Chain:
    """Return what turns the screened table into the classifier's features."""
    *methods, last = (step for _, step in advice.evidence.pipeline.steps[1:])
    operations, member = [method.operation_ for method in methods], _shown_member(advice)
    while isinstance(last, Staged) or hasattr(last, "estimators_"):
        operations += [last.operation_] if isinstance(last, Staged) else []
        last, member = last.estimator_ if isinstance(last, Staged) else last.estimators_[member], 0
    return Chain(tuple(operations))


def reducing_steps(advice: Advice) -> list[Step]:
    """Return the steps behind :func:`reducer`."""
    *steps, last = advice.evidence.recipe.steps
    member = _shown_member(advice)
    while last.nested:
        *inner, last = last.nested[member].steps
        steps, member = steps + inner, 0
    return steps


def owner(advice: Advice) -> str:
    """Name the recipe whose steps :func:`reducer` follows."""
    last = advice.evidence.recipe.steps[-1]
    return f"the {last.key}'s {_ORDINALS[_shown_member(advice)]} member" if len(last.nested) > 1 else "the recipe"


def _shown_member(advice: Advice) -> int:
    """Return the position of the advised blend's heaviest member that extracts features, or else of the first."""
    members = advice.evidence.recipe.steps[-1].nested[: len(_ORDINALS)] if advice.blend else ()
    for position, member in enumerate(members):
        if any(step.entry.role == "extract" and not step.entry.method.decodes_columns for step in member.steps):
            return position
    return 0
