"""What extractors share: how many features to keep, their loadings, and the way back."""

from contextlib import nullcontext
from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array
from featwise.errors import warn
from featwise.evaluation.sampling import sample_quotas
from featwise.kernels.threads import single_threaded
from featwise.methods.base import Method, TargetKind, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import reciprocal
from featwise.methods.extract.eigen import count_for_share, signs
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.operations.structure import Chain
from featwise.table import Labelled, Schema, Table, conform
from featwise.table.frames import like

_FEWEST_PER_CLASS = 50


@estimator
class Extractor(Method):
    """A method that makes new features in order of strength, and keeps the leading ones.

    Parameters
    ----------
    n_components : int, optional
        How many to keep. It overrides ``threshold``.
    threshold : float
        Keep the fewest that reach this share of the total strength.
    """

    n_components: int | None = None
    _: KW_ONLY
    threshold: float = 0.95
    n_jobs: int | None = None

    target: ClassVar[TargetKind] = "none"

    def cost(self, size: Size) -> float:
        # Inner products along the shorter side, then their eigenvectors.
        order = min(size.rows, size.width)
        return 5e-4 + size.cells * (5e-9 + 5e-11 * order) + 2e-10 * order**3 + 1e-7 * order**2

    def size_after(self, size: Size) -> Size:
        return size.extracted(self.n_components)

    def _fit(self, data: Labelled) -> None:
        if self.n_components is not None:
            check_number("n_components (for a share, use threshold)", self.n_components, 1, whole=True)
        check_number("threshold", self.threshold, 0, 1)
        with single_threaded() if self.n_jobs == 1 else nullcontext():
            super()._fit(data)

    def _count(self, strengths: Array) -> int:
        """Return how many of the descending ``strengths`` to keep."""
        if self.n_components is None:
            return count_for_share(strengths, self.threshold)
        self._note_shortfall(len(strengths))
        return min(int(self.n_components), len(strengths))

    def _note_shortfall(self, available: int) -> None:
        if self.n_components is not None and self.n_components > available:
            warn(f"n_components is {self.n_components}, but these rows give only {available}. All are kept.")


class Loadings:
    """A linear extractor's ``components_``, one row per feature, over the columns of its ``encoding_``."""

    schema_: Schema
    operation_: Operation
    encoding_: Encode
    components_: Any  # An array, perhaps sparse, which a subclass may compute in a property.
    n_components_: int

    @property
    def loadings_(self) -> pd.DataFrame:
        """A pandas frame of the weight of each input column (a row) in each new feature (a column)."""
        check_is_fitted(self)
        components = self.components_.toarray() if sparse.issparse(self.components_) else self.components_
        return pd.DataFrame(components.T, list(self._encoded().names), list(self._made().names))

    def _encoded(self) -> Schema:
        return self.encoding_.output(self.schema_)

    def _made(self) -> Schema:
        return self.operation_.output(self.schema_).take(range(self.n_components_))

    def _project(self, encoding: Encode, components: Array, prefix: str) -> Operation:
        """Store the components, their largest loadings positive. With none, the one feature is 0 in every row."""
        if not len(components):
            components = np.zeros((1, len(encoding.origins)))
        components *= signs(components)[:, None]
        self.encoding_, self.components_, self.n_components_ = encoding, components, len(components)
        return Chain((encoding, Affine(components.T, np.zeros(len(components)), prefix)))


class Reconstruction(Loadings):
    """A linear extractor whose features can be turned back into the columns that they came from."""

    def _restore(self, features: Array) -> Array:
        """Return the encoded columns, given the features."""
        return np.asarray(features @ self.components_)

    def inverse_transform(self, X: Any) -> Any:
        """Return the nearest rows that the features ``X`` can describe, in the original units.

        A nominal column comes back as its indicators, each near 1 where the row has that level.
        """
        check_is_fitted(self)
        output = self.operation_.output(self.schema_)
        features = conform(X, output, f"{type(self).__name__}.inverse_transform", output.find(self._made().names))
        spread = reciprocal(self.encoding_.gain)
        return like(Table(self._restore(features.dense()) * spread + self.encoding_.center, self._encoded()), X)


def limit_rows(y: Array, most: int | None, seed: int, what: str) -> Array | None:
    """Apply ``max_samples``: return about ``most`` rows of all classes, with a warning, or None to use every row."""
    if most is None:
        return None
    check_number("max_samples", most, 2, whole=True)
    if len(y) <= most:
        return None
    warn(f"{what} a random {most:,} of the {len(y):,} rows. Raise max_samples to use more.")
    quotas = np.maximum(np.bincount(y) * most // len(y), min(_FEWEST_PER_CLASS, most))
    return sample_quotas(y, quotas, np.random.RandomState(seed))
