"""Tables whose rows or columns would flatter a score, and innocent ones that look like them."""

import numpy as np
import pandas as pd


def noise(rng, rows, width=8, decimals=3):
    return pd.DataFrame(rng.normal(size=(rows, width)).round(decimals)).add_prefix("x")


def classes(rng, rows, count=2, rare=None):
    shares = None if rare is None else [1 - rare * (count - 1), *[rare] * (count - 1)]
    return rng.choice(list("abc"[:count]), rows, p=shares)


def coded(numbers, prefix="K"):
    return [f"{prefix}{number:04}" for number in numbers]


def visits(rng, count=150, each=4, name="pacjent_kod", kind=coded, spread=0.3, flips=0.0, n_classes=2, shuffle=True):
    """Each entity has its own point and its own label."""
    who = np.repeat(np.arange(count), rng.integers(1, 2 * each, count) if shuffle else each)
    X = (noise(rng, count).iloc[who].reset_index(drop=True) + spread * noise(rng, len(who))).round(3)
    X.insert(3, name, kind(who))
    y = np.where(rng.random(len(who)) < flips, classes(rng, len(who), n_classes), classes(rng, count, n_classes)[who])
    order = rng.permutation(len(who)) if shuffle else np.arange(len(who))
    return X.iloc[order], y[order]


def survey(rng, rows, questions=8, levels=5):
    return pd.DataFrame(rng.integers(1, levels + 1, (rows, questions))).add_prefix("q")


def oversampled(rng, X, n_classes=2, change=lambda rows: rows):
    """Copy the rare rows, each with a ``change``, until the classes are equally large."""
    y = classes(rng, len(X), n_classes, rare=0.15)
    extra = np.concatenate(
        [rng.choice(np.flatnonzero(y == c), np.sum(y == "a") - np.sum(y == c)) for c in "bc"[: n_classes - 1]]
    )
    return pd.concat([X, change(X.iloc[extra])], ignore_index=True), np.r_[y, y[extra]]


def smote(rng, X, n_classes=2, rare=0.15, decimals=6):
    """Return the padded table, whose first ``len(X)`` rows are the real ones."""
    y, parts = classes(rng, len(X), n_classes, rare), [X]
    for label in "bc"[: n_classes - 1]:
        rows = X[y[: len(X)] == label].to_numpy(float)
        near = np.linalg.norm(rows[:, None] - rows, axis=2).argsort(axis=1)
        one = rng.integers(len(rows), size=np.sum(y == "a") - len(rows))
        made = rows[one] + rng.random((len(one), 1)) * (rows[near[one, rng.integers(1, 6, len(one))]] - rows[one])
        parts.append(pd.DataFrame(made.round(decimals), columns=X.columns))
        y = np.r_[y, [label] * len(one)]
    return pd.concat(parts, ignore_index=True), y


def twice(rng, X, n_classes=2, **changes):
    """Every row again, with other values in the columns of ``changes``."""
    y = classes(rng, len(X), n_classes)
    return pd.concat(
        [X.assign(**{k: v(0) for k, v in changes.items()}), X.assign(**{k: v(1) for k, v in changes.items()})]
    ), np.r_[y, y]


def dated(rng, rows=800, n_classes=2, drift="regimes", name="when", width=5):
    """Two years of rows. The label follows the month's regime, the trend, a turning feature, or a steady one."""
    day, X = rng.integers(0, 720, rows), noise(rng, rows, width)
    signal = {
        "regimes": 2 * rng.permutation(np.arange(24) % n_classes)[day // 30] - 1.0,
        "trend": (day - 360) / 150,
        "turning": 2 * X["x0"] * np.where(day // 120 % 2, 1, -1),
        "none": 1.5 * X["x0"],
        "season": 1.5 * X["x0"] + 0.5 * (day % 7 > 4),
    }[drift] + rng.normal(size=rows)
    y = np.array(list("abc"))[np.searchsorted(np.quantile(signal, np.arange(1, n_classes) / n_classes), signal)]
    return X.assign(**{name: pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")}), y


def cities(rng, rows=1200, count=40, effect=1.0, attributes=False):
    """A category that moves the label's rate, with or without columns that follow from it."""
    city, X = rng.integers(count, size=rows), noise(rng, rows, 4)
    y = effect * rng.normal(size=count)[city] + X["x0"] + rng.normal(size=rows) > 0
    X["city"] = coded(city, "town ")
    return X.assign(
        latitude=rng.normal(size=count)[city], population=rng.integers(10**6, size=count)[city]
    ) if attributes else X, y


def by_age(rng, rows=600):
    X = noise(rng, rows, 4).assign(age=rng.integers(18, 90, rows))
    return X, X["age"] + 3 * rng.normal(size=rows) > 55
