"""Gradient-boosted trees."""

from dataclasses import KW_ONLY, replace
from math import pow, sqrt
from typing import Any

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.kernels.threads import thread_count
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.splitting import SplittingClassifier
from featwise.operations.base import Operation
from featwise.operations.encode import NUMBER, Encode
from featwise.operations.scores import Softmax
from featwise.operations.structure import Chain
from featwise.operations.trees import Trees
from featwise.table import Schema, Table

_MEDIAN_ROWS = 255


@estimator
class Boosting(SplittingClassifier):
    """LightGBM: ``n_rounds`` of trees with at most ``n_leaves`` leaves, each added at the ``rate``.

    The least size of a leaf follows the size of the table, and the share of the columns that a tree sees its width.

    >>> from featwise import Boosting
    >>> Boosting().fit([[0], [1], [5], [6]] * 5, list("aabb") * 5).predict([[7]]).tolist()
    ['b']
    """

    n_rounds: int = 100
    n_leaves: int = 16
    rate: float = 0.1
    _: KW_ONLY
    random_state: Seed = 0
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        seen = min(size.width, 6 * sqrt(size.width) + size.width / 10)
        usual = 5e-3 + (1 if size.classes == 2 else size.classes) * (0.01 + 1e-7 * (size.rows + 2000) * (10 + seen))
        # Before its first round, LightGBM visits every cell of the sparse columns that have enough to split on.
        binning = 0 if size.filled is None else 8e-9 * size.rows * min(size.columns, size.rows * size.filled / 20)
        return binning + usual * self.n_rounds / 100 * pow(self.n_leaves / 16, 0.6)

    def may_hang(self, size: Size) -> bool:
        return size.filled is not None

    def encoding(self, table: Table) -> Encode:
        """Give a typical value to the gaps of a column that had none in training, which LightGBM would read as 0."""
        encoding = super().encoding(table)
        if encoding.sparse:
            return encoding
        values = table.dense()
        sample = np.sort(values[:: 1 + len(values) // _MEDIAN_ROWS], axis=0)
        medians = sample[len(sample) // 2].astype(np.float64)
        if table.has_missing:
            medians[np.isnan(values).any(axis=0)] = np.nan
        return replace(encoding, fill=np.where(encoding.levels == NUMBER, medians[encoding.origins], 0))

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        from featwise.methods.learn.openmp import lightgbm

        check_number("n_rounds", self.n_rounds, 1, whole=True)
        check_number("n_leaves", self.n_leaves, 2, 4096, whole=True)
        check_number("rate", self.rate, 1e-6, 1)
        n_classes = int(y.max()) + 1
        settings = {
            "objective": "binary" if n_classes == 2 else "multiclass",
            "num_class": 1 if n_classes == 2 else n_classes,
            "num_leaves": self.n_leaves,
            "learning_rate": self.rate,
            "min_data_in_leaf": int(np.clip(len(y) // 20, 2, 20)),
            "min_data_in_bin": 1,
            "feature_fraction": float(np.clip(6 / np.sqrt(matrix.shape[1]), 0.1, 1)),
            "lambda_l2": 1.0,
            "max_bin": 63 if len(y) < 10_000 else 255,
            "seed": 0 if self.random_state is None else self._seed,
            "num_threads": thread_count(self.n_jobs) if len(y) > 10_000 else 1,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        rows = lightgbm.Dataset(_for_lightgbm(matrix), y, weight=weights, params=settings)
        self.booster_ = lightgbm.train(settings, rows, self.n_rounds)

    def _score_numbers(self, table: Table) -> Table:
        threads = thread_count(self.n_jobs)
        margins = np.asarray(self.booster_.predict(_for_lightgbm(table.values), raw_score=True, num_threads=threads))
        margins = margins.reshape(len(table), -1)
        return Softmax().apply(Table(margins, Schema(margins.shape[1])))

    def _encoded_importances(self) -> Array:
        return np.asarray(self.booster_.feature_importance("gain"))

    def _learned(self) -> Operation:
        return Chain((_exported(self.booster_.dump_model()), Softmax()))


def _for_lightgbm(matrix: Matrix) -> Matrix:
    from scipy import sparse

    return matrix if isinstance(matrix, np.ndarray) else sparse.csr_matrix(matrix)


def _exported(dump: dict[str, Any]) -> Trees:
    nodes: list[list[int]] = []
    thresholds: list[float] = []
    leaves: list[float] = []

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            leaves.append(node["leaf_value"])
            return ~(len(leaves) - 1)
        # In a column that had no gaps in training, LightGBM reads a missing value as 0.
        missing_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
        index = len(nodes)
        nodes.append([node["split_feature"], 0, 0, missing_left])
        thresholds.append(node["threshold"])
        nodes[index][1:3] = add(node["left_child"]), add(node["right_child"])
        return index

    outputs = dump["num_tree_per_iteration"]
    tops = [(add(tree["tree_structure"]), i % outputs) for i, tree in enumerate(dump["tree_info"])]
    table = np.array(nodes, np.int32).reshape(-1, 4)
    return Trees(table, np.array(thresholds), np.array(leaves)[:, None], np.array(tops, np.int32), outputs, False)
