"""Facts, rules and what they predict for a new table."""
