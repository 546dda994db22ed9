"""Making a new table by a recipe: the work behind ``featwise apply``."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from featwise.advisor.settings import Columns
from featwise.errors import InputError
from featwise.files.options import Options
from featwise.files.read import Dataset
from featwise.files.write import check_output, is_parquet, table_writer
from featwise.model import file as model_file
from featwise.model.model import Model
from featwise.recipes.recipe import Recipe
from featwise.workflows.apply.changes import Change
from featwise.workflows.apply.combining import read_combined
from featwise.workflows.apply.output import output_frame
from featwise.workflows.apply.roles import Roles, assign_roles
from featwise.workflows.apply.settings import ApplySettings, Files, model_path
from featwise.workflows.apply.steps import fit_steps
from featwise.workflows.arguments import dataset_of
from featwise.workflows.reading import Combining


@dataclass(frozen=True, eq=False, kw_only=True)
class Applied:
    """The new table as a ``frame``, the fitted ``model`` that does the same to new rows, and what the ``steps`` did.

    The recipe did not see the ``withheld`` or ``carried`` columns. ``respelled`` counts, by column, the cells that were
    tidied on reading. If the steps ``read_labels``, cross-validating on the frame would give too high a score.
    """

    frame: pd.DataFrame
    model: Model
    steps: list[Change]
    recipe: Recipe
    target: str | None
    input_shape: tuple[int, int]
    withheld: list[str]
    carried: list[str]
    respelled: dict[str, int]
    read_labels: bool
    files: Files

    def to_dict(self) -> dict[str, Any]:
        """Return what ``featwise apply --json`` prints."""
        files, frame = self.files, self.frame
        return {
            "recipe": str(self.recipe),
            "target": self.target,
            "input": {"files": list(files.inputs), "rows": self.input_shape[0], "columns": self.input_shape[1]},
            "withheld": self.withheld,
            "output": {"file": files.out and str(files.out), "rows": len(frame), "columns": list(frame.columns)},
            "carried": self.carried,
            "respelled_on_reading": self.respelled,
            "steps": list(map(asdict, self.steps)),
            "read_labels": self.read_labels,
            "model": files.save and str(files.save),
        }


def apply(
    X: object,
    recipe: str | Recipe,
    y: ArrayLike | None = None,
    *,
    carry: Columns | None = None,
    use: Columns | None = None,
    fill_class_means: bool = False,
    categorical_features: Columns | None = "from_dtype",
    n_jobs: int | None = None,
    random_state: int = 0,
) -> Applied:
    """Clean, select, extract or fuse a table's features, and say what each step changed.

    Identifiers and the columns that no step changes are copied, and ``y``, which may have gaps, becomes the last
    column. The parameters are the flags of ``featwise apply``, with columns given as names or as positions from 0.

    >>> from featwise import apply
    >>> applied = apply({"age": [30, None, 40], "town": ["Oslo", "Brno", "Oslo"]}, "impute")
    >>> applied.frame["age"].tolist(), applied.steps[0].cells
    ([30.0, 35.0, 40.0], {'age': 1})
    """
    recipe = Recipe.parse(recipe)
    data = dataset_of(X, y, categorical_features)
    schema = data.table.schema
    carry, use = (schema.take(schema.find(columns)).names for columns in (carry, use))
    settings = ApplySettings(recipe, carry, use, (), y is None, fill_class_means, random_state, n_jobs)
    if y is None and settings.supervised:
        raise InputError(f"{settings.supervised[0]} needs the rows' labels, but y is None.")
    return _applied(data, assign_roles(data, settings), settings, Files(), as_text=False)


def apply_file(
    file: str, options: Options, combining: Combining, settings: ApplySettings, out: Path | None, save: Path | None
) -> Applied:
    """Do :func:`apply` for files, and write the table. Fitted steps that read the labels are always saved."""
    if settings.no_target and (settings.supervised or options.target is not None):
        needing = settings.supervised[0] if settings.supervised else "--target"
        raise InputError(f"--no-target does not go with {needing}, which needs one.")
    inputs = (file, *combining.stack, *combining.join)
    check_output(out, *inputs)
    check_output(save, *inputs)
    with table_writer(out) as write:
        data = read_combined(file, options, combining, labels=bool(settings.supervised))
        roles = assign_roles(data, settings)
        save = model_path(settings.recipe, out, save, roles.read_labels)
        check_output(save, *inputs)
        applied = _applied(data, roles, settings, Files(inputs, out, save), as_text=not is_parquet(out))
        write(applied.frame)
        if save is not None:
            model_file.save(applied.model, save)
    return applied


def _applied(data: Dataset, roles: Roles, settings: ApplySettings, files: Files, *, as_text: bool) -> Applied:
    recipe, methods = settings.recipe, settings.methods
    fitted = fit_steps(recipe, methods, roles.table, roles.labels, class_means=settings.fill_class_means)
    frame, respelled = output_frame(data, roles, fitted, methods, as_text=as_text)
    about = {"recipe": str(recipe), "file": replace(data.origin, target=roles.target).to_json()}
    return Applied(
        frame=frame,
        model=Model(roles.table.schema, fitted.operation, about=about).with_spans(roles.table),
        steps=fitted.changes,
        recipe=recipe,
        target=roles.target,
        input_shape=(len(data.table), len(data.columns)),
        withheld=[*settings.ignore, *settings.carry],
        carried=[name for name in roles.carried if name in frame],
        respelled=respelled,
        read_labels=roles.read_labels,
        files=files,
    )
