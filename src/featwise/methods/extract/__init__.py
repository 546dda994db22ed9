"""New features from combinations of all columns.

An ``Extractor`` orders its features by strength and keeps the leading ones. PCA, the discriminants and projection
pursuit all start from a table's ``PrincipalAxes``, for which ``eigen`` picks the cheapest decomposition.
"""
