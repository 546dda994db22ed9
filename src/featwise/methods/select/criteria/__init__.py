"""Scores of subsets of the columns, for any search."""
