"""A text file, in pieces of whole lines."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from featwise.errors import InputError, warn
from featwise.files.limits import MAX_LINE_LENGTH

PIECE_LENGTH = 1 << 21
_PIECE_LINES = 16
_SAMPLE_BYTES = 1 << 18


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding or _encoding(path)
        if not encoding and self.encoding != "utf_8":
            warn(f"Reading the text as {self.encoding.replace('_', '-')} (--encoding).")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError as error:
            raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Open the text after any byte-order mark, with every kind of line end read as a line feed."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield file
        except UnicodeError as error:
            raise InputError(f"The file is not {self.encoding} text throughout. Give its --encoding.") from error


def pieces(file: TextIO) -> Iterator[str]:
    """Yield whole lines: a few megabytes of them, and more than a handful even of very long ones."""
    while start := file.read(PIECE_LENGTH):
        parts = [start, next_line(file)]
        for _ in range(_PIECE_LINES - start.count("\n")):
            parts.append(next_line(file))
        yield "".join(parts)


def next_line(file: TextIO) -> str:
    line = file.readline(MAX_LINE_LENGTH)
    if len(line) == MAX_LINE_LENGTH:
        raise InputError(f"A line is over {MAX_LINE_LENGTH:,} characters long. A table needs one line to a row.")
    return line


def _encoding(path: Path) -> str:
    sample = _telling_sample(path)
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Other encodings are hardly ever valid UTF-8, while UTF-8 with a few signs may look tidier as cp1252.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError("The file is not a table in a known format. If it is text, give its --encoding.")
    return match.encoding


def _telling_sample(path: Path) -> bytes:
    """Return the first lines that are not plain ASCII, which may come late in a large file."""
    with path.open("rb") as file:
        while sample := file.read(_SAMPLE_BYTES) + file.readline(MAX_LINE_LENGTH):
            if not sample.isascii():
                return sample + file.read(len(sample) % 2 if b"\0" in sample else 0)  # UTF-16 comes in pairs.
    return b""
