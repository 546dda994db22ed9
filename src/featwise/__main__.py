"""``python -m featwise``."""

import sys

from featwise.cli import main

if __name__ == "__main__":
    sys.exit(main())
