import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import featwise as fw
from featwise.knowledge.facts import OUTCOMES
from featwise.knowledge.store import Store
from featwise.lab.datasets import generated
from featwise.lab.run import Lab
from featwise.trials.workers import Workers, workers_for
from tests.support import mixed_frame

TEXTS = ["lda", "pca > knn", "anova(k=2) > bayes", "forest(trees=20)", "knn(k=0)"]
RECIPES = [fw.Recipe.parse(text) for text in TEXTS]
FLAGS = [part for text in TEXTS for part in ("--recipe", text)]


def results(path):
    """Return the stored facts without their times."""
    return {(f.fingerprint, f.recipe): (f.folds, f.error, {**f.outcomes, "seconds": 0}) for f in Store(path).facts()}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    path = tmp_path_factory.mktemp("lab") / "k"
    Lab(Store(path), RECIPES, Workers(1)).run(generated(6, 1))
    return results(path)


def test_every_outcome_and_each_failure_is_recorded(local):
    assert len(local) == 30
    for (_, recipe), (folds, error, outcomes) in local.items():
        assert (
            ("n_neighbors must be" in error)
            if recipe == "knn(k=0)"
            else (set(outcomes) == set(OUTCOMES) - {"blend_share"} and len(folds) == 3)
        )


def test_ten_recipes_get_shares_in_a_blend_that_average_one(tmp_path):
    recipes = [fw.Recipe.parse(f"knn(k={k})") for k in range(1, 11)]
    Lab(Store(tmp_path / "k"), recipes, Workers(1), max_rows=200).run(generated(1, 1))
    shares = [fact.outcomes["blend_share"] for fact in Store(tmp_path / "k").facts()]
    assert (sum(shares), min(shares) >= 0) == (pytest.approx(10), True)


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(local, command, tmp_path):
    arguments = ["lab", "run", "--generated", "6", "--first", "1", *FLAGS, "--knowledge", str(tmp_path / "k"), "--json"]
    with subprocess.Popen([sys.executable, "-m", "featwise", *arguments], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and len(Store(tmp_path / "k").facts()) < 7:
            time.sleep(0.01)
        run.kill()
    done = len(Store(tmp_path / "k").facts())
    tally = json.loads(command(*arguments)[1])
    assert 7 <= done < 30
    assert (tally["known"], tally["recorded"]) == (done, 30 - done)
    assert results(tmp_path / "k") == local


def test_the_whole_loop_runs_on_a_folder(command, tmp_path):
    assert (
        command("lab", "generate", tmp_path / "t", "--count", "2", "--set", "rows=90", "--set", "concept=parity")[0]
        == 0
    )
    X, y = mixed_frame()
    X.assign(y=y).to_csv(tmp_path / "t" / "mine.csv", index=False)
    (tmp_path / "t" / "notes.txt").write_text("")
    command("rules", "add", "mine", "--prefer", "lda", "--over", "anova(k=1) > knn(k=1)", "--knowledge", tmp_path / "k")
    recipes = ["--recipe", "lda", "--recipe", "anova(k=1) > knn(k=1)"]
    code, out, err = command("lab", "loop", tmp_path / "t", *recipes, "--knowledge", tmp_path / "k", "--json")
    rules = {rule["id"]: rule for rule in json.loads(out)}
    assert (code, "Recorded 6 results" in err, "Skipped notes.txt" in err) == (0, True, True)
    assert {table.name: table.synthetic for table in Store(tmp_path / "k").tables()} == {
        "generated-0": True,
        "generated-1": True,
        "mine": False,
    }
    assert rules["mine"]["won"] == ["mine"]
    assert {"synthetic experiment", "real experiment"} <= {rule["provenance"] for rule in rules.values()}
    assert any("mine" in rule.get("learned_from", ()) for rule in rules.values())


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes on the loopback address."""
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:

        def start(*arguments):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            flags = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                tmp_path / "s.json",
            ]
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *flags], **quiet))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(scheduler_file=str(tmp_path / "s.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, workers


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(local, cluster, tmp_path):
    address, processes = cluster
    X, y = mixed_frame()
    here, there = (fw.Advisor(classifier="lda", cv=3, scheduler=at).fit(X, y).advice_ for at in (None, address))
    assert here == there

    def kill_halfway(name, done, total):
        if (name, done) == ("generated-3", 1):
            processes[0].kill()

    with workers_for(None, address) as workers:
        Lab(Store(tmp_path / "k"), RECIPES, workers, progress=kill_halfway).run(generated(6, 1))
    assert processes[0].wait(10) != 0
    assert results(tmp_path / "k") == local


def test_a_removed_rule_stays_removed(command, tmp_path):
    file = ["--knowledge", tmp_path / "k"]
    name = json.loads(command("lab", "induce", "--json", *file)[1])[0]["id"]
    command("rules", "remove", name, *file)
    assert command("lab", "induce", *file)[0] == 0
    assert name not in command("rules", "list", *file)[1]


def test_a_rule_that_is_found_again_keeps_its_weight_and_its_record(command, tmp_path):
    file = ["--knowledge", tmp_path / "k"]
    before = json.loads(command("lab", "induce", "--real", "--json", *file)[1])[0]
    command("rules", "weight", before["id"], "3", *file)
    assert before["wins"] > 0
    assert json.loads(command("lab", "induce", "--real", "--json", *file)[1])[0] == before | {"weight": 3}


def test_an_unusable_table_is_skipped_and_too_few_results_are_named(command, tmp_path):
    (tmp_path / "t").mkdir()
    X, y = mixed_frame()
    X[[]].assign(flat=1, y=y).to_csv(tmp_path / "t" / "a.csv", index=False)
    X.assign(y=y).to_csv(tmp_path / "t" / "b.csv", index=False)
    code, out, err = command("lab", "run", tmp_path / "t", "--recipe", "lda", "--knowledge", tmp_path / "k")
    assert (code, "Recorded 1 results" in out, "Skipped a:" in err) == (0, True, True)
    code, _, err = command("lab", "export", tmp_path / "out", "--knowledge", tmp_path / "none")
    assert (code, "Rules need results" in err) == (2, True)
