"""The model file: a zip of ``model.json`` and plain ``.npy`` arrays."""

import io
import json
import math
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.atomic import located, replacing
from featwise.errors import InputError
from featwise.model import codec
from featwise.model.migrations import migrated
from featwise.model.model import Model
from featwise.operations.base import require

FORMAT = "featwise-model"
VERSION = 2
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_JSON_BYTES = 256 * 2**20
_CONTENTS = "model.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


def save(model: Model, path: str | os.PathLike[str], check: tuple[Any, Array] | None = None) -> None:
    """Write a model, replacing ``path`` only once the new file is whole and reads back.

    ``check`` holds rows and the probabilities that the fitted pipeline gives them. The file must give the same.
    """
    arrays: list[Array] = []
    contents = {"format": FORMAT, "version": VERSION, **codec.encode_model(model, arrays)}
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            _add(archive, _CONTENTS, json.dumps(contents, indent=1).encode())
            for i, array in enumerate(arrays):
                np.save(buffer := io.BytesIO(), np.asarray(array, order="C"), allow_pickle=False)
                _add(archive, f"{i}.npy", buffer.getvalue())
        written = load(draft)
        if check is not None and not np.allclose(written.predict_proba(check[0]), check[1], rtol=0, atol=1e-6):
            raise InputError("The model was not saved: the file would not predict as the fitted pipeline does.")


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. Nothing in it is run, and every part is checked before use."""
    if not located(path).is_file():
        raise InputError(f"There is no model file {path}. `featwise advise --out DIR` writes DIR/model.featwise.")
    try:
        with zipfile.ZipFile(located(path)) as archive:
            return _read(archive)
    except InputError as error:
        raise InputError(f"Cannot load {path}. {error}") from error
    except (*_DAMAGE, OverflowError, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        raise InputError(
            f"{path} is not a featwise model, or is empty, cut short or damaged. Save it again."
        ) from error


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    # A ZipInfo has a fixed date, so equal models give equal bytes.
    archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)


def _read(archive: zipfile.ZipFile) -> Model:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or archive.getinfo(_CONTENTS).file_size > MAX_JSON_BYTES:
        raise InputError(
            f"It unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB, or {MAX_JSON_BYTES >> 20} MB of JSON."
        )
    contents = json.loads(archive.read(_CONTENTS))
    require(contents["format"] == FORMAT, "it is some other kind of file")
    if contents["version"] > VERSION:
        raise InputError(
            f"It has the newer format {contents['version']}; this featwise reads {VERSION}. Upgrade featwise."
        )
    arrays = [_array(archive.read(f"{i}.npy")) for i in range(len(archive.namelist()) - 1)]
    return codec.decode_model(migrated(contents), arrays)


def _array(data: bytes) -> Array:
    """Read an array, trusting its header only as far as the bytes bear it out."""
    file = io.BytesIO(data)
    require(np.lib.format.read_magic(file) == (1, 0), "an array has an unknown format")
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    require(dtype.kind in "biuf" and dtype.isnative, "an array does not hold plain numbers")
    require(math.prod(shape) * dtype.itemsize == len(data) - file.tell(), "an array is cut short")
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape).copy()
