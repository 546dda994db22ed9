"""A fitted recipe as data: the schema of its input, and the operations that give features, scores and probabilities.

``codec`` turns a ``Model`` into JSON and arrays, ``file`` puts those in a zip, and ``migrations`` brings older formats
up to date. Nothing here imports the libraries that fitted it.
"""
