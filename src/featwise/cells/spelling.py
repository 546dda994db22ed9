"""How a value is spelled, and which texts are one category or one name."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import TypeVar

import numpy as np

FORMULA_START = r"\s*[=+\-@＝＋－＠]|[\t\r]"
NO_CATEGORY = frozenset({"", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
"""Words such as NA and None are not here: they may be a country or a grade, and lose nothing as a category."""

_ESCAPED_FORMULA = re.compile(f"'({FORMULA_START})")
_ANSWERS = frozenset({"yes", "no", "true", "false"})
_GENOTYPE = re.compile(r"(([a-z])[/|]?\2[ ;/]?)+")
_DOMINANCE = 9
_FRACTIONAL = (float, np.floating, Decimal)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")

_Key = TypeVar("_Key")


def spell(value: object, *, to_parse: bool = False) -> str:
    """Return a value's text, the same for ``1``, ``1.0`` and ``"1"``.

    A number that is spelled ``to_parse`` again cannot be mistaken: 1.234 is ``1.2340``, whose point does not part
    thousands, and 1e16 keeps its exponent, since so many digits would be a code.
    """
    if not isinstance(value, _FRACTIONAL):
        return str(value)
    if not isinstance(value, Decimal) and value.is_integer() and not (to_parse and abs(float(value)) >= 1e16):
        return str(int(value))
    text = str(value)
    return text + "0" if to_parse and _LIKE_THOUSANDS.fullmatch(text) else text


def clean(text: str) -> str:
    """Drop what a reader cannot see: spaces at the ends, the form of accents, and the mark that disarms a formula."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "").replace("\ufeff", "")
    text = text.strip(" \t\r\n\0")
    return text[1:].strip() if text[:1] == "'" and _ESCAPED_FORMULA.match(text) else text


def fold(text: str) -> str:
    """Return what variants of a spelling share."""
    text = clean(text)
    text = " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold().split())
    return text[:-1] if text[-1:] == "." and text[-2:-1].isalpha() else text


def variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling that is a slip for another to that one.

    Slips are other cases of yes, no, true and false, and rare variants of a dominant spelling. A group is merged
    whole or not at all, so that :class:`Matcher` can repeat the merge from the remaining levels alone.
    """
    if len(counts) > 100 and max(counts.values()) < _DOMINANCE:
        return {}
    groups = grouped(counts, fold)
    merged = {}
    for key, group in groups.items():
        if len(group) == 1:
            continue
        usual = min(group, key=lambda text: (-counts[text], text))
        rare = _DOMINANCE * sum(counts[text] for text in group if text != usual) <= counts[usual]
        if key in _ANSWERS or (rare and len(groups) > 1 and not _GENOTYPE.fullmatch(key)):
            merged.update({text: usual for text in group if text != usual})
    return merged


class Matcher:
    """Finds the known spelling that a new text stands for."""

    def __init__(self, known: Iterable[str], *, genotypes: bool = False) -> None:
        texts = list(known)
        self._exact = {clean(text): text for text in texts} | {text: text for text in texts}
        self._folded = {
            key: group[0]
            for key, group in grouped(texts, fold).items()
            if len(group) == 1 and not (genotypes and _GENOTYPE.fullmatch(key))
        }

    def exactly(self, text: str) -> str | None:
        found = self._exact.get(text)
        return self._exact.get(clean(text)) if found is None else found

    def loosely(self, text: str) -> str | None:
        found = self.exactly(text)
        return self._folded.get(fold(text)) if found is None else found


def grouped(texts: Iterable[str], key: Callable[[str], _Key | None]) -> dict[_Key, list[str]]:
    """Group texts by their key, leaving out those that have none."""
    groups: dict[_Key, list[str]] = {}
    for text in texts:
        if (found := key(text)) is not None:
            groups.setdefault(found, []).append(text)
    return groups
