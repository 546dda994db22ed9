"""From a labelled table to a recipe, its score and a fitted model.

``estimator`` is the scikit-learn face, and ``run`` the way from start to end. ``problem`` checks the ``settings``
against the table and screens it. ``shortlist`` picks recipes from what the knowledge expects, ``adapter`` fits them to
this table, and ``search`` races them. ``selection`` blends their stored out-of-fold probabilities and scores that
choice, ``fitting`` fits it on all the rows, and ``reasons`` puts it into words. ``results`` is what users get.
"""
