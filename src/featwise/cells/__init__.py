"""How cells become values, whether they come from a file, a frame or a dict.

A ``Source`` offers named columns in blocks of rows. Each cell is text, or a number that the container stores as one.
Training decides each column's kind (``kinds``) and how it is written, and keeps that in a ``Reading``. The same three
readers then serve training and every later row: ``NumericColumns``, ``DateColumn`` and ``Levels``.
"""
