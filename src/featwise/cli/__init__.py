"""The command line."""

from featwise.cli.app import main

__all__ = ["main"]
