"""Selection by what a fitted model makes of each column."""
