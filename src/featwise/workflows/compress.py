"""Compressing a file's numbers or an image: the work behind ``featwise compress``."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from featwise.errors import InputError, listed, warn
from featwise.files.image import is_image, read_image, write_image
from featwise.files.options import Options
from featwise.files.read import Dataset
from featwise.files.verbatim import copies
from featwise.files.write import check_output, is_parquet, table_writer
from featwise.methods.extract.compression import Compression, compress
from featwise.workflows.guesses import identifier_names, last_column, looks_like_classes
from featwise.workflows.reading import columns_named, features_named, read_whole


@dataclass(frozen=True)
class CompressedFile:
    """Where the reconstruction was written, and what the compression saves and costs."""

    output: Path
    compression: Compression

    def to_dict(self) -> dict[str, Any]:
        return {"output": str(self.output), "rank": max(self.compression.ranks), **asdict(self.compression)}


def compress_file(
    file: str,
    options: Options,
    out: Path | None,
    *,
    rank: int | None,
    share: float | None,
    carry: Sequence[str],
    use: Sequence[str],
) -> CompressedFile:
    """Write the reconstruction of a table or an image, by default beside it."""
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
        picture = read_image(source)
        channels, result = compress(picture.channels, rank, share)
        write_image(channels, picture, out)
        return CompressedFile(out, result)
    with table_writer(out) as write:
        data = read_whole(file, options)
        measurements = _measurements(file, data, columns_named(data, carry), features_named(data, use))
        numbers = data.table.take(data.table.schema.find(measurements))
        (values,), result = compress([numbers.dense()], rank, share)
        copied = set(data.columns).difference(measurements, data.ignored)
        others = copies(data, [name for name in data.columns if name in copied], as_text=not is_parquet(out))
        frame = pd.concat([pd.DataFrame(values, columns=measurements), others], axis=1)
        write(frame[[name for name in data.columns if name in frame]])
    return CompressedFile(out, result)


def _measurements(file: str, data: Dataset, carried: list[str], used: list[str]) -> list[str]:
    """Return the columns to compress, and say why the others are copied."""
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
    if undecided and looks_like_classes(last_column(data.table)):
        warn(f"The last column, {last}, looks like classes, and is copied as it is (--use).")
        copied.add(last)
    if not (measurements := [name for name in schema.names if name not in copied]):
        raise InputError("No column is left to compress. Carry fewer columns, or name one with --use.")
    return measurements
