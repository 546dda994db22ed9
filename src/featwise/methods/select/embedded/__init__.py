"""Selectors that read what a fitted model relies on: a tree's splits, or a linear model's weights.

``design`` prepares the columns for them, and ``importance`` gets the importances of any classifier.
"""
