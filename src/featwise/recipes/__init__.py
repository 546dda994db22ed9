"""The language in which methods are named and chained.

``syntax`` parses text, and a ``Recipe`` is the immutable result, with one spelling. The ``catalog`` maps each key to
its class, and ``build`` makes the estimators. A recipe is parsed once, where the user's text comes in.
"""
