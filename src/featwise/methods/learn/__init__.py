"""The classifiers.

Most encode the table as plain numbers and fit one learner to those (see ``encoded``). The others combine classifiers.
Each gives a score for every class, and can export itself as an ``Operation``.
"""
