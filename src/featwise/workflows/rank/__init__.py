"""``rank``: ``run`` screens the table, ``scores`` fits each method to it, and ``result`` holds what they found."""
