"""``featwise predict``."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from featwise.cli.reading import File, Rereading
from featwise.errors import InputError

if TYPE_CHECKING:
    from featwise.model.model import Model
    from featwise.table import Table

ModelFile = Annotated[Path, Parameter(help="A model file, as advise writes it.")]
Output = Annotated[
    Path | None,
    Parameter(name=("--out", "-o"), help="File to write: .csv, .tsv or .parquet. The default is standard output."),
]
Carry = Annotated[
    list[str] | None,
    Parameter(negative="", help="Columns to copy to the output as they are, such as an identifier. May be repeated."),
]


def predict(
    model: ModelFile,
    file: File,
    *,
    out: Output = None,
    carry: Carry = None,
    threshold: float | None = None,
    positive: str | None = None,
    reading: Rereading | None = None,
) -> None:
    """Predict a file's rows with a saved model.

    Writes one row per input row, in order: the column "prediction", and each class's probability. Columns are
    matched by name, and the file needs only those that the model uses.

    Example: featwise predict out/model.featwise new.csv --carry customerID -o predictions.csv

    Parameters
    ----------
    threshold
        Predict the positive class from this probability on, in place of the model's own threshold.
    positive
        The class that --threshold is for. The default is the model's positive class.
    """
    if positive is not None and threshold is None:
        raise InputError("--positive says which class a --threshold is for. Give both, or neither.")

    def moved(loaded: "Model") -> "Model":
        return loaded if threshold is None else loaded.with_threshold(threshold, positive)

    write_rows(model, file, out, carry, reading, _predictions, moved)


def write_rows(
    path: Path,
    file: str,
    out: Path | None,
    carry: list[str] | None,
    reading: Rereading | None,
    results: Callable[["Model", "Table"], Iterator[Any]],
    prepared: Callable[["Model"], "Model"] = lambda model: model,
) -> None:
    """Stream a file through a model. ``results`` yields the output's rows for a batch, as one frame or several."""
    from dataclasses import replace

    import pandas as pd

    from featwise.files.column_order import Origin
    from featwise.files.reread import reread
    from featwise.files.write import check_output, table_writer
    from featwise.model.file import load

    check_output(out, path, file)
    model = prepared(load(path))
    origin = Origin.from_json(model.about.get("file"))
    batches = reread(file, model.schema, model.used, reading or Rereading(), origin, carry or ())
    if model.schema.given_names is None:  # A batch holds only the used columns, which the model must find by name.
        model = replace(model, schema=replace(model.schema, given_names=model.schema.names))
    with table_writer(out) as write:
        for table, carried in batches:
            for frame in results(model, table):
                if carry:
                    taken = {name: f"{name}_input" for name in carried.columns.intersection(frame.columns)}
                    frame = pd.concat([carried.loc[frame.index].rename(columns=taken), frame], axis=1)
                write(frame)


def _predictions(model: "Model", table: "Table") -> Iterator[Any]:
    import pandas as pd

    labels, probabilities = model.predict_with_proba(table)
    frame = pd.DataFrame(probabilities, columns=[f"probability_{label}" for label in model.classes.tolist()])
    frame.insert(0, "prediction", labels)
    yield frame
