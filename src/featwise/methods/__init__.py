"""Every method, as a scikit-learn estimator.

``fit`` turns its arguments into a ``Labelled`` table and calls ``learn``, which a race calls directly. Learning gives
an ``Operation``, plain data that both ``transform`` and a saved model run. Each class declares its own properties and
cost (see ``base``). ``training`` fits chains of methods, and ``external`` adapts other people's estimators.
"""
