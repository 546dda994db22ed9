"""All Numba code: plain arrays in, plain arrays out."""
