"""Features built from a few named columns: formulas, products, parts of dates, and fused ranks.

Fusion has three stages: ``rankings`` ranks the rows by each column, ``candidates`` finds the subsets whose mean rank
best finds the rare class, and ``acceptance`` tests them.
"""
