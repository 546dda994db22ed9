"""``featwise compress``."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Columns, Json
from featwise.cli.reading import Reading, read_all
from featwise.cli.roles import columns_named, features_named, identifier_names
from featwise.errors import InputError, listed, warn

if TYPE_CHECKING:
    from featwise.files.read import Dataset
    from featwise.methods.extract.compression import Compression


def compress(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    rank: Annotated[int | None, Parameter(alias="-k")] = None,
    share: float | None = None,
    out: Annotated[Path | None, Parameter(alias="-o")] = None,
    carry: Columns = (),
    use: Columns = (),
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Compress a numeric table or an image by truncated SVD.

    Writes the reconstruction, and reports how many numbers describe it and how far it is from the original. Columns
    that hold no numbers, identifiers, and a last column of classes or one named by --target are copied as written.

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
    carry
        Further columns to copy as they are written. May be repeated.
    use
        Columns to compress although they look like identifiers or classes. May be repeated.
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
    if image:
        result = _image(source, out, rank, share)
    else:
        result = _table(file, reading or Reading(), carry, use, out, rank, share)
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


def _table(
    file: str,
    reading: Reading,
    carry: Sequence[str],
    use: Sequence[str],
    out: Path,
    rank: int | None,
    share: float | None,
) -> "Compression":
    import pandas as pd

    from featwise.files.verbatim import copies
    from featwise.files.write import is_parquet, table_writer
    from featwise.methods.extract import compression

    with table_writer(out) as write:
        data = read_all(file, reading, labels=False, whole=True)
        measurements = _measurements(file, data, columns_named(data, carry), features_named(data, use))
        numbers = data.table.take(data.table.schema.find(measurements))
        (values,), result = compression.compress([numbers.dense()], rank, share)
        copied = set(data.columns).difference(measurements, data.ignored)
        others = copies(data, [name for name in data.columns if name in copied], as_text=not is_parquet(out))
        frame = pd.concat([pd.DataFrame(values, columns=measurements), others], axis=1)
        write(frame[[name for name in data.columns if name in frame]])
    return result


def _measurements(file: str, data: "Dataset", carried: list[str], used: list[str]) -> list[str]:
    """Return the columns to compress, and say why the others are copied."""
    import pandas as pd

    from featwise.recipes.apply import looks_like_classes

    schema = data.table.schema
    wordy = schema.take(sorted({*schema.categories, *schema.dates})).names
    if len(wordy) == schema.width:
        raise InputError(f"{file} has no numeric column to compress. If some hold numbers, name them with --numeric.")
    if wordy:
        warn(f"Copied as they are, since they hold no numbers: {listed(wordy)}.")
    copied = {*wordy, *carried}
    settled = {*copied, *used}
    if identifiers := [name for name in identifier_names(data) if name not in settled]:
        warn(f"Copied as they are, since they look like identifiers: {listed(identifiers)} (--use).")
        copied.update(identifiers)
    last = schema.names[-1]
    undecided = data.y is None and last not in settled | copied
    if undecided and looks_like_classes(pd.Series(data.table.take([schema.width - 1]).dense()[:, 0])):
        warn(f"The last column, {last}, looks like classes, and is copied as it is (--use).")
        copied.add(last)
    if not (measurements := [name for name in schema.names if name not in copied]):
        raise InputError("No column is left to compress. Carry fewer columns, or name one with --use.")
    return measurements
