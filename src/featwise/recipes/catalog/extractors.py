"""Catalog lines: extractors."""

from featwise.recipes.catalog.entry import Entry

SIZE = {"k": "n_components", "t": "threshold"}


def _decomposition(n: float, p: float, c: float) -> float:
    """Inner products along the shorter side, then their eigenvectors."""
    order = min(n, p)
    return 5e-4 + n * p * (5e-9 + 5e-11 * order) + 2e-10 * order**3 + 1e-7 * order**2


def _neighbours(n: float, p: float, c: float) -> float:
    return 3 * _decomposition(n, p, c) + min(n, 30_000) * (n * (5e-10 + 2.5e-11 * min(n, p)) + 2e-6 * c)


ENTRIES: list[Entry] = [
    Entry(
        "pca",
        "extract.pca:PCAExtractor",
        "extract",
        "Principal components: the uncorrelated directions of most variance",
        cost=_decomposition,
        citation="Jolliffe 1986",
        aliases=SIZE,
        grid={"t": (0.65, 0.85, 0.95, 0.99)},
        sets_scale=True,
    ),
    Entry(
        "par",
        "extract.discriminant:ParametricExtractor",
        "extract",
        "Parametric extraction: Fisher's discriminants, which spread the class means",
        cost=lambda n, p, c: 2 * _decomposition(n, p, c),
        citation="Fukunaga 1991",
        aliases=SIZE,
        grid={"shrinkage": (0.01, 0.05, 0.2, 0.6)},
        sets_scale=True,
    ),
    Entry(
        "npar",
        "extract.discriminant:NonparametricExtractor",
        "extract",
        "Nonparametric extraction: discriminants that follow the boundary between the classes",
        cost=_neighbours,
        citation="Fukunaga 1991; Tsymbal, Puuronen, Pechenizkiy, Baumgarten and Patterson 2002",
        aliases=SIZE,
        grid={"t": (0.65, 0.85, 0.95), "power": (0.5, 1)},
        sets_scale=True,
    ),
    Entry(
        "kpca",
        "extract.kernel_pca:KernelPCAExtractor",
        "extract",
        "Kernel PCA: principal components that may curve, by a Gaussian kernel",
        cost=lambda n, p, c: 1e-3 + n * min(n, 2000) * (3e-8 + 5e-11 * p) + 2e-10 * min(n, 2000) ** 3,
        citation="Schölkopf, Smola and Müller 1998",
        aliases=SIZE,
        grid={"k": (5, 20, 50)},
        sets_scale=True,
    ),
    Entry(
        "pursuit",
        "extract.pursuit:ProjectionPursuit",
        "extract",
        "Projection pursuit: the directions that look least Gaussian",
        cost=lambda n, p, c: _decomposition(n, p, c) + min(n, p, 50) * (3e-3 + 3e-6 * min(n, 10_000)),
        citation="Friedman and Tukey 1974; Hyvärinen 1999",
        aliases=SIZE,
        grid={"k": (2, 5, 10)},
        sets_scale=True,
    ),
    Entry(
        "svd",
        "extract.svd:SVDExtractor",
        "extract",
        "Truncated SVD: the best approximation of low rank, with no centring",
        cost=lambda n, p, c: _decomposition(n, p, c) + 5e-9 * n * p,
        citation="Eckart and Young 1936",
        aliases=SIZE,
        grid={"k": (10, 30, 100)},
        sparse=True,
    ),
    Entry(
        "varclus",
        "extract.clustering:VariableClustering",
        "extract",
        "Variable clustering: the mean of each group of correlated columns",
        cost=lambda n, p, c: 1e-3 + 1e-8 * n * p + p * p * (3e-8 + 3e-11 * n),
        aliases={"k": "n_components", "r": "min_correlation"},
        grid={"r": (0.5, 0.7, 0.9)},
    ),
    Entry(
        "fourier",
        "extract.spectral:FourierExtractor",
        "extract",
        "The strongest Fourier coefficients of each row, read as a signal",
        cost=lambda n, p, c: 1e-3 + 2e-8 * n * p,
        aliases=SIZE,
        grid={"t": (0.9, 0.99, 0.999)},
    ),
    Entry(
        "wavelet",
        "extract.spectral:WaveletExtractor",
        "extract",
        "The strongest wavelet coefficients of each row, read as a signal",
        cost=lambda n, p, c: 1e-3 + 2e-8 * n * p,
        aliases=SIZE,
        grid={"t": (0.9, 0.99, 0.999), "wavelet": ("haar", "db4")},
    ),
]
