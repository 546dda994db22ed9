"""Numbers as people write them."""

import re
import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells, mask, possible_signs
from featwise.cells.spelling import NO_CATEGORY

_NO_NUMBER = frozenset(
    {text.lower() for text in NO_CATEGORY}
    | {"na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "unknown", "<na>", "#na", "\\n"}
    | {"nd", "n.d.", "nat", "(null)", "(blank)", "-", "--", "---", "–", "—", ".", "..", "...", "*"}
)
_USUAL_GAPS = pa.array(["", "?", "NA", "N/A", "n/a", "NULL", "null", "None", "-", ".", "#N/A"])
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_UNIT = r"(?:(?:US|R|A|C)?\$|[%¢-¥₠-₿]|USD|EUR|GBP|CHF|JPY)"
_DRESSED = re.compile(rf"([-+]?) ?(?:{_UNIT} ?)?([-+]?)([\d.,](?:[\d.,' ]*[\d.])?)([eE][-+]?\d+)? ?{_UNIT}?", re.ASCII)
_LIMIT = r"^\s*([<>]=?|[≤≥])\s*([-+−$€£]?[.,]?\d)"
_POINT = re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?", re.ASCII)
_SWAP_MARKS = str.maketrans(".,", ",.")
_UNGROUP = str.maketrans("", "", ",' ")


def is_missing(text: str) -> bool:
    """Tell whether a cell of a numeric column says that there is no number."""
    return text.strip(" \t\xa0\0").lower() in _NO_NUMBER


def number(text: str, comma: bool = False) -> float | None:
    """Return the number in a cell, if it holds one: 12% is 0.12. ``comma`` decides only what either mark could mean."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").replace("∞", "inf")
    text = text.strip(" \t\0")
    if text.lstrip("+-").lower() in ("inf", "infinity"):
        return -np.inf if text[0] == "-" else np.inf
    if text[:1] == "(" and text[-1:] == ")":  # An accountant's minus.
        text = "-" + text[1:-1]
    match = _DRESSED.fullmatch(text)
    if not match or (match[1] and match[2]):
        return None
    swapped = match[3].translate(_SWAP_MARKS)
    for digits in (swapped, match[3]) if comma else (match[3], swapped):
        if digits != "." and _POINT.fullmatch(digits):
            plain = match[1] + match[2] + digits.translate(_UNGROUP)
            if "%" not in text:
                return float(plain + (match[4] or ""))
            # Moving the decimal point gives the very number that 0.07 spells, as 7 / 100 does not.
            return float(plain + match[4]) / 100 if match[4] else float(plain + "e-2")
    return None


def is_number(text: str) -> bool:
    """Tell whether a cell holds a number, or a limit such as ``<0.27``."""
    return number(re.sub(_LIMIT, r"\2", text)) is not None


def parse_numbers(cells: Cells, comma: bool = False) -> tuple[Array, Array]:
    """Do :func:`number` for many cells. Return the values, and a mask of the cells that hold other text."""
    odd = np.zeros(len(cells), bool)
    # A comma makes the quick conversion fail, as a point must in a column of decimal commas.
    plain = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".") if comma else cells
    with suppress(pa.ArrowInvalid):
        _floats(plain[:200])  # Failing is slow, so fail early if possible.
        return _floats(plain), odd
    plain = pc.ascii_trim_whitespace(plain)
    plain = pc.if_else(pc.is_in(plain, _USUAL_GAPS), None, plain)
    with suppress(pa.ArrowInvalid):
        _floats(plain[:200])
        return _floats(plain), odd
    simple = pc.match_substring_regex(plain, _PLAIN)
    values = _floats(pc.if_else(simple, plain, None))
    rest = mask(pc.invert(simple))
    encoded = cells.filter(rest).dictionary_encode()
    texts, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    found = np.array([number(text, comma) for text in texts], float)
    values[rest] = found[codes]
    odd[rest] = (np.isnan(found) & ~np.array([is_missing(text) for text in texts], bool))[codes]
    return values, odd


def without_limits(cells: Cells) -> tuple[Cells, Array | None]:
    """Drop the sign from cells such as ``<0.27``. Return the cells, and a mask of those, if there may be any."""
    if not possible_signs(cells, "<>≤≥"):
        return cells, None
    return pc.replace_substring_regex(cells, _LIMIT, r"\2"), mask(pc.match_substring_regex(cells, _LIMIT))


def looks_like_code(cells: Cells) -> Array:
    """Return a mask of the digit strings that would change as numbers: those with leading zeros, and long ones."""
    cells = pc.ascii_trim_whitespace(cells)
    digits = mask(pc.ascii_is_decimal(cells))
    if not digits.any():
        return digits
    lengths = pc.binary_length(cells).fill_null(0).to_numpy()
    return np.asarray(digits & ((mask(pc.starts_with(cells, "0")) & (lengths > 1)) | (lengths > 15)))


def _floats(cells: Cells) -> Array:
    return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True))
