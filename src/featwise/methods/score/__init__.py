"""Rankers: methods that give each column a score and keep the best. A ``Ranker`` supplies only ``_score``.

The univariate ones go through the table in blocks of columns, and reduce each block to ``Counts`` or ``Moments``,
from which scores and tests follow. The Relief family compares each row with its neighbours in a ``PackedTable``.
"""
