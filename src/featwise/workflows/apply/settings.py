"""What the user asks of ``apply``, checked before any work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from featwise.atomic import located
from featwise.errors import InputError
from featwise.methods.prepare.missing import ClassImputer
from featwise.recipes.build import estimators
from featwise.recipes.recipe import Recipe
from featwise.workflows.apply.steps import needs_labels


@dataclass(eq=False)
class ApplySettings:
    """A recipe with its unfitted ``methods``. ``supervised`` holds the keys of those that need labels."""

    recipe: Recipe
    carry: Sequence[str]
    use: Sequence[str]
    ignore: Sequence[str]
    no_target: bool
    fill_class_means: bool
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        steps = self.recipe.steps
        if self.recipe.classifies:
            raise InputError(
                f"apply takes no classifier, but the recipe ends in {steps[-1].key}. "
                "Leave that out, or score the recipe with featwise compare."
            )
        self.methods = estimators(self.recipe, self.seed, self.n_jobs)
        self.supervised = [step.key for step, method in zip(steps, self.methods, strict=True) if needs_labels(method)]
        if self.fill_class_means and not any(isinstance(method, ClassImputer) for method in self.methods):
            raise InputError("--fill-class-means needs the step impute_class in the recipe.")


@dataclass(frozen=True)
class Files:
    """What the command reads, and where the table and the fitted steps go. Without ``out`` the table is printed."""

    inputs: tuple[str, ...] = ()
    out: Path | None = None
    save: Path | None = None


def model_path(recipe: Recipe, out: Path | None, save: Path | None, read_labels: bool) -> Path | None:
    """Return where the fitted steps go, if anywhere, and refuse now what could not be saved later."""
    if recipe.unsavable and (save is not None or read_labels):
        remedy = (
            "Steps that read the labels are always saved, so run it" if read_labels else "Leave out --save, or run it"
        )
        raise InputError(
            f"The step {recipe.unsavable[0]} cannot be saved in a model file. {remedy} in an apply of its own."
        )
    if save is None and read_labels:
        if out is None:
            raise InputError(
                "This recipe reads the labels, so its fitted steps are saved. Give -o FILE or --save MODEL."
            )
        save = out.with_name(f"{out.name}.featwise")
    if save is not None and out is not None and located(save) == located(out):
        raise InputError(f"The table and the model would both be {out}. Give --save another name.")
    return save
