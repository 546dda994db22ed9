"""Rankers: one score per column."""
