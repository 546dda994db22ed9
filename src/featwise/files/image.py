"""Images as one matrix per colour channel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from featwise.arrays import Array
from featwise.atomic import replacing
from featwise.errors import InputError, warn

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
    ".gif": "GIF",
    ".webp": "WEBP",
    ".pgm": "PPM",
    ".ppm": "PPM",
}
MAX_PIXELS = 60_000_000
_LITTLE_LOSS: dict[str, dict[str, Any]] = {"JPEG": {"quality": 95}, "WEBP": {"lossless": True}}


@dataclass(frozen=True, eq=False)
class Picture:
    """One grey channel or three of colour, and the transparency and colour profile if there are any."""

    channels: list[Array]
    alpha: Array | None
    profile: bytes | None


def is_image(path: Path) -> bool:
    return path.suffix.lower() in FORMATS


def read_image(path: Path) -> Picture:
    """Read an image the right way up. Grey images keep their depth; others have 8 bits per channel."""
    with path.open("rb") as file:
        try:
            image = Image.open(file, formats=sorted(set(FORMATS.values())))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if getattr(image, "is_animated", False):
                warn(f"{path} has several frames. Only the first is read.")
            return _picture(ImageOps.exif_transpose(image))
        except Image.DecompressionBombError as error:
            raise InputError(f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down first.") from error
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            raise InputError(f"{path} is not an image, or is empty, cut short or damaged.") from error


def _picture(image: Image.Image) -> Picture:
    profile = None if image.mode == "CMYK" else image.info.get("icc_profile")
    if image.mode[0] in "IF":
        return Picture([np.asarray(image)], None, profile)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    transparent = image.has_transparency_data
    bands = [np.asarray(band) for band in image.convert(mode + "A" if transparent else mode).split()]
    return Picture(bands[: len(mode)], bands[-1] if transparent else None, profile)


def write_image(channels: list[Array], like: Picture, path: Path) -> None:
    """Write channels, rounded and clipped to the depth of ``like``, with its transparency."""
    dtype = like.channels[0].dtype
    if dtype.kind != "f":
        channels = [np.clip(np.rint(channel), np.iinfo(dtype).min, np.iinfo(dtype).max) for channel in channels]
    bands = [channel.astype(dtype) for channel in channels] + ([] if like.alpha is None else [like.alpha])
    image = Image.fromarray(bands[0] if len(bands) == 1 else np.dstack(bands))
    kind = FORMATS[path.suffix.lower()]
    with replacing(path) as draft:
        try:
            image.save(draft, kind, icc_profile=like.profile, **_LITTLE_LOSS.get(kind, {}))
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None):
                raise
            raise InputError(f"A {path.suffix} file cannot hold this image ({error}). Use .png or .tif.") from error
