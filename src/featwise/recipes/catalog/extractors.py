"""Catalog lines: extractors."""

from featwise.recipes.catalog.entry import Entry

SIZE = {"k": "n_components", "t": "threshold"}


ENTRIES: list[Entry] = [
    Entry(
        "pca",
        "extract.pca:PCAExtractor",
        "extract",
        "Principal components: the uncorrelated directions of most variance",
        citation="Jolliffe 1986",
        aliases=SIZE,
    ),
    Entry(
        "par",
        "extract.discriminant:ParametricExtractor",
        "extract",
        "Parametric extraction: Fisher's discriminants, which spread the class means",
        citation="Fukunaga 1991",
        aliases=SIZE,
    ),
    Entry(
        "npar",
        "extract.discriminant:NonparametricExtractor",
        "extract",
        "Nonparametric extraction: discriminants that follow the boundary between the classes",
        citation="Fukunaga 1991; Tsymbal, Puuronen, Pechenizkiy, Baumgarten and Patterson 2002",
        aliases=SIZE,
    ),
    Entry(
        "rfm",
        "extract.learned_metric:LearnedMetricExtractor",
        "extract",
        "Learned metric: the directions along which a kernel machine's predictions change",
        citation="Radhakrishnan, Beaglehole, Pandit and Belkin 2024",
        aliases=SIZE,
    ),
    Entry(
        "kpca",
        "extract.kernel_pca:KernelPCAExtractor",
        "extract",
        "Kernel PCA: principal components that may curve, by a Gaussian kernel",
        citation="Schölkopf, Smola and Müller 1998",
        aliases=SIZE,
    ),
    Entry(
        "pursuit",
        "extract.pursuit:ProjectionPursuit",
        "extract",
        "Projection pursuit: the directions that look least Gaussian",
        citation="Friedman and Tukey 1974; Hyvärinen 1999",
        aliases=SIZE,
    ),
    Entry(
        "svd",
        "extract.svd:SVDExtractor",
        "extract",
        "Truncated SVD: the best approximation of low rank, with no centring",
        citation="Eckart and Young 1936",
        aliases=SIZE,
    ),
    Entry(
        "varclus",
        "extract.clustering:VariableClustering",
        "extract",
        "Variable clustering: the mean of each group of correlated columns",
        aliases={"k": "n_components", "r": "min_correlation"},
    ),
    Entry(
        "fourier",
        "extract.spectral:FourierExtractor",
        "extract",
        "The strongest Fourier coefficients of each row, read as a signal",
        aliases=SIZE,
    ),
    Entry(
        "wavelet",
        "extract.spectral:WaveletExtractor",
        "extract",
        "The strongest wavelet coefficients of each row, read as a signal",
        aliases=SIZE,
    ),
]
