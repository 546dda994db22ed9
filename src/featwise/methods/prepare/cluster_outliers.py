"""Rows that belong to no cluster, or to a small and distant one."""

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.kernels.neighbours import nearest
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.centres import kmeans
from featwise.methods.prepare.row_outliers import RowOutlierStep, far_limit
from featwise.operations.base import Operation
from featwise.operations.outliers import FarFrom, InStrayCluster, kth_distance


@estimator
class DBSCANOutliers(RowOutlierStep):
    """Find the rows that DBSCAN (Ester et al. 1996) calls noise: those farther than ``eps`` from every core row.

    The clusters themselves are never built, so memory does not grow with ``eps``.

    Parameters
    ----------
    eps : float
        In z-scores. The default is Q3 + 1.5 IQR of the radii that would make each row a core row.
    min_samples : int
        A core row has this many rows within ``eps``, counting itself.
    action, columns, max_rows : as in every search for outliers

    Examples
    --------
    >>> from featwise import DBSCANOutliers
    >>> DBSCANOutliers(min_samples=3).fit([[0], [1], [3], [4], [6], [7], [90]]).outliers_.nonzero()[0].tolist()
    [6]
    """

    eps: float | None = None
    min_samples: int = 5

    def _learn_row_test(self, rows: Array) -> tuple[Operation, Array]:
        check_number("min_samples", self.min_samples, 2, 1000, whole=True)
        if self.eps is not None:
            check_number("eps", self.eps, 1e-12, 1e12)
        radii = kth_distance(rows, rows, min(int(self.min_samples), len(rows)), skip_itself=False)
        eps = far_limit(radii, 1.5) if self.eps is None else float(self.eps)
        core = radii <= eps
        if not core.any():
            raise InputError(f"With eps={eps:g} every row is noise. Raise it above {radii.min():.3g}, or leave it out.")
        noise = ~core
        noise[~core] = kth_distance(rows[~core], rows[core], 1, skip_itself=False) > eps
        return FarFrom(rows[core], 1, eps), noise


@estimator
class KMeansOutliers(RowOutlierStep):
    """Find the rows of k-means clusters that hold under ``share`` of the rows and lie unusually far from the others.

    Far means that the nearest large cluster's centre is beyond Q3 + 3 IQR of the distances from the large clusters'
    rows to their own centres. A new row is an outlier if its nearest centre is such a cluster's.

    Parameters
    ----------
    n_clusters : int
    share : float
    action, columns, max_rows : as in every search for outliers

    Examples
    --------
    >>> from featwise import KMeansOutliers
    >>> KMeansOutliers(3).fit([[i] for i in range(99)] + [[900]]).outliers_.nonzero()[0].tolist()
    [99]
    """

    n_clusters: int = 8
    share: float = 0.02

    def cost(self, size: Size) -> float:
        return 5e-3 + 2e-8 * size.cells + 3e-7 * min(size.rows, 2e4) * size.width

    def _learn_row_test(self, rows: Array) -> tuple[Operation, Array]:
        check_number("n_clusters", self.n_clusters, 1, 1000, whole=True)
        check_number("share", self.share, 0, 0.5)
        centres = kmeans(rows, self.n_clusters, self._seed).cluster_centers_
        cluster, squared = (part[:, 0] for part in nearest(rows, centres, 1))
        sizes = np.bincount(cluster, minlength=len(centres))
        large = sizes >= min(self.share * len(rows), sizes.max())
        limit = far_limit(np.sqrt(squared[large[cluster]]), 3)
        stray = kth_distance(centres, centres[large], 1, skip_itself=False) > limit
        return InStrayCluster(centres, stray), stray[cluster]
