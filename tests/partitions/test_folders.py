"""The commands on a folder of Parquet files."""

import json

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import featwise as fw

EXACT = ["-m", "anova", "-m", "ttest", "-m", "pearson"]


@pytest.fixture
def paths(pieces, tmp_path):
    """The same rows as a folder and as one file."""
    (folder := tmp_path / "parts").mkdir()
    for i, piece in enumerate(pieces):
        piece.to_parquet(folder / f"{i}.parquet", index=False)
    (folder / "_SUCCESS").touch()
    pd.concat(pieces).to_parquet(tmp_path / "one.parquet", index=False)
    return folder, tmp_path / "one.parquet"


@pytest.fixture
def ranked(command):
    def run(*arguments):
        code, out, err = command("rank", *arguments, "--json")
        assert code == 0, err
        result = json.loads(out)
        scores = {
            (f["name"], method): found["score"] for f in result["features"] for method, found in f["results"].items()
        }
        return {key: np.inf if score is None else score for key, score in scores.items()}, result, err

    return run


@pytest.mark.parametrize(
    "flags", [[], ["--target", "amount"], ["--target", "side", "--ignore", "1", "--missing", "grey"]], ids=str
)
def test_a_folder_is_ranked_as_one_file(paths, ranked, flags):
    (merged, result, notes), (expected, single, _) = (ranked(path, *EXACT, *flags) for path in paths)
    assert merged == pytest.approx(expected, rel=1e-4)
    assert result["data"] == single["data"]
    assert [method["rows"] for method in result["methods"]] == [single["data"]["rows"]] * 3
    assert "sample" not in notes


def test_notes_say_what_comes_from_the_sample(paths, ranked):
    methods = ["-m", "su", "-m", "auc", "-m", "impute > anova"]
    scores, result, notes = ranked(paths[0], *methods, "--detail", "colour")
    assert [method["rows"] for method in result["methods"]] == [result["data"]["rows"], 400, 400]
    assert "su counts every row, but cuts numbers into intervals that come from a stratified sample of 400" in notes
    assert "auc, impute > anova cannot be added up over the files" in notes
    assert "--detail and --resamples use a stratified sample" in notes
    assert "New categories" not in notes
    assert scores["colour", "su"] == pytest.approx(ranked(paths[1], "-m", "su")[0]["colour", "su"], rel=1e-12)
    assert "Ranked by su" in ranked(paths[0], "--ignore", "colour")[2]


def test_a_small_folder_is_read_whole(paths, ranked, monkeypatch):
    monkeypatch.setattr("featwise.partitions.sampling.MOST_ROWS", 3000)
    (scores, _, notes), (expected, _, _) = (ranked(path, "-m", "su", "-m", "auc") for path in paths)
    assert scores == pytest.approx(expected, rel=1e-12)
    assert "sample" not in notes


def test_cells_are_tidied_as_in_one_file(tmp_path, ranked):
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=2000)
    frame = pd.DataFrame(
        {
            "user_id": [f"u{i}" for i in range(2000)],
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(50, size=2000) + 9 * y, "D")).astype(str),
            "x": np.where(rng.random(2000) < 0.05, np.inf, rng.integers(9, size=2000) + y),
            "flag": rng.random(2000) < 0.3 + 0.2 * y,
            "y": np.where(rng.random(2000) < 0.1, "", np.array(["no", "yes "])[y]),
        }
    )
    (folder := tmp_path / "parts").mkdir()
    frame[:900].astype({"y": "category"}).to_parquet(folder / "a.parquet")
    frame[900:].astype({"x": "float32"}).iloc[:, ::-1].to_parquet(folder / "b.parquet")
    frame.to_parquet(tmp_path / "one.parquet")
    (merged, result, _), (expected, single, _) = (
        ranked(path, "-m", "anova") for path in (folder, tmp_path / "one.parquet")
    )
    assert merged == pytest.approx(expected, rel=1e-9)
    assert result["data"] == single["data"]
    assert result["data"]["left_out"] == {"user_id": "identifier"}


@pytest.mark.parametrize("key", ["kind", "colour"])
def test_folder_names_are_columns(pieces, paths, ranked, tmp_path, key):
    pd.concat(pieces).to_parquet(tmp_path / "keyed", partition_cols=[key], index=False)
    merged, expected = (ranked(path, "--target", "kind", *EXACT)[0] for path in (tmp_path / "keyed", paths[1]))
    assert merged == pytest.approx(expected, rel=1e-4)


def test_a_cluster_gives_the_same(paths, ranked):
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        scores = ranked(paths[0], *EXACT, "-m", "su", "--scheduler", cluster.scheduler_address)[0]
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 20
    assert scores == pytest.approx(ranked(paths[0], *EXACT, "-m", "su")[0], rel=1e-9)


def test_advice_comes_from_a_weighted_sample(tmp_path, command):
    rng = np.random.default_rng(2)
    y = rng.random(6000) < 0.02
    frame = pd.DataFrame({"x": rng.normal(size=6000) + y, "y": np.where(y, "fraud", "fine")})
    for i in range(3):
        frame[i::3].to_parquet(tmp_path / f"{i}.parquet", index=False)
    code, _, notes = command("advise", tmp_path, "--classifier", "logistic(c=1)", "--out", tmp_path / "out")
    assert code == 0, notes
    assert "of the 6,000 rows, weighted to the real class shares" in notes
    shares = np.asarray(fw.load(tmp_path / "out" / "model.featwise").predict_proba(frame[["x"]])).mean(axis=0)
    assert shares[1] == pytest.approx(y.mean(), abs=0.01)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file, piece: file.write_bytes(file.read_bytes()[:300]), "4.parquet cannot be read as Parquet"),
        (
            lambda file, piece: piece.drop(columns="noise").to_parquet(file),
            "4.parquet: It lacks noise, which 0.parquet",
        ),
        (lambda file, piece: piece.assign(noise="loud").to_parquet(file), "give a column different types"),
        (lambda file, _: [other.unlink() for other in file.parent.iterdir()], "a folder with no Parquet files"),
    ],
)
def test_a_faulty_folder_is_refused(paths, pieces, command, spoil, message):
    spoil(paths[0] / "4.parquet", pieces[4])
    code, _, error = command("rank", paths[0])
    assert code == 2
    assert message in error
