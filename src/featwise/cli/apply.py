"""``featwise apply``."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from featwise.atomic import located
from featwise.cli import terminal
from featwise.cli.combining import Combining, read_combined
from featwise.cli.options import Columns, Jobs, Json, Seed
from featwise.cli.predict import Output
from featwise.cli.reading import File, Reading
from featwise.errors import InputError

if TYPE_CHECKING:
    from featwise.recipes.recipe import Recipe

Switch = Annotated[bool, Parameter(negative="")]


def apply(
    file: File,
    recipe: str,
    *,
    out: Output = None,
    save: Path | None = None,
    carry: Columns = (),
    use: Columns = (),
    no_target: Switch = False,
    fill_class_means: Switch = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
    reading: Reading | None = None,
    combining: Combining | None = None,
) -> None:
    """Clean, select, extract or fuse a table's features, with no classifier.

    Writes the new table and says what each step changed. The target, and the columns that the recipe leaves alone,
    are copied as you wrote them. If no step needs labels, the last column is the target only if it looks like classes.

    A table made with the help of the labels would inflate any cross-validation on it. For such a recipe the fitted
    steps are also saved, for "transform"; get its score from "compare".

    Example: featwise apply raw.csv "codes > impute > outliers(rule=iqr)" -o clean.csv

    Parameters
    ----------
    recipe
        Steps joined by >, in quotes. "featwise methods" lists them; none changes nothing.
    save
        Save the fitted steps for "transform". If a step reads the labels, the default is OUT.featwise.
    carry
        Columns to copy to the output and hide from the recipe, as is done with identifiers. May be repeated.
    use
        Columns to give to the recipe although they look like identifiers. May be repeated.
    no_target
        The file has no column of labels.
    fill_class_means
        Let impute_class write each class's own means, which reveal the label.
    """
    from featwise.cli.apply_output import output_frame
    from featwise.cli.apply_report import show
    from featwise.cli.apply_roles import assign_roles
    from featwise.files.write import check_output, is_parquet, table_writer
    from featwise.model import file as model_file
    from featwise.recipes.apply import apply_recipe, needs_labels
    from featwise.recipes.build import estimators
    from featwise.recipes.recipe import Recipe

    reading, combining = reading or Reading(), combining or Combining()
    out = None if out == Path("-") else out
    if save == Path("-"):
        raise InputError("The fitted steps cannot go to standard output. Give --save a file.")
    steps = Recipe.parse(recipe)
    _check_recipe(steps, fill_class_means)
    methods = estimators(steps, seed, jobs)
    supervised = [step.key for step, method in zip(steps.steps, methods, strict=True) if needs_labels(method)]
    if no_target and (supervised or reading.target is not None):
        raise InputError(
            f"--no-target does not go with {supervised[0] if supervised else '--target'}, which needs one."
        )
    if json and out is None:
        raise InputError("With --json the table cannot go to standard output as well. Give -o FILE.")
    inputs = (file, *combining.stack, *combining.join)
    check_output(out, *inputs)
    check_output(save, *inputs)

    with table_writer(out) as write:
        data = read_combined(file, reading, combining, labels=bool(supervised))
        roles = assign_roles(data, steps, carry, use, guess_target=not no_target)
        read_labels = roles.labels is not None and any(method.target != "none" for method in methods)
        save = _model_path(steps, out, save, read_labels)
        check_output(save, *inputs)
        applied = apply_recipe(steps, methods, roles.table, roles.labels, class_means=fill_class_means)
        frame, respelled = output_frame(data, roles, applied, methods, as_text=not is_parquet(out))
        write(frame)
        if save is not None:
            remembered = replace(data.origin, target=roles.target).to_json()
            model_file.save(replace(applied.model, about={**applied.model.about, "file": remembered}), save)
    summary = {
        "recipe": str(steps),
        "target": roles.target,
        "input": {"files": inputs, "rows": len(data.table), "columns": len(data.columns)},
        "withheld": [*reading.ignore, *carry],
        "output": {"file": out and str(out), "rows": len(frame), "columns": list(frame.columns)},
        "carried": [name for name in roles.carried if name in frame],
        "respelled_on_reading": respelled,
        "steps": [asdict(change) for change in applied.changes],
        "read_labels": read_labels,
        "model": save and str(save),
    }
    (terminal.show_json if json else show)(summary)


def _check_recipe(recipe: "Recipe", class_means: bool) -> None:
    if recipe.classifies:
        raise InputError(
            f"apply takes no classifier, but the recipe ends in {recipe.steps[-1].key}. "
            "Leave that out, or score the recipe with featwise compare."
        )
    if class_means and all(step.key != "impute_class" for step in recipe.steps):
        raise InputError("--fill-class-means needs the step impute_class in the recipe.")


def _model_path(recipe: "Recipe", out: Path | None, save: Path | None, read_labels: bool) -> Path | None:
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
