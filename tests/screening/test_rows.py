"""Which rows belong together, which are left out, and when folds go forwards."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import featwise as fw
from featwise.screening import geometry, related, screen
from featwise.screening.pair_leaks import _best_cuts
from featwise.table import as_table, labelled
from tests.screening.tables import by_age, cities, classes, dated, noise, oversampled, smote, survey, twice, visits


def screened(X, y, **options):
    return screen(labelled(as_table(X), y), **options)


def kinds(found):
    return [decision.kind for decision in found.decisions]


def same_partition(one, other):
    return pd.factorize(np.asarray(one))[0].tolist() == pd.factorize(np.asarray(other))[0].tolist()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("design", "sure"),
    [
        ({}, True),
        ({"count": 200, "each": 2, "shuffle": False}, True),
        ({"kind": lambda who: 3 * who + 100}, True),
        ({"n_classes": 3}, True),
        ({"count": 8000, "each": 2, "shuffle": False}, True),
        ({"count": 8, "each": 30, "name": "mouse"}, True),
        ({"count": 8, "each": 30, "spread": 0.7}, False),
        ({"spread": 30}, False),
        ({"flips": 0.4}, False),
    ],
)
def test_the_column_that_names_an_entity_gives_the_groups(rng, design, sure):
    X, y = visits(rng, **design)
    found, name = screened(X, y), X.columns[3]
    assert found.left_out == {name: "gives the groups"}
    assert same_partition(found.data.groups, X[name])
    assert (found.if_independent is None) == sure


def test_an_entity_is_preferred_to_its_own_attributes_and_a_family_to_its_members(rng):
    X, _ = visits(rng, 240, 3, shuffle=False)
    who = np.arange(720) // 3
    X = X.assign(age=rng.integers(18, 90, 240)[who], height=rng.normal(size=240)[who], family_id=who // 4)
    found = screened(X, classes(rng, 60)[who // 4])
    assert set(found.left_out) <= {"pacjent_kod", "family_id"}
    assert same_partition(found.data.groups, who // 4)


def test_an_ignored_column_may_give_the_groups(rng):
    X, y = visits(rng)
    found = screened(X, y, aside={3: "ignored"})
    assert found.left_out == {"pacjent_kod": "ignored"}
    assert same_partition(found.data.groups, X["pacjent_kod"])


def correlated_answers(rng, width):
    trait = rng.normal(size=(500, 1))
    return pd.DataFrame(1 * (2 * trait + rng.normal(size=(500, width)) > 0)), trait[:, 0] + rng.normal(size=500) > 0


def with_a_signal(rng, X):
    return X, X.iloc[:, 0] + X.iloc[:, 0].std() * rng.normal(size=len(X)) > X.iloc[:, 0].mean()


INNOCENT = {
    "cities": cities,
    "cities with their own columns": lambda rng: cities(rng, attributes=True),
    "many cities": lambda rng: cities(rng, 3000, 300, 2, True),
    "cities that nearly decide": lambda rng: cities(rng, effect=4),
    "an age that nearly decides": by_age,
    "a short survey": lambda rng: with_a_signal(rng, survey(rng, 1000, 4)),
    "a long survey": lambda rng: with_a_signal(rng, survey(rng, 3000)),
    "indicators": lambda rng: with_a_signal(rng, pd.get_dummies(survey(rng, 800, 4, 4).astype(str)).astype(int)),
    "correlated answers": lambda rng: correlated_answers(rng, 25),
    "a class of mostly one answer": lambda rng: (
        pd.DataFrame(1 * (rng.random((1500, 12)) < np.repeat([0.02, 0.35], [450, 1050])[:, None])),
        np.arange(1500) < 450,
    ),
    "coarse numbers": lambda rng: with_a_signal(rng, noise(rng, 1000, 3, 1)),
    "wide counts": lambda rng: (pd.DataFrame(rng.poisson(rng.lognormal(4, 1, 3000), (80, 3000))), classes(rng, 80)),
    "a harmless date": lambda rng: dated(rng, drift="none"),
    "a weekly pattern": lambda rng: dated(rng, 3000, drift="season"),
    "a date of birth": lambda rng: dated(rng, drift="trend", name="date_of_birth"),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("table", INNOCENT)
def test_an_innocent_table_keeps_its_rows_columns_and_folds(table, seed):
    X, y = INNOCENT[table](np.random.default_rng(seed))
    found = screened(X, y)
    assert (found.data.table.shape, found.data.groups, found.times) == (X.shape, None, None)


@pytest.mark.parametrize(
    ("make", "n_classes", "noisy"),
    [
        (lambda rng: survey(rng, 500), 2, 0),
        (lambda rng: survey(rng, 500, 5), 2, 0),
        (lambda rng: survey(rng, 1500, 7).map("v{}".format), 3, 0),
        (lambda rng: noise(rng, 300).assign(code=[f"c{i}" for i in range(300)]), 2, 0),
        (lambda rng: noise(rng, 400), 2, 0.05),
    ],
)
def test_copies_that_pad_a_class_are_left_out(rng, make, n_classes, noisy):
    real = make(rng)
    X, y = oversampled(rng, real, n_classes, lambda rows: rows + noisy * rng.normal(size=rows.shape) if noisy else rows)
    found = screened(X, y)
    assert found.rows.max() < len(real)
    assert len(found.rows) > 0.98 * len(real)
    assert ("code" in found.left_out) == ("code" in X)


@pytest.mark.parametrize(
    ("make", "design"),
    [
        (lambda rng: noise(rng, 300, 10), {"decimals": 3}),
        (lambda rng: noise(rng, 500, 3, 6), {}),
        (lambda rng: noise(rng, 600, 12), {"n_classes": 3}),
        (lambda rng: noise(rng, 2000, 10), {"rare": 0.03}),
        (lambda rng: noise(rng, 1500) * 10.0 ** np.arange(8), {}),
        (lambda rng: survey(rng, 500), {}),
        (lambda rng: noise(rng, 120, 2000), {}),
    ],
)
@pytest.mark.parametrize("block", [4096, 300])
def test_interpolated_rows_are_left_out(rng, make, design, block, monkeypatch):
    monkeypatch.setattr(geometry, "_BLOCK_ROWS", block)
    real = make(rng)
    X, y = smote(rng, real, **design)
    found = screened(X, y)
    assert np.sum(found.rows < len(real)) >= 0.99 * len(real)
    assert np.sum(found.rows >= len(real)) <= 0.03 * (len(X) - len(real))


@pytest.mark.parametrize("differing", [["load"], ["z"], ["load", "z"]])
def test_two_versions_of_a_row_share_a_fold(rng, differing):
    changes = {"load": lambda k: k, "z": lambda k: rng.normal(size=200)}
    found = screened(*twice(rng, noise(rng, 200), **{name: changes[name] for name in differing}))
    assert same_partition(found.data.groups, np.arange(400) % 200)


def test_two_loads_of_a_survey_share_a_fold(rng):
    groups = screened(*twice(rng, survey(rng, 500, 7), load=lambda k: k)).data.groups
    assert groups[:500].tolist() == groups[500:].tolist()
    assert len(set(groups)) > 490


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_rows_that_are_all_copied_stay_and_share_a_fold(rng, wrap):
    X = rng.normal(size=(40, 30)) * (rng.random((40, 30)) < 0.5)
    found = screened(wrap(np.repeat(X, 5, 0)), np.arange(200) // 5 % 2)
    assert found.data.groups.tolist() == (np.arange(200) // 5).tolist()
    assert "160 rows are duplicates" in found.warnings[0]


@pytest.mark.parametrize("design", [{}, {"n_classes": 3}, {"width": 60}, {"drift": "turning"}])
@pytest.mark.parametrize("spell", [lambda days: days, lambda days: days.dt.strftime("%Y%m%d").astype(int)])
def test_drift_turns_the_folds_forwards(rng, design, spell):
    X, y = dated(rng, **design)
    found = screened(X.assign(when=spell(X["when"])), y)
    assert kinds(found) == ["time"]
    assert np.corrcoef(found.times, X["when"].astype("int64"))[0, 1] == pytest.approx(1)


def test_what_the_user_says_wins(rng):
    X, y = visits(rng)
    assert not screened(X, y, folds_given=True).decisions
    assert not screened(*smote(rng, noise(rng, 300)), independent=True).decisions
    X, y = dated(rng)
    found = screen(labelled(as_table(X), y, groups=np.arange(800) // 2))
    assert (found.times, found.left_out, found.decisions[0].flag) == (None, {}, "--time")


@given(st.integers(0, 10**6), st.integers(6, 120), st.integers(1, 7), st.integers(2, 4), st.floats(0, 0.9))
@settings(max_examples=150)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_table_is_screened_or_refused(seed, rows, width, n_classes, gaps):
    rng = np.random.default_rng(seed)
    y, who = np.arange(rows) % n_classes, np.arange(rows) // rng.integers(1, 5)
    makers = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-8, 12),
        lambda: rng.normal(size=rows)[who],
        lambda: rng.integers(3, size=rows),
        lambda: who + 20_200_101,
        lambda: [f"k{k}" for k in who],
        lambda: pd.to_datetime(who * rng.integers(2), unit="D"),
        lambda: np.sort(y),
    ]
    X = pd.DataFrame({f"c{j}": makers[rng.integers(len(makers))]() for j in range(width)})
    X = X.mask(rng.random(X.shape) < gaps * rng.integers(2, size=width))
    try:
        found = screened(X, y[who] if seed % 2 and len(set(y[who])) > 1 else np.sort(y))
    except fw.InputError as error:
        assert "No column is left" in str(error)
        return
    assert found.data.table.shape == (len(found.rows), width - len(found.left_out))
    assert found.data.class_counts.min() > 0


@given(st.integers(0, 1000))
def test_the_best_cut_is_the_best_of_all_cuts(seed):
    rng = np.random.default_rng(seed)
    values, members = rng.integers(6, size=(20, 3)).astype(float), rng.permutation(20) < 7
    slow = [
        max(0.5 + abs((column[members] > cut).mean() - (column[~members] > cut).mean()) / 2 for cut in range(6))
        for column in values.T
    ]
    np.testing.assert_allclose(_best_cuts(values, members), slow)


def test_a_slab_of_a_tall_table_shows_its_made_and_close_rows(rng, monkeypatch):
    for module in (geometry, related):
        monkeypatch.setattr(module, "SLAB_ROWS", 800)
    assert kinds(screened(*smote(rng, noise(rng, 3000, 10))))[0] == "made rows"
    padded = oversampled(rng, noise(rng, 3000), change=lambda rows: rows + 0.02 * rng.normal(size=rows.shape))
    assert kinds(screened(*padded)) == ["copies"]
    assert not kinds(screened(noise(rng, 5000), classes(rng, 5000)))


@pytest.mark.parametrize(("scale", "decimals"), [(1, 1), (10, 0)])
def test_interpolated_rows_are_found_though_coarsely_rounded(rng, scale, decimals):
    X, y = smote(rng, (scale * noise(rng, 400, 6)).round(decimals), decimals=decimals)
    assert np.sum(screened(X, y).rows >= 400) < 0.15 * (len(X) - 400)


@pytest.mark.parametrize(
    "design",
    [
        {"count": 15, "each": 30, "flips": 0.2, "name": "patient_id"},
        {"count": 30, "each": 100, "flips": 0.2},
        {"count": 200, "each": 8, "flips": 0.6},
        {"flips": 0.2, "kind": lambda who: np.where(who < 100, 1000, 90_000) + who},
    ],
)
def test_an_entity_whose_label_varies_is_found(rng, design):
    X, y = visits(rng, **design)
    assert same_partition(screened(X, y).data.groups, X.iloc[:, 3])


def test_a_value_that_many_rows_have_names_nobody(rng):
    idle = rng.random(1000) < 0.25
    X = pd.DataFrame(rng.gamma(2, 30, (1000, 6)).round(2) * ~idle[:, None])
    assert screened(X, idle | (rng.random(1000) < 0.05)).data.groups is None


@pytest.mark.parametrize(
    "spell",
    [
        lambda days: days.dt.strftime("%Y-%m"),
        lambda days: days.dt.strftime("%Y%m").astype(int),
        lambda days: (days - pd.Timestamp(0)).dt.total_seconds(),
        lambda days: days.where(np.arange(len(days)) % 4 > 0),
    ],
)
def test_drift_is_found_in_other_forms_of_time_and_behind_a_leak(rng, spell):
    X, y = dated(rng)
    others = {f"other{k}": X["when"].sample(frac=1, random_state=k).to_numpy() for k in range(3)}
    X = X.drop(columns="when").assign(**others, timestamp=spell(X["when"]), refund=np.where(y == "a", X["x1"], np.nan))
    found = screened(X, y)
    assert [(one.kind, one.columns) for one in found.decisions] == [("leak", ["refund"]), ("time", ["timestamp"])]


@pytest.mark.parametrize("seed", range(5))
def test_even_repeats_of_the_largest_class_are_natural(seed):
    rng = np.random.default_rng(seed)
    cells = np.array(list(np.ndindex(2, 2, 4, 2, 3)))
    cells = cells[np.argsort(cells.sum(axis=1) + rng.normal(size=96))]
    X = pd.DataFrame(np.vstack([cells[rng.integers(45, size=420)], cells[rng.integers(45, 96, size=40)]]))
    assert screened(X, np.repeat(["a", "b"], [420, 40])).data.groups is None


@pytest.mark.parametrize("seed", range(5))
def test_rows_of_zeros_and_gaps_are_no_near_copies(seed):
    rng = np.random.default_rng(seed)
    X = noise(rng, 130, 5).abs() * (rng.random((130, 5)) < 0.3)
    X = X.mask(rng.random(X.shape) < 0.25).assign(kind=rng.integers(4, size=130))
    assert not any("near" in decision.text for decision in screened(X, rng.random(130) < 0.2).decisions)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n", "turn", "wrong"), [(200, 700, 0.1), (1000, 1100, 0.1), (500, 700, 0)])
def test_a_date_that_parts_two_cohorts_stays_a_feature(n, turn, wrong, seed):
    rng = np.random.default_rng(seed)
    day = rng.integers(1400, size=n)
    X = noise(rng, n, 3).assign(joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"))
    assert not screened(X, (day > turn) ^ (rng.random(n) < wrong)).left_out


@pytest.mark.parametrize("spells", ["+---++", "++---+", "--+++-----", "++-+++-+--"])
def test_a_date_is_left_out_where_spells_only_happen_to_last(rng, spells):
    day = rng.integers(900, size=1000)
    X = noise(rng, 1000, 4).assign(when=pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"))
    y = np.array([sign == "+" for sign in spells])[day * len(spells) // 900] ^ (rng.random(1000) < 0.07)
    assert screened(X, y).left_out == {"when": "gives the time"}
