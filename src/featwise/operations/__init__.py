"""What a fitted step does to a table.

An ``Operation`` is plain data. ``output`` gives the schema of its result and checks its parts, and ``compute`` gives
the values. Containers hold other operations, and ``walk`` visits them all. Kinds and field names are the saved format.

Loading a model imports all of these modules, so they import SciPy and kernels inside functions.
"""
