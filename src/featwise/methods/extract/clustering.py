"""Variable clustering."""

from dataclasses import KW_ONLY

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import Method, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.extract.base import Reconstruction
from featwise.methods.extract.eigen import check_cells
from featwise.operations.base import Operation
from featwise.operations.group_means import GroupMeans
from featwise.operations.structure import Chain
from featwise.table import Labelled

MAX_COLUMNS = 12_000


@estimator
class VariableClustering(Reconstruction, Method):
    """Replaces each group of correlated columns by the mean of their z-scores.

    Groups grow by average linkage on 1 − |correlation|. A column that runs against its group's most central one
    is negated first. Constant columns are left out.

    Parameters
    ----------
    n_components : int, optional
        How many groups to make. It overrides ``min_correlation``.
    min_correlation : float
        Two groups merge while their columns correlate at least this much on average.
    align_signs : bool
        If false, the distance is 1 − correlation, so opposed columns stay apart.

    Attributes
    ----------
    labels_ : each encoded column's group, numbered in the order of their first columns; -1 for a constant one
    components_ : one row of weights on the z-scored columns per group; ``loadings_`` names them

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import VariableClustering
    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [8, 6, 5, 2], "c": [1, 0, 0, 1]})
    >>> VariableClustering().fit(X).get_feature_names_out().tolist()
    ['mean(a, -b)', 'c']
    """

    n_components: int | None = None
    _: KW_ONLY
    min_correlation: float = 0.7
    align_signs: bool = True

    target = "none"

    def cost(self, size: Size) -> float:
        return 1e-3 + 1e-8 * size.cells + size.width**2 * (3e-8 + 3e-11 * size.rows)

    def size_after(self, size: Size) -> Size:
        return size.extracted(self.n_components)

    def _learn(self, data: Labelled) -> Operation:
        if self.n_components is not None:
            check_number("n_components", self.n_components, 1, whole=True)
        check_number("min_correlation", self.min_correlation, 0, 1)
        self.encoding_ = learn_encoding(data.table)
        varying = np.flatnonzero(self.encoding_.gain)
        if len(varying) > MAX_COLUMNS:
            raise InputError(
                f"Variable clustering compares every pair of columns, and takes {MAX_COLUMNS:,} columns and levels at "
                f"most, not {len(varying):,}. Leave out identifiers, or reduce the table first, as with anova(k=5000)."
            )
        width = len(self.encoding_.origins)
        check_cells(len(data), width, "z-scores")
        z = self.encoding_.compute(data.table)
        z = z if len(varying) == width else z[:, varying]
        correlations = z.T @ z
        correlations /= len(z)
        self.labels_, signs = np.full(width, -1), np.zeros(width)
        self.labels_[varying] = self._groups(correlations)
        signs[varying] = _alignment(correlations, self.labels_[varying]) if self.align_signs else 1
        self.means_ = GroupMeans(np.maximum(self.labels_, 0), signs)
        self.n_components_ = int(self.means_.groups.max()) + 1
        return Chain((self.encoding_, self.means_))

    def _groups(self, correlations: Array) -> Array:
        width = len(correlations)
        if self.n_components is not None and self.n_components > width:
            warn(f"n_components is {self.n_components}, but only {width} columns vary. Each is a group.")
        if width < 2:
            return np.arange(width)
        distances = squareform(correlations, checks=False)
        np.subtract(1, np.abs(distances, out=distances) if self.align_signs else distances, out=distances)
        tree = linkage(np.maximum(distances, 0, out=distances), "average")
        close = np.count_nonzero(tree[:, 2] <= 1 - self.min_correlation + 1e-12)
        tree[:, 2] = np.arange(1, width)  # Counting merges, not heights, gives the exact number of groups under ties.
        labels = fcluster(tree, close if self.n_components is None else max(0, width - self.n_components), "distance")
        return np.asarray(pd.factorize(labels)[0])

    @property
    def components_(self) -> Array:
        return np.asarray(self.means_.weights().T.toarray())

    def _restore(self, features: Array) -> Array:
        return np.asarray(features[:, self.means_.groups] * self.means_.signs)


def _alignment(correlations: Array, labels: Array) -> Array:
    """Return the signs under which each group's columns agree with its most central one; its first is positive."""
    signs = np.ones(len(labels))
    for group in np.flatnonzero(np.bincount(labels) > 1).tolist():
        members = np.flatnonzero(labels == group)
        block = correlations[np.ix_(members, members)]
        agreement = np.where(block[np.abs(block).sum(axis=1).round(9).argmax()] < 0, -1, 1)
        signs[members] = agreement * agreement[0]
    return signs
