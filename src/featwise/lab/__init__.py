"""Generated tables and the experiment runner."""
