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
]
