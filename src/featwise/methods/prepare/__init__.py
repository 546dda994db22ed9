"""Cleaning, scaling and discretising."""
