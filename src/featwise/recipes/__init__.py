"""The catalog of methods, and recipes that chain them."""
