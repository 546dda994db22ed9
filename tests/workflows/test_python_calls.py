"""The Python calls give what the commands print."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import featwise as fw
from featwise.strict_json import to_json

pytestmark = pytest.mark.filterwarnings("ignore::featwise.FeatwiseWarning")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = pd.Series(np.where(np.arange(120) % 3, "no", "yes"), name="label")
    X = pd.DataFrame(
        {
            "id": [f"row{i}" for i in range(120)],
            "signal": (rng.normal(size=120) + 2 * (y == "yes")).round(3),
            "noise": rng.normal(size=120).round(3),
            "town": pd.Categorical(rng.choice(["Brno", "Oslo"], 120)),
            "site": rng.integers(30, size=120),
        }
    )
    X.loc[[3, 7], "noise"] = np.nan
    order = rng.permutation(120)
    return X.iloc[order], y.iloc[order]


@pytest.fixture
def printed(table, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    pd.concat(table, axis=1).to_parquet("in.parquet", index=False)
    return lambda name, *flags: json.loads(command(name, "in.parquet", *flags, "--json")[1])


@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ("", {}),
        ("-m anova -m mrmr(k=2) --top 2 --detail town", {"method": ["anova", "mrmr(k=2)"], "top": 2, "detail": "town"}),
        ("-m su --resamples 2 --seed 3", {"method": fw.Recipe.parse("su"), "resamples": 2, "random_state": 3}),
        ("--ignore 3 --groups site --keep id", {"ignore": 2, "groups": "site", "keep": ["id"]}),
    ],
)
def test_rank_gives_the_commands_json(table, printed, flags, parameters):
    assert fw.rank(*table, **parameters).to_dict() == printed("rank", *flags.split())


def test_profile_gives_the_commands_json(table, printed):
    found = fw.profile(*table, groups="site", ignore="noise")
    assert found.data["left_out"].items() >= {"site": "groups", "noise": "ignored"}.items()
    assert json.loads(to_json(found.to_dict())) == printed("profile", "--groups", "site", "--ignore", "noise")


def test_compare_gives_the_commands_scores(table, printed):
    found = json.loads(to_json(fw.compare(*table, ["lda", "tree"], cv=3).to_dict()))
    expected = printed("compare", "lda", "tree", "--folds", "3")
    assert (found["data"], found["best"]) == (expected["data"], expected["best"])


@pytest.mark.parametrize("recipe", ["codes > impute", "impute > anova(k=1)", "aggregate(by=town)"])
def test_apply_gives_the_commands_json_and_table(table, printed, recipe):
    applied = fw.apply(table[0], recipe, table[1], carry="site")
    expected = printed("apply", recipe, "--target", "label", "--carry", "site", "-o", "out.parquet")
    expected["input"]["files"], expected["output"]["file"], expected["model"] = [], None, None
    assert applied.to_dict() == expected
    assert applied.frame.to_csv() == pd.read_parquet("out.parquet").to_csv()


def test_a_ranking_is_a_frame_in_its_order(table):
    ranking = fw.rank(*table, ["anova", "mrmr(k=1)"], top=2)
    frame = ranking.to_frame()
    assert frame["anova", "rank"].tolist() == [1, 2]
    assert frame.index[frame["mrmr(k=1)", "selected"]].tolist() == ranking.selected(1) == ["signal"]


def test_a_first_step_without_labels_passes_them_on(table):
    X, y = table[0][["signal", "site"]], table[1]
    alone, after = (fw.rank(X, y, recipe).methods[0].figures["score"] for recipe in ("anova", "zscore > anova"))
    assert alone[0] > 50
    np.testing.assert_allclose(after, alone)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_tables_without_names(table, container):
    values, y = table[0][["site", "signal"]].to_numpy(), table[1].tolist()
    X = container(values)
    assert fw.rank(X, y, "anova").order.tolist() == [1, 0]
    applied = fw.apply(X, "anova(k=1)", y)
    assert applied.frame["target"].tolist() == y
    assert applied.frame.iloc[:, 0].tolist() == values[:, 1].tolist()
    assert applied.model.transform(X).shape == (120, 1)


def test_apply_keeps_gaps_types_and_the_callers_frame():
    X = pd.DataFrame({"town": ["Oslo", " oslo", None, "Oslo"], "n": [1, 2, 3, 3], "x": [1, None, 3, 2]}, list("abcd"))
    before = X.copy()
    frame = fw.apply(X, "codes > impute(columns=x)", ["u", None, "v", "u"]).frame
    assert frame["town"].dropna().tolist() == ["Oslo"] * 3
    assert frame["n"].dtype == np.int64
    assert frame["x"].tolist() == [1, 2, 3, 2]
    assert frame["target"].isna().tolist() == [False, True, False, False]
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: fw.rank(X, None), "y is None"),
        (lambda X, y: fw.rank(X, y[:5]), "y has 5 values"),
        (lambda X, y: fw.rank(X, y, "knn"), "does not rank"),
        (lambda X, y: fw.rank(X, y, [3]), "recipe"),
        (lambda X, y: fw.rank(X, y, fw.ANOVA()), "recipe"),
        (lambda X, y: fw.rank(X, y, top=-1), "top must be"),
        (lambda X, y: fw.rank(X, y, resamples=1.5), "resamples must be"),
        (lambda X, y: fw.rank(X, y, detail="twon"), "Did you mean 'town'"),
        (lambda X, y: fw.rank(X, y, groups=X["site"]), "groups takes"),
        (lambda X, y: fw.rank(X, y, ignore=list(X)), "column"),
        (lambda X, y: fw.profile(X, y, groups="ward"), "Unknown column"),
        (lambda X, y: fw.apply(X, "anova"), "anova needs the rows' labels"),
        (lambda X, y: fw.apply(X, "knn", y), "no classifier"),
        (lambda X, y: fw.apply(X, y, "anova"), "recipe"),
        (lambda X, y: fw.apply(X, "impute", y[:5]), "y has 5 values"),
        (lambda X, y: fw.apply(X, "impute", carry=list(X)), "No column is left"),
        (lambda X, y: fw.apply(X, "impute", fill_class_means=True), "needs the step impute_class"),
        (lambda X, y: fw.apply([1, 2], "impute"), "rows and columns"),
    ],
)
def test_bad_input_is_refused(table, call, message):
    with pytest.raises(fw.InputError, match=message):
        call(*table)
