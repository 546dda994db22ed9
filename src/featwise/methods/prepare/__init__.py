"""Cleaning, scaling and discretising.

Most steps are a ``ColumnStep``: they work on chosen columns and hand the others on. A ``RowFilter`` drops training rows
and a ``RowMerger`` merges them. Both do so in ``training_rows`` alone, so every new row still gets a prediction.
"""
