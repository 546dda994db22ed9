"""One spelling for each label, and no codes that stand for a missing value."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.cells.spelling import spell
from featwise.errors import InputError
from featwise.methods.base import estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep, date_mask, text_mask
from featwise.operations.base import Operation
from featwise.operations.recode import EachColumn, LabelsToNumbers, Relabel, SwapNumbers, normal_form
from featwise.operations.structure import Chain
from featwise.table import Labelled, Schema

_NUMERAL = re.compile(r"[-+]?(?!0[0-9])([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
"""A number without leading zeros, which mark a code such as 007."""


@estimator
class CodeCleaner(ColumnStep):
    """Merge labels that differ only in spaces or case, apply synonyms, and make sentinel codes missing.

    Merged labels take their most frequent spelling. A column that holds only numbers once its sentinels are gone
    becomes numeric.

    Parameters
    ----------
    synonyms : {spelling: standard}, or {column: {spelling: standard}}
        Two standards for one spelling are refused.
    missing : a list of sentinels such as -999 or "n/a", or {column: list}
    fold_case : bool
    columns : names, positions or a mask
        The default is every column but free text and dates.

    Attributes
    ----------
    merged_ : {column: {standard: its spellings in the training rows}}, where there were others

    Examples
    --------
    >>> from featwise import CodeCleaner
    >>> cleaner = CodeCleaner({"M": "Male"}, missing=["?"])
    >>> cleaner.fit_transform([["Male"], [" male"], ["m"], ["?"]]).ravel().tolist()
    ['Male', 'Male', 'Male', None]
    """

    synonyms: Mapping[object, object] | None = None
    missing: object = None
    fold_case: bool = True

    def cost(self, size: Size) -> float:
        return 1e-4 * size.width + super().cost(size)

    def _learn(self, data: Labelled) -> Operation:
        schema, values = data.table.schema, data.table.dense()
        if self.synonyms is not None and not isinstance(self.synonyms, Mapping):
            raise InputError(f"synonyms must be a map, such as {{M: male, F: female}}, not {self.synonyms!r}.")
        shared = {old: new for old, new in (self.synonyms or {}).items() if not isinstance(new, Mapping)}
        by_column = _by_position(
            schema, {name: new for name, new in (self.synonyms or {}).items() if name not in shared}
        )
        sentinels = _by_position(schema, self.missing) if isinstance(self.missing, Mapping) else None
        self.merged_: dict[str, dict[str, list[str]]] = {}
        steps = {}
        chosen = self._chosen(schema, ~text_mask(schema) & ~date_mask(schema)).tolist()
        self.columns_ = sorted({*chosen, *by_column, *(sentinels or ())})
        for j in self.columns_:
            gaps = _listed(self.missing if sentinels is None else sentinels.get(j))
            changes = {**shared, **by_column.get(j, {}), **dict.fromkeys(gaps)}
            if schema.nominal[j]:
                steps[j] = self._labels(schema.names[j], schema.categories[j], values[:, j], changes)
            elif swaps := _number_swaps(changes, by_column.get(j, {}), schema.names[j]):
                steps[j] = SwapNumbers(np.array(list(swaps)), np.array(list(swaps.values())))
        return EachColumn.of(steps)

    def _labels(self, name: str, labels: tuple[str, ...], codes: Array, changes: dict[Any, Any]) -> Operation:
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(labels))
        keys = [normal_form(label, self.fold_case) for label in labels]
        standards = self._standards(changes)
        untidy = np.array([label != normal_form(label, False) for label in labels], bool)
        for code in np.lexsort((untidy, -counts)).tolist():
            standards.setdefault(keys[code], normal_form(labels[code], False))
        ordered = [standards[key] for key in (*keys, *standards)]
        positions = {level: i for i, level in enumerate(dict.fromkeys(level for level in ordered if level))}
        spellings: dict[str, list[str]] = {}
        for code in np.flatnonzero(counts).tolist():
            spellings.setdefault(standards[keys[code]], []).append(labels[code])
        if changed := {level: found for level, found in spellings.items() if level and found != [level]}:
            self.merged_[name] = changed
        targets = np.array([positions.get(level, -1) for level in standards.values()], np.intp)
        relabel = Relabel(tuple(standards), targets, tuple(positions), bool(self.fold_case))
        had_words = not all(_NUMERAL.fullmatch(key) for key in keys)
        now_numbers = positions and all(map(_NUMERAL.fullmatch, positions))
        return Chain((relabel, LabelsToNumbers())) if had_words and now_numbers and "" in spellings else relabel

    def _standards(self, changes: dict[Any, Any]) -> dict[str, str]:
        """Return the standard of each normal form that the user gave. The empty one stands for missing."""
        standards = {"": ""}
        for old, new in changes.items():
            standard = "" if new is None else spell(new)
            if standards.setdefault(normal_form(spell(old), self.fold_case), standard) != standard:
                other = standards[normal_form(spell(old), self.fold_case)]
                raise InputError(f"{old!r} is mapped both to {other or None!r} and to {new!r}. Keep one of them.")
        for standard in list(standards.values()):
            standards.setdefault(normal_form(standard, self.fold_case), standard)
        return standards


def _by_position(schema: Schema, by_name: Mapping[Any, Any]) -> dict[int, Any]:
    return {int(schema.find(name)[0]): value for name, value in by_name.items()}


def _listed(given: object) -> list[object]:
    if given is None:
        return []
    items = list(given) if isinstance(given, list | tuple | set) else [given]
    if any(isinstance(item, list | Mapping) for item in items):
        raise InputError(f"missing must list single values, such as [-999, unknown], not {given!r}.")
    return items


def _number_swaps(changes: dict[Any, Any], by_column: Mapping[Any, Any], name: str) -> dict[float, float]:
    """Return the changes that concern a numeric column: those from a number to a number or to missing."""
    swaps = {}
    for old, new in changes.items():
        if _NUMERAL.fullmatch(spell(old)) and (new is None or _NUMERAL.fullmatch(spell(new))):
            swaps[float(old)] = math.nan if new is None else float(new)
        elif old in by_column:
            raise InputError(f"Column {name!r} holds numbers, so {old!r} cannot become {new!r}. Use generalise.")
    return swaps
