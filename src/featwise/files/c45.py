"""C4.5's data files: cells between commas, a full stop after the label, and comments that begin with a bar."""

import re

_ROW = re.compile(r'([^|";\t]+,[^|";\t,]+)\.\s*(\|[^|]*)?')


def looks_like_c45(lines: list[str]) -> bool:
    """Tell whether all the rows are C4.5's. If they have comments, someone may have put a header above them."""
    lines = [line for line in lines if line[0] != "|"]
    rows = [_ROW.fullmatch(line) for line in lines]
    if len(rows) > 1 and "|" not in lines[0] and all(row and row[2] for row in rows[1:]):
        rows = rows[1:]
    return bool(rows) and all(rows) and len({line.partition("|")[0].count(",") for line in lines}) == 1


def as_csv(piece: str) -> str:
    return re.sub(r"(?m)\.[ \t]*$", "", re.sub(r"\|.*", "", piece))
