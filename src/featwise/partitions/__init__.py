"""Tables that come in parts and may be larger than memory: a folder of Parquet files, or a Dask DataFrame.

A ``PartitionedTable`` holds a sample of the rows, from which any method can learn. A method whose statistics add up
can instead give it a function, which it runs on every part and sums. A ``Reader`` says how a part is read, and a
``Runner`` where: in threads, or on Dask.
"""
