"""From a table to advice: screen, profile, shortlist, race."""
