"""The experiments behind the knowledge base.

``run`` cross-validates a portfolio of recipes on ``datasets``, real or generated, and records each result as a fact.
A generated table follows a ``design``, so its relevant columns are known. ``learning`` turns the facts into rules.
"""
