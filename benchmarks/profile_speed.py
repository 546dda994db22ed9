"""The profile against pymfe on the measures that both have, and its time on large tables and on the corpus."""

import time
import warnings

import corpus
import numpy as np
import pandas as pd
from pymfe.mfe import MFE
from scipy import sparse
from timing import SHARED, compare, header, options

from featwise import profile
from featwise.lab.generate import Design, generate
from featwise.measures.profile import describe, measure
from featwise.measures.sample import bounded_sample
from featwise.table import as_table, labelled

SAME = {  # The peer's name of each measure that is defined alike. It cuts numbers differently for the others.
    "rows": "nr_inst",
    "features": "nr_attr",
    "classes": "nr_class",
    "features_per_row": "attr_to_inst",
    "class_entropy": "class_ent",
    "correlation": "cor.mean",
    "wilks_lambda": "w_lambda",
}
OTHERS = "nr_cat freq_class skewness kurtosis nr_norm can_cor sd_ratio attr_ent mut_inf eq_num_attr ns_ratio"
SHARED_MEASURES = [name.split(".")[0] for name in SAME.values()] + OTHERS.split()


def ours(X, y):
    data = labelled(as_table(X), y)
    found, shapes = describe(data, bounded_sample(data, 0)[0], 0)
    assert set(shapes.values()) == {X.shape}, "a sample would not be a fair comparison"
    return found


def peer(X, y):
    with warnings.catch_warnings(action="ignore"):
        extractor = MFE(groups=["general", "statistical", "info-theory"], features=SHARED_MEASURES, summary="mean")
        return dict(zip(*extractor.fit(X, y).extract(), strict=True))


def agree(mine, theirs):
    return all(np.isclose(mine[name], theirs[other], rtol=1e-3) for name, other in SAME.items())


def against_peer(args):
    header()
    for rows, features, classes in [(150, 4, 3), (600, 30, 2), (2000, 60, 5), (5000, 150, 3)]:
        table, _ = generate(Design(rows=rows, features=features, classes=classes, correlation=0.3, skew=0.3))
        X, y = table.drop(columns="target").to_numpy(), table["target"].to_numpy(str)
        name = f"Shared measures, {rows:,} × {features}"
        compare(name, lambda _, X=X, y=y: ours(X, y), "pymfe", lambda _, X=X, y=y: peer(X, y), args, agree)


def timed(work, *arguments, cpu):
    clock = time.process_time if cpu else time.perf_counter
    start = clock()
    work(*arguments)
    return clock() - start


def large_tables(args):
    rng = np.random.default_rng(0)
    makers = {
        "1,000,000 × 50": lambda: rng.random((1_000_000, 50), np.float32),
        "500 × 50,000": lambda: rng.random((500, 50_000), np.float32),
        "sparse 200,000 × 1,000,000": lambda: sparse.random_array((200_000, 10**6), density=2e-5, rng=rng).tocsr(),
    }
    print("\n| All measures | Time |\n|---|---|")
    for name, make in makers.items():
        if args.only in name:
            table = as_table(make())
            data = labelled(table, np.arange(len(table)) % 3)
            print(f"| {name} | {timed(measure, data, cpu=args.cpu):.2f} s |", flush=True)


def whole_corpus(args):
    times = {}
    for name in corpus.names():
        table = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
        times[name] = timed(profile, table.drop(columns="target"), table["target"].astype(str), cpu=args.cpu)
    slowest = ", ".join(f"{name} {took:.2f} s" for name, took in pd.Series(times).nlargest(5).items())
    print(f"\nprofile() on {len(times)} whole tables: mean {np.mean(list(times.values())):.2f} s; slowest {slowest}")


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--corpus", action="store_true", help="time every whole corpus table instead")
    args = parser.parse_args()
    warm = np.random.default_rng(0).integers(3, size=(100, 5))
    for X in (warm.astype("f4"), warm.astype("f8"), np.asfortranarray(warm, "f4"), pd.DataFrame(warm).astype({0: str})):
        profile(X, np.arange(100) % 2)  # Load the kernels.
    if args.corpus:
        whole_corpus(args)
    else:
        against_peer(args)
        large_tables(args)
