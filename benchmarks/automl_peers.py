"""FLAML (20 s) and AutoGluon (30 s) on the corpus: one thread, balanced accuracy, balanced weights.

They pin other versions of our dependencies, so run this in an environment of its own, with
`flaml[automl]`, `autogluon.tabular[lightgbm,catboost,xgboost]`, `torch` and `pyarrow`, and OMP_NUM_THREADS=1.
"""

import multiprocessing
import tempfile
import time
import warnings
from pathlib import Path

import corpus
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.class_weight import compute_sample_weight

RECORDS = Path(__file__).parent / "automl_peers.jsonl"
PATIENCE = 90


def flaml(X, y, X_test):
    from flaml import AutoML

    def loss(X_val, y_val, estimator, *_, **__):
        return 1 - balanced_accuracy_score(y_val, estimator.predict(X_val)), {}

    model = AutoML()
    weights = compute_sample_weight("balanced", y)
    # FLAML's copying of rare classes' rows fails together with weights.
    settings = {"time_budget": 20, "n_jobs": 1, "seed": 0, "verbose": 0, "auto_augment": False}
    # These are its defaults when installed alone. It would add AutoGluon's CatBoost, which overruns the limit.
    settings["estimator_list"] = ["lgbm", "rf", "xgboost", "extra_tree", "xgb_limitdepth", "sgd", "lrl1"]
    model.fit(X, y, task="classification", metric=loss, sample_weight=weights, **settings)
    return model.predict(X_test)


def autogluon(X, y, X_test):
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(
            "target",
            problem_type="binary" if y.nunique() == 2 else "multiclass",
            eval_metric="balanced_accuracy",
            sample_weight="balance_weight",
            learner_kwargs={"label_count_threshold": 1},
            path=folder,
            verbosity=0,
        )
        return model.fit(X.assign(target=y), time_limit=30, num_cpus=1).predict(X_test)


def run(case):
    name, peer = case.split()
    X, y, X_test, y_test = corpus.split(name)
    names = [f"x{j}" for j in range(X.shape[1])]  # LightGBM refuses some characters in names.
    X, X_test = (part.set_axis(names, axis=1).reset_index(drop=True) for part in (X, X_test))
    clock, cpu = time.perf_counter(), time.process_time()
    try:
        predicted = {"flaml": flaml, "autogluon": autogluon}[peer](X, y.reset_index(drop=True), X_test)
        result = {"test": round(balanced_accuracy_score(y_test, predicted), 4)}
    except Exception as error:
        result = {"test": None, "error": f"{type(error).__name__}: {error}"[:100]}
    return {**result, "seconds": round(time.perf_counter() - clock, 1), "cpu": round(time.process_time() - cpu, 1)}


def run_or_give_up(case):
    """Neither peer can stop in the middle of a fit, so one that overruns its limit this far is ended."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(run, (case,)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return {"test": None, "error": f"Not finished after {PATIENCE} s"}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for module in ("flaml", "autogluon.tabular", "catboost", "lightgbm", "torch", "xgboost"):
        __import__(module)  # Imports are not part of a peer's time.
    cases = [f"{name} {peer}" for name in corpus.names() for peer in ("autogluon", "flaml")]
    corpus.resumed(RECORDS, cases, run_or_give_up)
