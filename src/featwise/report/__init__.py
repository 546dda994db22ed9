"""An ``Advice`` as one HTML page, and as single plots.

``features``, ``predictions``, ``projection`` and ``scores`` work out the numbers, ``charts`` draws them, and ``page``
fills in the templates. All come from the advice and its out-of-fold evidence, so the winner is never fitted again.
"""
