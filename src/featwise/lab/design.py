"""What a generated table is to be like."""

from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_choice, check_number

CONCEPTS = ("clusters", "linear", "rules", "curved", "parity")
MAX_CELLS = 100_000_000
_LIMITS = {
    "separation": (0, 100),
    "irrelevant_share": (0, 1),
    "noise": (0, 100),
    "label_noise": (0, 1),
    "correlation": (0, 0.99),
    "spread_ratio": (1, 100),
    "skew": (0, 2),
    "heavy_tails": (0, 1),
    "zero_share": (0, 0.99),
    "missing_share": (0, 0.99),
    "nominal_share": (0, 1),
    "imbalance": (1, 1e6),
}


@dataclass(frozen=True, kw_only=True)
class Design:
    """The size of a table, how its class follows from its columns, and what obscures that."""

    rows: int = 300
    """Number of rows."""
    features: int = 10
    """Number of columns, without the target."""
    classes: int = 2
    """Number of classes."""
    concept: str = "clusters"
    """How the class arises: clusters (Gaussian clouds), linear (ranges of a weighted sum), rules (a random decision
    tree), curved (ranges of a quadratic form) or parity (XOR and its kin, in which no column tells anything alone)."""
    separation: float = 3.0
    """With clusters: the typical distance between two centres, in standard deviations."""
    mixtures: int = 1
    """With clusters: the number of clouds in each class."""
    spread_ratio: float = 1.0
    """With clusters: how many times wider a column may be in one class than in another."""
    order: int = 2
    """With parity, the number of columns that act together; with rules, each step doubles the splits."""
    irrelevant_share: float = 0.0
    """Share of the columns that have nothing to do with the class. With 1 the table is pure noise."""
    noise: float = 0.0
    """Standard deviation of the noise added to each relevant column, as a multiple of the column's own."""
    label_noise: float = 0.0
    """Share of the rows whose labels are shuffled among themselves."""
    correlation: float = 0.0
    """Size of the correlation within each family of related columns."""
    skew: float = 0.0
    """Tukey's g: 0 is symmetric, and 1 log-normal."""
    heavy_tails: float = 0.0
    """Tukey's h: 0 is normal, and from 0.25 the kurtosis is infinite."""
    zero_share: float = 0.0
    """Share of each numeric column that is cut off at zero, as in counts of words."""
    missing_share: float = 0.0
    """Share of the cells that are missing, at random."""
    nominal_share: float = 0.0
    """Share of the columns that are cut into a few unordered levels."""
    imbalance: float = 1.0
    """Size of the largest class over that of the smallest. Every class has at least two rows."""

    def __post_init__(self) -> None:
        check_choice("concept", self.concept, CONCEPTS)
        check_number("classes", self.classes, 2, 1000, whole=True)
        check_number("rows", self.rows, 2 * self.classes, whole=True)
        check_number("features", self.features, 1, whole=True)
        check_number("mixtures", self.mixtures, 1, 100, whole=True)
        check_number("order", self.order, 1, 10, whole=True)
        for name, (least, most) in _LIMITS.items():
            check_number(name, getattr(self, name), least, most)
        if self.rows * self.features > MAX_CELLS:
            raise InputError(f"rows × features must be at most {MAX_CELLS:,}. Ask for a smaller table.")
        if self.concept == "parity" and 0 < self.n_relevant < self.order:
            raise InputError(
                f"Parity of order {self.order} needs that many relevant columns, and there would be {self.n_relevant}. "
                "Raise features, or lower order or irrelevant_share."
            )

    @property
    def n_relevant(self) -> int:
        return 0 if self.irrelevant_share == 1 else max(1, round(self.features * (1 - self.irrelevant_share)))

    @property
    def class_counts(self) -> Array:
        """Rows per class, falling by a constant factor."""
        sizes = np.geomspace(self.imbalance, 1, self.classes)
        spare = np.maximum(sizes / sizes.sum() * self.rows - 2, 1e-9)
        ends = np.round(np.cumsum(spare) / spare.sum() * (self.rows - 2 * self.classes)).astype(np.intp)
        return np.asarray(2 + np.diff(ends, prepend=0))


def random_design(seed: int) -> Design:
    """Draw a design from a spread like that of public tables: mostly small, one in eight wide, easy to hopeless."""
    check_number("seed", seed, 0, whole=True)
    rng = np.random.default_rng([seed, 1])

    def between(low: float, high: float, chance: float = 1, otherwise: float = 0) -> float:
        """Draw evenly on a log scale, with this chance."""
        return round(float(low * (high / low) ** rng.random()), 3) if rng.random() < chance else otherwise

    wide = rng.random() < 1 / 8
    rare = not wide and rng.random() < 0.15
    concept = "clusters" if wide else str(rng.choice(CONCEPTS, p=[0.4, 0.17, 0.23, 0.1, 0.1]))
    rows = round(between(60, 150) if wide else between(300, 900) if rare else between(80, 600))
    features = round(between(300, 3000) if wide else between(4, 24 if concept == "parity" else 60))
    classes = 2 if rare or rng.random() < (0.85 if concept == "parity" else 0.5) else round(between(2.6, 8.4))
    classes = min(classes, rows // 15, 8 if concept in ("clusters", "rules") else 3)
    order = int(rng.integers(2, 5) if concept == "rules" else rng.choice([2, 2, 3]) if classes == 2 else 2)
    relevant = between(5, features / 4) if wide else features * (1 - between(0.2, 0.9, 0.65))
    clouds = concept == "clusters"
    mixtures = round(between(2, 4, 0.1 if wide else 0.45, 1)) if clouds else 1
    smallest = 12 if rare else 8  # Rows that the rarest class should keep.
    imbalance = between(8, 40) if rare else between(1.1, 6, 0.7, 1)
    return Design(
        rows=rows,
        features=features,
        classes=classes,
        concept=concept,
        separation=round(between(1.3, 7) * (1.6 if wide else 1) * (classes * mixtures / 2) ** 0.2, 3),
        mixtures=mixtures,
        spread_ratio=between(1.3, 4, 0.4 if clouds else 0, 1),
        order=order,
        irrelevant_share=round(1 - max(round(relevant), order) / features, 5),
        noise=between(0.1, 0.7, 0.35),
        label_noise=between(0.03, 0.6, 0.25 if clouds else 0.65),
        correlation=between(0.2, 0.6 if wide else 0.9, 0.7),
        skew=between(0.3, 1.3, 0.45),
        heavy_tails=between(0.05, 0.35, 0.25),
        zero_share=between(0.5, 0.9, 0.2 if wide else 0.06),
        missing_share=between(0.005, 0.25, 0 if wide else 0.25),
        nominal_share=0 if wide else 1 if rng.random() < 0.17 else between(0.1, 0.8, 0.35),
        imbalance=round(min(imbalance, max(1, (rows / smallest - 1) / (classes - 1))), 3),
    )
