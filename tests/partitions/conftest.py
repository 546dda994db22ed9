import numpy as np
import pandas as pd
import pytest

ROWS, SAMPLE = 3000, 400


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr("featwise.partitions.sampling.MOST_ROWS", SAMPLE)
    monkeypatch.setattr("featwise.partitions.dask_frames._BATCH_CELLS", 4000)
    monkeypatch.setattr("featwise.files.folder._BATCH_CELLS", 4000)


@pytest.fixture
def pieces():
    """Frames that differ in their classes, levels and gaps. One is empty, and one has no labels."""
    rng = np.random.default_rng(8)
    k = np.sort(rng.integers(3, size=ROWS))
    colour = np.where(rng.random(ROWS) < 0.6, np.array(["red", "green", "blue"])[k], "grey").astype(object)
    colour[-7:] = [f"rare{i}" for i in range(7)]
    frame = pd.DataFrame(
        {
            "signal": k + rng.normal(size=ROWS),
            "offset": 1e9 + 0.3 * k + rng.normal(size=ROWS),
            "colour": pd.Series(colour, dtype="str").mask(rng.random(ROWS) < 0.1),
            "gappy": pd.Series(rng.normal(size=ROWS) - k).mask((rng.random(ROWS) < 0.2) | (np.arange(ROWS) < 700)),
            "constant": 0.1,
            "noise": rng.normal(size=ROWS),
            "amount": pd.Series(1e9 + k + rng.normal(size=ROWS)).mask(rng.random(ROWS) < 0.05),
            "side": pd.Series(k > 0, dtype="Int64").mask(rng.random(ROWS) < 0.05),
            "kind": pd.Series(np.array(["a", "b", "c"])[k], dtype="str").mask(rng.random(ROWS) < 0.05),
        }
    )
    frame.loc[700:749, ["amount", "side", "kind"]] = None
    return [frame[a:b] for a, b in [(0, 700), (700, 750), (750, 750), (750, 2100), (2100, ROWS)]]
