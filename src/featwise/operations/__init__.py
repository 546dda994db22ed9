"""What a fitted step does to a table.

Loading a model imports all of these modules, so they import SciPy and kernels inside functions.
"""
