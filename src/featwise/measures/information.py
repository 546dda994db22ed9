"""What single features tell about the class, once numbers are cut by Fayyad and Irani's rule."""

import numpy as np
from scipy.special import chdtrc, entr

from featwise.arrays import Array, Matrix
from featwise.methods.score.blocks import assemble, map_columns
from featwise.methods.score.cells import Cells
from featwise.methods.score.counts import Association, Counts
from featwise.methods.score.target import table_and_target
from featwise.table import Labelled

SIGNIFICANCE = 0.05


def entropy(counts: Array) -> float:
    """Return the entropy, in bits, of a variable whose values have these counts."""
    return float(entr(counts / counts.sum()).sum() / np.log(2))


def information_measures(data: Labelled) -> dict[str, float]:
    table, target = table_and_target(data)

    def numeric(block: Matrix) -> Association:
        cells = Cells.of(block, target)
        return cells.counts(cells.mdl_marks(target)).association("spread")

    def nominal(codes: Array, levels: Array) -> Association:
        return Counts.of(codes, levels, target).association("spread")

    parts = map_columns(table, target.n_classes, numeric, nominal, n_jobs=1)
    found = Association(*assemble(list(parts), len(Association._fields), table.schema.width))
    linked = (found.df > 0) & (chdtrc(np.maximum(found.df, 1), found.chi_squared) <= SIGNIFICANCE)
    feature_bits, shared_bits = found.x_entropy.mean(), found.information.mean()
    return {
        "feature_entropy": feature_bits,
        "mutual_information": shared_bits,
        "equivalent_features": entropy(np.bincount(target.y, target.weights)) / shared_bits if shared_bits else np.nan,
        "noise_to_signal": max(feature_bits - shared_bits, 0) / shared_bits if shared_bits else np.nan,
        "irrelevant_share": 1 - linked.mean(),
    }
