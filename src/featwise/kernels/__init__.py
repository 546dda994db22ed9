"""All Numba code: plain arrays in, plain arrays out.

A kernel is a serial function that releases the GIL (``compile``), and ``threads`` runs it over fixed blocks, so no
result depends on the number of threads. Kernels check no bounds: their callers do. ``simd`` has explicit vectors.
"""
