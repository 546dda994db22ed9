"""Cross-validating many recipes on the same folds.

A ``CrossValidator`` runs one recipe on one fold, and fits the steps that recipes share only once. A ``Race`` hands such
trials to ``Workers`` (threads, or a Dask cluster), keeps the out-of-fold predictions, and drops clear losers early.
"""
