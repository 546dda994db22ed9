"""``featwise compress``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Json
from featwise.cli.reading import Reading, read_all
from featwise.errors import InputError, listed, warn

if TYPE_CHECKING:
    from featwise.methods.extract.compression import Compression


def compress(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    rank: Annotated[int | None, Parameter(alias="-k")] = None,
    share: float | None = None,
    out: Annotated[Path | None, Parameter(alias="-o")] = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Compress a numeric table or an image by truncated SVD.

    Writes the reconstruction, and reports how many numbers describe it and how far it is from the original. Columns
    that hold no numbers, and one named by --target, are copied as they are.

    Example: featwise compress photo.png --rank 40 -o rank40.png

    Parameters
    ----------
    file
        A table, or an image such as PNG, JPEG or TIFF.
    rank
        Number of singular vectors to keep, per colour channel.
    share
        Keep the fewest that hold this share of the sum of squares. The default is 0.99.
    out
        File to write. The default is NAME-compressed.csv or .png beside the input, unless that exists.
    """
    from featwise.files.image import is_image
    from featwise.files.write import check_output

    source = Path(file).expanduser()
    image = is_image(source)
    if out is None:
        out = source.with_name(f"{source.stem}-compressed{'.png' if image else '.csv'}") if source.is_file() else None
        if out is None:
            raise InputError("Name the output with -o." if file == "-" else f"There is no file {file}.")
        if out.exists():
            raise InputError(f"{out} exists already. Name the output with -o.")
    if str(out) == "-":
        raise InputError("The report goes to standard output, so -o must name a file.")
    check_output(out, file)
    if is_image(out) != image:
        raise InputError(
            f"Cannot write {out}. Give it the ending of {'an image, as .png' if image else 'a table, as .csv'}."
        )
    result = _image(source, out, rank, share) if image else _table(file, reading or Reading(), out, rank, share)
    if json:
        terminal.show_json({"output": str(out), "rank": max(result.ranks), **asdict(result)})
        return
    terminal.say(f"Rank        {', '.join(map(str, result.ranks))}")
    terminal.say(f"Size ratio  {result.ratio:.4f} ({result.stored:,} numbers in place of {result.original:,})")
    terminal.say(f"Error       {result.relative_error:.2%} of the norm; {result.rms_error:.4g} per cell (RMS)")
    terminal.note(f"Wrote the reconstruction, at full size, to {out}.")
    if result.ratio >= 1:
        terminal.note("This rank saves nothing. Choose a lower --rank or --share.")


def _image(source: Path, out: Path, rank: int | None, share: float | None) -> "Compression":
    from featwise.files.image import read_image, write_image
    from featwise.methods.extract import compression

    picture = read_image(source)
    channels, result = compression.compress(picture.channels, rank, share)
    write_image(channels, picture, out)
    return result


def _table(file: str, reading: Reading, out: Path, rank: int | None, share: float | None) -> "Compression":
    import numpy as np
    import pandas as pd

    from featwise.files.verbatim import copies
    from featwise.files.write import is_parquet, write_table
    from featwise.methods.extract import compression
    from featwise.recipes.apply import looks_like_classes

    data = read_all(file, reading, labels=False, whole=True)
    schema = data.table.schema
    copied = sorted({*schema.categories, *schema.dates})
    numeric = np.delete(np.arange(schema.width), copied)
    if not len(numeric):
        raise InputError(f"{file} has no numeric column to compress. If some hold numbers, name them with --numeric.")
    if copied:
        warn(f"Copied as they are, since they hold no numbers: {listed(schema.take(copied).names)}.")
    numbers = data.table.take(numeric)
    names, values = numbers.schema.names, numbers.dense()
    if data.y is None and names[-1] == data.columns[-1] and looks_like_classes(pd.Series(values[:, -1])):
        warn(f"The last column, {names[-1]}, looks like classes. To copy it as it is, give it to --target.")
    (values,), result = compression.compress([values], rank, share)
    others = [*schema.take(copied).names, *([] if data.y is None else [data.y.name])]
    frame = pd.concat([pd.DataFrame(values, columns=names), copies(data, others, as_text=not is_parquet(out))], axis=1)
    write_table(frame[[name for name in data.columns if name in frame]], out)
    return result
