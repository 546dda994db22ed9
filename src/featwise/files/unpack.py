"""From a path, a pipe or a compressed file to a plain file that can be read twice."""

import bz2
import gzip
import lzma
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory

from featwise.errors import InputError
from featwise.files.limits import check_unpacked
from featwise.files.signatures import SIGNATURE_LENGTH

_OPENERS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}


@contextmanager
def plain_file(name: str) -> Iterator[Path]:
    """Yield the file itself or, for a pipe, ``-`` (standard input) or a compressed file, a temporary copy."""
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="featwise-"))) / "table"

        path = Path(name).expanduser()
        if name == "-" or path.is_fifo():
            pipe = sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb"))
            with (path := scratch()).open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
        elif not path.exists():
            raise InputError(f"There is no file {name}. Check its name and folder.")
        elif not path.is_file():
            raise InputError(f"{name} is a {'folder' if path.is_dir() else 'device'}. Give the name of a file.")
        for magic, opener in _OPENERS.items():
            if re.match(magic, first_bytes(path)):
                path = _unpack(opener, path, scratch())
        yield path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(SIGNATURE_LENGTH)


def _unpack(opener: Callable[[Path], BufferedIOBase], packed: Path, plain: Path) -> Path:
    with opener(packed) as source, plain.open("wb") as copy:
        while chunk := _read(source):
            check_unpacked(copy.tell() + len(chunk), packed.stat().st_size)
            copy.write(chunk)
    return plain


def _read(source: BufferedIOBase) -> bytes:
    try:
        return source.read(1 << 22)
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError("The compressed file is truncated or damaged. Fetch or pack it again.") from error
