"""Features built from a few named columns."""
