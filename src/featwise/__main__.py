import sys

from featwise.cli import main

sys.exit(main())
