"""Trials of recipes on folds, and the race between them."""
