"""Scores of subsets of the columns, for any search.

``Validated`` refits a classifier for each subset. ``Incremental`` gets the same scores from a ``Shortcut``, which
works from statistics that are computed once per fold. ``Scatter`` needs no classifier.
"""
