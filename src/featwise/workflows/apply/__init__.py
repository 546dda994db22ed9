"""``apply``: a recipe without a classifier, run over a whole table.

``combining`` reads the files as one, ``roles`` picks the columns that the recipe gets, ``steps`` fits it, and
``output`` puts the new columns beside those that are copied as written. ``run`` calls them in that order.
"""
