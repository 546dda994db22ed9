"""Reading and writing files.

``formats.open_source`` tells a file's format from its content, and opens it as a ``Source`` of cells. ``read`` learns
a table and its schema from that source, for training. ``reread`` streams a new file by a model's schema, which it never
guesses again. Delimited text and workbooks share ``grid``, which finds the table among titles, units and totals.
"""
