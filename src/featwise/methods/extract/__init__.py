"""New features from combinations of all columns."""
