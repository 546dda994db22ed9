"""Draw the pairs of features on which ranking one feature at a time goes wrong: ranking_failures.png, beside this."""

from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

TITLES = [
    "Alike, yet not redundant",
    "The same, turned by 45°",
    "Redundant",
    "Same alone, perfect together",
    "Useless alone, useful together",
    "XOR: neither works alone",
]


def examples(n=10_000):
    """Return two equal classes, and for each title two unit-variance Gaussian features."""
    rng = np.random.default_rng(0)
    y = np.arange(n) % 2
    sign, flip = 2 * y - 1, rng.choice([-1, 1], n)

    def around(first, second, correlation=0.0):
        return np.c_[first, second] + rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n)

    tables = [
        around(sign, sign),
        around(sign * np.sqrt(2), 0 * sign),
        around(sign, sign, 0.95),
        around(sign, sign, -0.95),
        around(sign, 0 * sign, 0.9),
        around(2 * flip, 2 * flip * sign),
    ]
    return dict(zip(TITLES, tables, strict=True)), y


def accuracies(X, y):
    """Return the accuracy on held-out rows of a quadratic classifier with each feature alone, and with both."""
    half = len(y) // 2
    parts = X[:, :1], X[:, 1:], X
    return [QuadraticDiscriminantAnalysis().fit(P[:half], y[:half]).score(P[half:], y[half:]) for P in parts]


def draw():
    from matplotlib.figure import Figure

    tables, y = examples()
    figure = Figure(figsize=(8.4, 6), layout="constrained")
    for axes, (title, X) in zip(figure.subplots(2, 3).flat, tables.items(), strict=True):
        for label, (colour, marker) in enumerate((("#0072b2", "o"), ("#e69f00", "^"))):
            axes.scatter(*X[y == label][:200].T, s=9, c=colour, marker=marker, alpha=0.7, linewidths=0)
        first, second, both = accuracies(X, y)
        axes.set_title(f"{title}\nboth: {both:.0%}", fontsize=10)
        axes.set(xlabel=f"$X_1$ alone: {first:.0%}", ylabel=f"$X_2$ alone: {second:.0%}", xticks=[], yticks=[])
        axes.set(xlim=(-5, 5), ylim=(-5, 5), aspect="equal")
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)


if __name__ == "__main__":
    draw()
