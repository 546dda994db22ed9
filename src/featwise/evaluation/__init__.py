"""How predictions are judged, with no model in sight.

A ``Task`` is the kind of target, and gives the folds, the baseline and the way back to the user's
labels. A ``Metric`` scores predictions, for many weightings of the rows at once, which is what makes the ``bootstrap``
cheap. ``sampling`` draws every sample of rows. ``out_of_fold`` holds the candidates' probabilities, to which
``calibration``, ``blending`` and the ``decision`` are fitted, in that order.
"""
