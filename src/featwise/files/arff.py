"""Weka's ARFF files, dense and sparse, and KEEL's, which add ranges and the roles of attributes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells
from featwise.cells.numbers import parse_numbers
from featwise.cells.reading import DATE_PATTERN
from featwise.cells.source import Block, Kind, Source
from featwise.cells.spelling import Matcher
from featwise.errors import InputError, listed, warn
from featwise.files.limits import check_cells, check_columns
from featwise.files.source import TextBlock, column_names
from featwise.files.sparse import SparseBlock
from featwise.files.text import PIECE_LENGTH, TextFile, pieces

Line = tuple[int, list[str]]
"""A line's number and its words, which still have their quotes."""

_WORD = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}]|[^\s,{}%'"][^\s,{}%]*|['"]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_MISSING = ("?", "<null>")
_ROLES = {"@input": "inputs", "@inputs": "inputs", "@output": "outputs", "@outputs": "outputs"}
_KINDS = {"numeric": Kind.NUMERIC, "real": Kind.NUMERIC, "integer": Kind.NUMERIC, "string": Kind.STRING}
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_DATES |= {"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"}
_JAVA_DATES |= {"EEE": "%a", "EEEE": "%A", "m": "%M", "s": "%S"} | dict.fromkeys(("Z", "X", "XX", "XXX"), "%z")


class Arff(Source):
    def __init__(self, text: TextFile) -> None:
        self._text = text
        lines = self._lines()
        attributes, roles = _header(lines)
        super().__init__(column_names([_unquoted(words[1]) or "" for _, words in attributes]))
        for j, (number, words) in enumerate(attributes):
            self._declare(j, words[2:], number)
        self._take_roles(roles)
        self.sparse = next(lines, (0, [""]))[1][0] == "{"
        if self.sparse:  # Indicators are numbers as they stand, and so the table can stay sparse.
            self.kinds[[j for j, levels in self.levels.items() if levels == ("0", "1")]] = Kind.NUMERIC
            self.stored = self.kinds == Kind.NUMERIC

    def _declare(self, j: int, words: list[str], number: int) -> None:
        kind = words[0].lower().partition("[")[0]
        if kind == "{" and words[-1] == "}":
            self.kinds[j] = Kind.CATEGORICAL
            self.levels[j] = tuple(dict.fromkeys(_unquoted(word) or word.strip("'\"") for word in words[1:-1]))
        elif kind == "date":
            self.kinds[j] = Kind.DATE
            if words[1:]:
                self.date_formats[j] = _date_format(_unquoted(words[1]) or "")
        elif kind in _KINDS:
            self.kinds[j] = _KINDS[kind]
        else:
            raise InputError(
                f"Line {number:,} gives {self.names[j]!r} the type {' '.join(words)[:40]!r}. "
                "An attribute can be numeric, string, date, or a list of values in braces."
            )

    def _take_roles(self, roles: dict[str, list[str]]) -> None:
        if not roles.get("outputs"):
            return
        find = Matcher(self.names).loosely
        target = find(roles["outputs"][-1])
        if target is None:
            raise InputError(f"@outputs names {roles['outputs'][-1]!r}, which is not an attribute. Correct it.")
        self.target = self.names.index(target)
        inputs = set(map(find, roles.get("inputs") or set(self.names) - set(roles["outputs"])))
        if others := [name for name in self.names if name not in inputs and name != target]:
            warn(f"The file's output is {target}, and its inputs do not include {listed(others)} (--ignore).")

    def _lines(self) -> Iterator[Line]:
        with self._text.open() as file:
            lines = chain.from_iterable(piece.removesuffix("\n").split("\n") for piece in pieces(file))
            for number, line in enumerate(lines, 1):
                if words := _words(line, number):
                    yield number, words

    def _examples(self) -> Iterator[list[Line]]:
        lines = self._lines()
        _header(lines)
        batch, size = [], 0
        for line in lines:
            batch.append(line)
            if (size := size + len(line[1])) > PIECE_LENGTH // 8:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def blocks(self) -> Iterator[Block]:
        if self.sparse:
            yield self._sparse_block(self._examples())
        else:
            yield from map(self._dense_block, self._examples())

    def batches(self, columns: Array) -> Iterator[Block]:
        if not self.sparse:
            return self.blocks()
        return (part for lines in self._examples() for part in self._sparse_block([lines]).batches())

    def _dense_block(self, lines: list[Line]) -> TextBlock:
        weights = _take_weights(lines)
        width = len(self.names)
        for number, words in lines:
            if len(words) != width or words[0] == "{":
                raise InputError(
                    f"Line {number:,} has {len(words):,} value(s) for {width:,} attributes. "
                    "The file may be truncated, or a value with spaces may lack its quotes."
                )
        cells = _values([word for _, words in lines for word in words])
        block = TextBlock(cells, np.arange(len(lines)) * width, np.full(len(lines), width), weights)
        if nominal := list(self.levels):
            numbers = np.repeat([number for number, _ in lines], len(nominal))
            self._codes(block.cells(np.array(nominal)), np.tile(nominal, len(lines)), numbers)
        return block

    def _sparse_block(self, batches: Iterable[list[Line]]) -> SparseBlock:
        """Read rows such as ``{1 x, 3 y}``, where a value left out is 0 or the first one declared."""
        texts: dict[str | None, int] = {None: 0}
        parts = [self._pairs(lines, texts) for lines in batches]
        weights, counts, columns, values = (np.concatenate(part) for part in zip(*parts, strict=True))
        free = np.flatnonzero(np.isin(self.kinds, (Kind.STRING, Kind.DATE))).tolist()
        levels = {**self.levels, **dict.fromkeys(free, tuple(texts))}
        return replace(SparseBlock.of(counts, columns, values, len(self.names), levels), weights=weights)

    def _pairs(self, lines: list[Line], texts: dict[str | None, int]) -> tuple[Array, Array, Array, Array]:
        """Return the rows' weights and numbers of pairs, and the pairs. Strings and dates are added to ``texts``."""
        weights = _take_weights(lines)
        for number, words in lines:
            if words[0] != "{" or words[-1] != "}" or len(words) % 2:
                raise InputError(
                    f"Line {number:,} should be pairs in braces, as in {{1 x, 3 y}}. Is the file truncated?"
                )
        counts = np.array([len(words) // 2 - 1 for _, words in lines])
        numbers = np.repeat([number for number, _ in lines], counts)
        indices = parse_numbers(pa.array([word for _, words in lines for word in words[1:-1:2]], pa.string()))[0]
        if len(
            wrong := np.flatnonzero(~((indices >= 0) & (indices < len(self.names)) & (indices == np.round(indices))))
        ):
            raise InputError(f"Line {numbers[wrong[0]]:,} has an index that is not from 0 to {len(self.names) - 1:,}.")
        columns = indices.astype(np.intp)
        cells = _values([word for _, words in lines for word in words[2:-1:2]])
        nominal = np.isin(columns, list(self.levels))
        numeric = ~nominal & (self.kinds[columns] == Kind.NUMERIC)
        values = np.empty(len(columns))
        values[nominal] = self._codes(cells.filter(nominal), columns[nominal], numbers[nominal])
        values[numeric], odd = parse_numbers(cells.filter(numeric))
        if odd.any():
            i = int(np.flatnonzero(numeric)[odd.argmax()])
            raise InputError(f"Line {numbers[i]:,} gives the numeric {self.names[columns[i]]!r} text. Correct it.")
        free = ~nominal & ~numeric
        values[free] = [texts.setdefault(text, len(texts)) for text in cells.filter(free).to_pylist()]
        return weights, counts, columns, values

    def _codes(self, cells: Cells, columns: Array, lines: Array) -> Array:
        """Return the position of each cell among its column's declared values, refusing one that is not there."""
        encoded = cells.dictionary_encode()
        texts = [*encoded.dictionary.to_pylist(), None]
        keys = columns.astype(np.int64) * len(texts) + encoded.indices.fill_null(len(texts) - 1).to_numpy()
        pairs, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        codes = np.full(len(pairs), np.nan)
        positions, last = {}, -1
        for i, pair in enumerate(pairs.tolist()):
            j, text = pair // len(texts), texts[pair % len(texts)]
            if j != last:
                positions, last = {level: code for code, level in enumerate(self.levels[j])}, j
            if text in positions:
                codes[i] = positions[text]
            elif text is not None:
                raise InputError(
                    f"Line {lines[first[i]]:,} gives {self.names[j]!r} the value {text[:40]!r}, which its @attribute "
                    "line does not list. Add it there; or the file may be truncated."
                )
        return np.asarray(codes[inverse])


def _take_weights(lines: list[Line]) -> Array:
    """Remove the ``{weight}`` that may end each line, and return the weights."""
    weighted = [i for i, (_, words) in enumerate(lines) if len(words) > 3 and words[-3] == "{" and words[-1] == "}"]
    weights = np.ones(len(lines))
    weights[weighted] = parse_numbers(pa.array([lines[i][1][-2] for i in weighted], pa.string()))[0]
    if len(wrong := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise InputError(f"Line {lines[wrong[0]][0]:,} ends in a weight that is not a number from 0 up. Correct it.")
    for i in weighted:
        del lines[i][1][-3:]
    return weights


def _values(words: list[str]) -> Cells:
    encoded = pa.array(words, pa.string())
    check_cells(encoded)
    missing = pc.is_in(encoded, pa.array(_MISSING))
    special = pc.or_(pc.or_(pc.starts_with(encoded, "'"), pc.starts_with(encoded, '"')), missing)
    distinct = encoded.filter(special).dictionary_encode()
    plain = pa.array([_unquoted(word) for word in distinct.dictionary.to_pylist()], pa.string())
    return pc.replace_with_mask(encoded, special, plain.take(distinct.indices))


def _header(lines: Iterator[Line]) -> tuple[list[Line], dict[str, list[str]]]:
    """Read up to ``@data``. Return the attributes, and the names of any inputs and outputs."""
    attributes: list[Line] = []
    roles: dict[str, list[str]] = {}
    for number, words in lines:
        keyword = words[0].lower()
        if keyword == "@data" and attributes:
            check_columns(len(attributes))
            return attributes, roles
        if attributes and "{" in attributes[-1][1][2:3] and attributes[-1][1][-1] != "}" and keyword[0] != "@":
            attributes[-1][1].extend(words)  # A long list of values may run over several lines.
        elif keyword == "@attribute" and len(words) > 2:
            attributes.append((number, words))
        elif keyword in _ROLES:
            roles.setdefault(_ROLES[keyword], []).extend(_unquoted(word) or word for word in words[1:])
        elif keyword not in ("@relation", "@end"):
            raise InputError(f"Line {number:,} of the ARFF header should be '@attribute NAME TYPE'. Is it truncated?")
    raise InputError("The ARFF file has no @data line after its attributes. It looks truncated.")


def _words(line: str, number: int) -> list[str]:
    if "'" not in line and '"' not in line:
        return line.partition("%")[0].replace(",", " ").replace("{", " { ").replace("}", " } ").split()
    words = []
    for match in _WORD.finditer(line):
        if match[0] in ("'", '"'):
            raise InputError(f"Line {number:,} has a quote that is never closed. The file may be truncated.")
        if match[0][0] != "%":
            words.append(match[0])
    return words


def _unquoted(word: str) -> str | None:
    if word[0] not in "'\"":
        return None if word in _MISSING else word
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), word[1:-1])


def _date_format(java: str) -> str:
    """Translate a pattern of Java's SimpleDateFormat for ``strptime``."""

    def translate(match: re.Match[str]) -> str:
        if match[1] is None and match[0] not in _JAVA_DATES:
            raise InputError(f"The date format {java!r} has {match[0]!r}, which is not supported. Use yyyy-MM-dd.")
        return _JAVA_DATES[match[0]] if match[1] is None else match[1]

    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", translate, java.replace("%", "%%")).strip()
    if not DATE_PATTERN.fullmatch(pattern):
        raise InputError(f"The date format {java[:60]!r} gives a part twice, or is too long. Use yyyy-MM-dd.")
    return pattern
