"""Selectors that judge columns together. They choose *units*: single columns, or groups that move as one.

Filters (``stepwise``) compare pairs of columns, and add one at a time. Wrappers (``searching``) run any ``search`` on
any of the ``criteria``. The ``embedded`` selectors read the choice off a fitted model.
"""
