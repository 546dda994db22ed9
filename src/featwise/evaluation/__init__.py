"""Splits, metrics and honest estimates."""
