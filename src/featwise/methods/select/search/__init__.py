"""Ways of moving through the subsets of the columns, for any criterion.

A search is a function that asks a ``SearchState`` for scores. The state remembers them, and holds the answer.
"""
