"""What experiments record: tables by their profiles, and how recipes did on them."""

import hashlib
from dataclasses import dataclass

import numpy as np

from featwise.evaluation.metrics import METRICS
from featwise.table import Labelled

OUTCOMES = (*METRICS, "blend_share", "n_features", "seconds")


@dataclass(frozen=True)
class Profiled:
    """A table that experiments ran on. None of its cells are kept.

    Tables of one ``family`` share their data, so they are kept out of the knowledge together. ``signature`` is a hash
    of the column names, by which another sample of the same table is recognised. ``revision`` is that of the measures.
    """

    fingerprint: str
    name: str
    family: str
    synthetic: bool
    signature: str
    credit: str
    measures: dict[str, float]
    revision: int


@dataclass(frozen=True)
class Fact:
    """A recipe's cross-validated ``outcomes`` on a table, or its ``error``.

    The metrics are those under the common decision rule. ``blend_share`` is the recipe's share in the blend of all that
    ran with it, where 1 is an equal one. ``folds`` holds each fold's balanced accuracy, and
    ``revisions`` tells whether the result still holds.
    """

    fingerprint: str
    recipe: str
    protocol: str
    seed: int
    revisions: str
    outcomes: dict[str, float]
    folds: tuple[float, ...]
    error: str | None = None


def fingerprint(data: Labelled) -> str:
    """Return a hash of a table's cells and labels."""
    values = data.table.values
    parts = (values.data, values.indices, values.indptr) if data.table.is_sparse else (values,)
    digest = hashlib.blake2b(repr(data.table.shape).encode(), digest_size=8)
    for part in (*parts, data.y):
        digest.update(np.ascontiguousarray(np.nan_to_num(part, nan=np.inf), np.float64).data)
    return digest.hexdigest()


def signature(data: Labelled) -> str:
    """Return a hash of a table's column names, which does not depend on its rows."""
    return hashlib.blake2b("\0".join(sorted(data.table.schema.names)).encode(), digest_size=8).hexdigest()
