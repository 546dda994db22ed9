"""Naive Bayes."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.table import Schema, Table


class Gaussians(Operation, kind="gaussians"):
    """Each class's log prior plus the row's log density under independent Gaussians."""

    means: Array
    variances: Array
    log_priors: Array

    def output(self, schema: Schema) -> Schema:
        require(self.log_priors.ndim == 1, "class priors are not a vector")
        shape = (len(self.log_priors), schema.width)
        require(self.means.shape == self.variances.shape == shape, "class means have the wrong size")
        require((self.variances > 0).all(), "a variance is not positive")
        return Schema(len(self.log_priors))

    def compute(self, table: Table) -> Matrix:
        values = table.dense()
        pairs = zip(self.means, self.variances, strict=True)
        distances = np.column_stack([np.square(values - mean) @ (1 / variance) for mean, variance in pairs])
        return self.log_priors - (distances + np.log(self.variances).sum(axis=1)) / 2
