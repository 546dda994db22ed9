"""What ``rank`` returns."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.methods.base import check_number
from featwise.screening import Decision
from featwise.workflows.rank.scores import FeatureScores
from featwise.workflows.rank.shares import ClassShares


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking:
    """What each of the ``methods`` makes of the features ``names``. The ``top`` ones are listed, or all.

    ``rows`` were ranked, after ``merged_rows`` related ones were merged into them. ``ignored`` columns were left out by
    the user, and ``left_out`` ones by ``screening``. ``suspects`` may leak the label, and ``without_suspects`` holds a
    quick forest's ``score`` without those ``columns`` and ``with`` them.
    """

    names: tuple[str, ...]
    methods: list[FeatureScores]
    top: int | None
    target: str
    rows: int
    merged_rows: int
    ignored: tuple[str, ...]
    left_out: dict[str, str]
    suspects: list[str]
    details: list[ClassShares]
    screening: list[Decision]
    without_suspects: dict[str, Any] | None

    @cached_property
    def order(self) -> Array:
        """The positions of the top features, best first. Later methods settle the order where the first cannot."""
        return np.lexsort([scores.sort_key for scores in reversed(self.methods)])[: self.top or None]

    def selected(self, method: int = 0) -> list[str]:
        """Return the features that a method keeps, best first."""
        check_number("method", method, 0, len(self.methods) - 1, whole=True)
        scores = self.methods[method]
        order = scores.sort_key.argsort(kind="stable")
        return [self.names[j] for j in order[scores.figures["selected"][order]].tolist()]

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each top feature, and a column for each pair of a method and one of its figures."""
        columns = {(scores.method, name): values for scores in self.methods for name, values in scores.figures.items()}
        return pd.DataFrame(columns, pd.Index(self.names, name="feature")).iloc[self.order]

    def to_dict(self) -> dict[str, Any]:
        """Return what ``featwise rank --json`` prints."""
        flags = dict.fromkeys(self.suspects, "possible leak")
        names = [self.names[j] for j in self.order.tolist()]
        features: list[dict[str, Any]] = [{"name": name, "flag": flags.get(name), "results": {}} for name in names]
        for scores in self.methods:
            columns = [_plain(name, values[self.order]) for name, values in scores.figures.items()]
            for feature, *figures in zip(features, *columns, strict=True):
                feature["results"][scores.method] = dict(zip(scores.figures, figures, strict=True))
        left_out = dict.fromkeys(self.ignored, "ignored") | self.left_out
        return {
            "data": {"rows": self.rows, "features": len(self.names), "target": self.target, "left_out": left_out},
            "methods": [
                {"method": scores.method, "rows": scores.rows, "selected": self.selected(i)}
                for i, scores in enumerate(self.methods)
            ],
            "features": features + [{"name": name, "flag": why, "results": {}} for name, why in self.left_out.items()],
            "details": list(map(asdict, self.details)),
            "screening": list(map(asdict, self.screening)),
            "without_suspects": self.without_suspects,
        }


def _plain(name: str, values: Array) -> list[object]:
    finite, cells = np.isfinite(values), values.astype(object)
    if name in ("rank", "order"):
        cells[finite] = values[finite].astype(int)
    cells[~finite] = None
    return list(cells)
