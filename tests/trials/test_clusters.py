"""A run ends promptly when its Dask cluster fails, and keeps what it has."""

import json
import time

import pandas as pd
import pytest

import featwise as fw
from featwise.errors import FeatwiseWarning
from featwise.knowledge.store import Store
from featwise.trials import workers
from tests.support import base_table

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
RECIPES = [f"pca(k={k}) > lda" for k in range(1, 7)]


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr("featwise.trials.cluster._RESTART_SECONDS", 0.5)
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})  # For closing without a scheduler.
    with (
        impatient,
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
        ) as started,
    ):
        yield started


@pytest.fixture
def lose(cluster, monkeypatch):
    """Arrange that the worker or the scheduler goes after some trials have come back."""

    def arrange(part, after):
        outcome, seen = workers._outcome, []

        def counted(future):
            if len(seen) == after:
                cluster.sync((cluster.scheduler if part == "scheduler" else cluster.workers[0]).close)
            seen.append(future)
            return outcome(future)

        monkeypatch.setattr(workers, "_outcome", counted)
        return cluster.scheduler_address

    return arrange


@pytest.mark.parametrize(("part", "cause"), [("worker", "lost its last worker"), ("scheduler", "was lost")])
def test_advice_is_the_best_so_far(lose, part, cause):
    with pytest.warns(FeatwiseWarning, match=cause):
        advice = fw.Advisor(classifier="lda", scheduler=lose(part, 4)).fit(*base_table()).advice_
    assert advice.stopped == "cluster"
    assert sum(candidate.folds or 0 for candidate in advice.candidates) == 4


def test_the_budget_is_kept_while_there_is_no_worker(lose, monkeypatch):
    monkeypatch.setattr("featwise.trials.cluster._RESTART_SECONDS", 100)
    fw.Advisor(classifier="lda", budget=0.1).fit(*base_table())  # Compiling is not what is timed.
    start = time.monotonic()
    advice = fw.Advisor(classifier="lda", budget=3, scheduler=lose("worker", 2)).fit(*base_table()).advice_
    assert advice.stopped == "budget"
    assert time.monotonic() - start < 15


def test_with_no_result_the_loss_is_an_error(command, table, lose):
    code, _, errors = command("advise", table, "--classifier", "lda", "--scheduler", lose("worker", 0))
    assert code == 2
    assert errors.endswith("lost its last worker, whose log may say why.\n")


def test_compare_scores_the_finished_trials_and_names_the_rest(command, table, lose):
    code, output, _ = command("compare", table, *RECIPES, "--json", "--scheduler", lose("scheduler", 4))
    found = json.loads(output)
    assert (code, {row["recipe"]: row["folds"] for row in found["candidates"]}) == (0, dict.fromkeys(RECIPES[:2], 2))
    assert found["warnings"][-1].endswith(f"{', '.join(RECIPES[2:])}.")


def test_the_lab_keeps_its_facts(command, table, lose):
    file, recipes = table.with_name("k"), [f"--recipe={recipe}" for recipe in RECIPES]
    code, _, errors = command("lab", "run", table, *recipes, "--knowledge", file, "--scheduler", lose("scheduler", 7))
    assert (code, [fact.error for fact in Store(file).facts()]) == (2, [None, None])
    assert "was lost. The 2 results so far are recorded" in errors


@pytest.fixture
def folder(table):
    pd.read_csv(table).to_parquet(table.with_suffix(".parquet"))
    return table.parent


def test_rank_ends_when_no_worker_comes(command, folder, cluster, monkeypatch):
    monkeypatch.setattr("featwise.trials.cluster._START_SECONDS", 1)
    cluster.sync(cluster.workers[0].close)
    code, _, errors = command("rank", folder, "--scheduler", cluster.scheduler_address)
    assert code == 2
    assert "has no workers" in errors


def test_a_worker_without_featwise_is_named(command, folder, table, cluster, monkeypatch):
    monkeypatch.setattr("featwise.trials.cluster.Cluster._check_scheduler", lambda _: None)
    monkeypatch.setattr("featwise.trials.cluster._PROOF", "not_installed:__name__")
    for words in (("rank", folder), ("compare", table, "lda")):
        code, _, errors = command(*words, "--scheduler", cluster.scheduler_address)
        assert code == 2
        assert f"worker at {cluster.workers[0].address} cannot import featwise" in errors
