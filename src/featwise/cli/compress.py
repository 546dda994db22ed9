"""``featwise compress``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Columns, Json
from featwise.cli.reading import Reading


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
    from featwise.workflows.compress import compress_file

    written = compress_file(file, reading or Reading(), out, rank=rank, share=share, carry=carry, use=use)
    if json:
        terminal.show_json(written.to_dict())
        return
    result = written.compression
    terminal.say(f"Rank        {', '.join(map(str, result.ranks))}")
    terminal.say(f"Size ratio  {result.ratio:.4f} ({result.stored:,} numbers in place of {result.original:,})")
    terminal.say(f"Error       {result.relative_error:.2%} of the norm; {result.rms_error:.4g} per cell (RMS)")
    terminal.note(f"Wrote the reconstruction, at full size, to {written.output}.")
    if result.ratio >= 1:
        terminal.note("This rank saves nothing. Choose a lower --rank or --share.")
