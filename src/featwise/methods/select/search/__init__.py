"""Ways of moving through the subsets of the columns, for any criterion."""
