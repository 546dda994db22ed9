"""AutoGluon on a third of the small suite: 60 s, one thread, log loss as its metric, with its networks and XGBoost.

Its label is the class whose probability most exceeds its share, so that it is not beaten by a threshold alone. It pins
other versions of our dependencies, so run this in an environment of its own, with
`autogluon.tabular[lightgbm,catboost,xgboost]`, `torch` and `pyarrow`, and OMP_NUM_THREADS=1.
"""

import multiprocessing
import tempfile
import time
import warnings
from pathlib import Path

import corpus

RECORDS = Path(__file__).parent / "automl_peers.jsonl"
SECONDS = 60
GIVE_UP_SECONDS = 150


def autogluon(X, y, X_test):
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(
            "target",
            problem_type="binary" if y.nunique() == 2 else "multiclass",
            eval_metric="log_loss",
            learner_kwargs={"label_count_threshold": 1},
            path=folder,
            verbosity=0,
        )
        model.fit(X.assign(target=y), time_limit=SECONDS, num_cpus=1)
        return model.predict_proba(X_test), model.model_names()


def run(name):
    X, y, X_test, y_test = corpus.split(name)
    names = [f"x{j}" for j in range(X.shape[1])]  # LightGBM refuses some characters in names.
    X, X_test = (part.set_axis(names, axis=1).reset_index(drop=True) for part in (X, X_test))
    clock, cpu = time.perf_counter(), time.process_time()
    try:
        probabilities, models = autogluon(X, y.reset_index(drop=True), X_test)
        labels = (probabilities / y.value_counts(normalize=True)).idxmax(axis=1)
        scores = corpus.protocol().class_scores(y_test, labels, probabilities, probabilities.columns)
        result = {key: round(float(value), 4) for key, value in scores.items()} | {"models": len(models)}
    except Exception as error:
        result = {"error": f"{type(error).__name__}: {error}"[:100]}
    return {**result, "seconds": round(time.perf_counter() - clock, 1), "cpu": round(time.process_time() - cpu, 1)}


def run_or_give_up(name):
    """AutoGluon cannot stop in the middle of a fit, so one that overruns its limit this far is ended."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(run, (name,)).get(GIVE_UP_SECONDS)
        except multiprocessing.TimeoutError:
            return {"error": f"Not finished after {GIVE_UP_SECONDS} s"}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for module in ("autogluon.tabular", "catboost", "lightgbm", "torch", "xgboost"):
        __import__(module)  # Imports are not part of a peer's time.
    names = corpus.names()
    corpus.resumed(RECORDS, names[: len(names) // 3], run_or_give_up)
