"""Which texts are one category."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

FORMULA_START = r"\s*[=+\-@＝＋－＠]|[\t\r]"
NO_CATEGORY = frozenset({"", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
"""Words such as NA and None are not here: they may be a country or a grade, and lose nothing as a category."""

_ESCAPED_FORMULA = re.compile(f"'({FORMULA_START})")
_ANSWERS = frozenset({"yes", "no", "true", "false"})
_GENOTYPE = re.compile(r"(([a-z])[/|]?\2[ ;/]?)+")
_DOMINANCE = 9


def spell(value: Any) -> str:
    """Return a level's text, the same for ``1``, ``1.0`` and ``"1"``."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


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
    groups = _grouped(counts)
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
            for key, group in _grouped(texts).items()
            if len(group) == 1 and not (genotypes and _GENOTYPE.fullmatch(key))
        }

    def exactly(self, text: str) -> str | None:
        found = self._exact.get(text)
        return self._exact.get(clean(text)) if found is None else found

    def loosely(self, text: str) -> str | None:
        found = self.exactly(text)
        return self._folded.get(fold(text)) if found is None else found


def _grouped(texts: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[fold(text)].append(text)
    return groups
