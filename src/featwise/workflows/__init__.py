"""What the commands do, as functions that Python can call.

Each takes typed values, and returns a result whose ``to_dict()`` is what ``--json`` prints. Where Python gives a frame
or an array, a command gives the file's ``Dataset``, which also knows the ignored columns and the cells as written.
"""
