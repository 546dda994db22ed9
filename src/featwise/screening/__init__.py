"""Which columns may be learned from, and which folds are fair.

``screen`` looks at a labelled table once, before any race, and every command works on its result. It goes from the
plainest evidence to the least plain, since each finding would distort the next:

1. ``identifiers``: columns that name or number the rows are left out.
2. ``copies``, ``interpolated`` and ``near_copies``: rows that come from other rows are grouped with them, or left out.
3. ``entities``: a column that names the patient or customer of several rows gives the groups.
4. ``leaks``: columns that give the label away are named, so that the table can be scored without them too.
5. ``drift``: if earlier rows predict later ones clearly worse than shuffled rows do, the folds go forwards in time.

Each finding is a ``Decision``: one sentence for the user, which ends in the flag that overrides it.
"""

from featwise.screening.result import Decision, Screening
from featwise.screening.step import screen

__all__ = ["Decision", "Screening", "screen"]
