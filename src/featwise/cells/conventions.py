"""What the user may say about how cells are written. Import nothing heavy here: ``--help`` loads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy"]


@dataclass(kw_only=True)
class Conventions:
    """How numbers, dates and categories are written. Whatever is left unsaid is found from the cells."""

    decimal: Decimal | None = None
    """Decimal mark, which decides what 1,234 and 1.234 mean."""
    date_order: DateOrder | None = None
    """Whether 01/02/2024 has the day or the month first."""
    last_year: int | None = None
    """The latest year for which two digits can stand: with 2030, 31 is 1931."""
    missing: Sequence[str] = field(default_factory=list)
    """A further spelling of a missing cell, such as NA among labels or --missing=-999. May be repeated."""
    exact: bool = False
    """Keep categories apart that differ only in letter case."""
