"""Time ReliefF, MultiSURF and TuRF beside their peers, or measure the memory that large tables take."""

import resource
import time
import warnings

import fast_select
import numpy as np
import pandas as pd
from timing import SHARED, compare, header, options, seconds
from weka import weka

import featwise as fw

CORPUS = ["leukemia", "orl-faces", "madelon", "magic-gamma", "churn", "splice", "plant-margin", "soybean", "hepatitis"]
WEKA = ["hepatitis", "sonar", "soybean", "leukemia", "plant-margin", "credit-scoring"]
SMALL = ["sonar", "heart-cleveland", "soybean"]


def generated(rows, width, levels=0):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(rows, width)) if levels else rng.normal(size=(rows, width))
    return X, ((X[:, 0] + X[:, 1]) % 2 if levels else X[:, 0] * X[:, 1] > 0).astype(int)


def corpus(name):
    """Return a table's columns with nominal ones as categories, the same as numbers, and its labels."""
    frame = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
    y = pd.factorize(frame.pop("target"))[0]
    nominal = frame.select_dtypes(exclude="number").columns
    frame = frame.astype(dict.fromkeys(nominal, "category"))
    codes = frame.assign(**{column: frame[column].cat.codes.replace(-1, np.nan) for column in nominal})
    return frame, codes.to_numpy(float), y


def close(ours, theirs):
    return np.allclose(ours, theirs, rtol=0, atol=1e-4)  # fast-select works in float32.


def beside_fast_select(label, X, y, args, *, peer_X=None, nominal="from_dtype", same=None):
    for method, parameters in (("ReliefF", {"n_neighbors": 10}), ("MultiSURF", {})):

        def ours(threads, method=method):
            return getattr(fw, method)(categorical_features=nominal, n_jobs=threads).fit(X, y).scores_

        def peer(threads, method=method, parameters=parameters):
            model = getattr(fast_select, method)(1, backend="cpu", n_jobs=threads, **parameters)
            return model.fit(X if peer_X is None else peer_X, y).feature_importances_

        compare(f"{method}, {label}", ours, "fast-select", peer, args, same)


def turf(args):
    X, y = generated(1000, 200)

    def peer(threads):
        scorer = fast_select.ReliefF(1, n_neighbors=10, backend="cpu", n_jobs=threads)
        return fast_select.TuRF(scorer, 10, pct_remove=0.25).fit(X, y)

    compare("TuRF, 1,000 × 200", lambda threads: fw.TuRF(10, n_jobs=threads).fit(X, y), "fast-select", peer, args)


def targets(args):
    X, y = generated(200, 20)
    beside_fast_select("200 × 20", X, y, args, same=close)
    beside_fast_select("200 × 20, DataFrame", pd.DataFrame(X), y, args, same=close)
    beside_fast_select("200 × 500", *generated(200, 500), args, same=close)
    X, y = generated(4000, 500)
    beside_fast_select("4,000 × 500", X, y, args, same=close)
    beside_fast_select("4,000 × 500, DataFrame", pd.DataFrame(X), y, args, same=close)
    # fast-select breaks ties by the order of the rows.
    beside_fast_select("1,000 × 2,000 three-level", *generated(1000, 2000, 3), args, nominal="all")
    turf(args)


def corpus_tables(args):
    for name in CORPUS:
        frame, codes, y = corpus(name)
        # fast-select refuses missing values, so it gets zeros in their place.
        beside_fast_select(name, frame, y, args, peer_X=pd.DataFrame(np.nan_to_num(codes), columns=frame.columns))


def beside_skrebate(args):
    import skrebate

    for name in SMALL:
        frame, codes, y = corpus(name)
        for method, parameters in (("ReliefF", {"n_neighbors": 10}), ("MultiSURF", {})):
            ours, peer = getattr(fw, method)(), getattr(skrebate, method)(**parameters)
            compare(
                f"{method}, {name}",
                lambda threads, model=ours, X=frame, y=y: model.set_params(n_jobs=threads).fit(X, y),
                "skrebate",
                lambda threads, model=peer, X=codes, y=y: model.set_params(n_jobs=threads).fit(X, y),
                args,
            )


def beside_weka(args):
    """Weka's ReliefF has one thread. It breaks ties by the order of the rows, so scores agree only without them."""
    with weka(args.cpu) as time_weka:
        for name in (name for name in WEKA if args.only in name):
            frame, _, y = corpus(name)
            mine, scores = seconds(lambda X=frame, y=y: fw.ReliefF(n_jobs=1).fit(X, y).scores_, 1, args.cpu)
            theirs, expected = time_weka(frame, y, "ReliefFAttributeEval", "-K", "10")
            times = f"{mine:.3g} s | Weka | {theirs:.3g} s | {theirs / mine:.1f}x"
            print(f"| ReliefF, {name} | 1 | {times} | within {abs(scores - expected).max():.0e} |", flush=True)


def large_tables(args):
    print("| Table | Rows scored | Time | Peak memory of the process |\n|---|---|---|---|")
    fw.ReliefF().fit(*generated(500, 50))
    for rows, width in ((50_000, 100), (1_000_000, 50)):
        X, y = generated(rows, width)
        clock = time.process_time if args.cpu else time.perf_counter
        start = clock()
        scored = fw.ReliefF(n_jobs=args.threads[-1]).fit(X, y).n_samples_
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {rows:,} × {width} | {scored:,} | {clock() - start:.3g} s | {peak:,.0f} MB |", flush=True)


def main():
    sets = {"targets": targets, "corpus": corpus_tables, "skrebate": beside_skrebate, "weka": beside_weka}
    parser = options(__doc__)
    parser.add_argument("--set", choices=[*sets, "large"], default="targets")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.set == "large":
        large_tables(args)
        return
    for method in (fast_select.ReliefF, fast_select.MultiSURF):  # They compile in every process.
        method(1, backend="cpu").fit(*generated(50, 5))
    header()
    sets[args.set](args)


if __name__ == "__main__":
    main()
