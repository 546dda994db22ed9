"""Characteristics of a data set."""
