"""The command line, which parses flags and prints results. The work is done in ``workflows``.

Each command has a module, which imports nothing heavy until it runs. All are imported inside ``main``, where Ctrl-C is
handled.
"""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the program's own. Return 0 on success, 2 on bad input and 130 on Ctrl-C."""
    try:
        from contextlib import nullcontext

        from featwise.cli.process import as_program, utf8_output

        utf8_output()
        with as_program() if arguments is None else nullcontext():
            from featwise.cli.app import run

            return run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
