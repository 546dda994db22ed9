"""The commands, and how their errors reach the user."""

import logging
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from featwise.cli import terminal
from featwise.errors import FeatwiseWarning, InputError
from featwise.interrupts import unwrapping_interrupts

# Each is the function (or App) of that name in the module of that name, imported only when it runs.
COMMANDS = {
    "advise": "Find the features and classifier that suit a table, with an honest score and a model.",
    "predict": "Predict a file's rows with a saved model.",
    "transform": "Write the features that a saved model's classifier sees.",
    "profile": "Describe a table: its size, shape, information and hidden interactions.",
    "rank": "Rank a table's features, by one method or several side by side.",
    "compare": "Cross-validate recipes on the same folds.",
    "apply": "Clean, select, extract or fuse a table's features, with no classifier.",
    "compress": "Compress a numeric table or an image by truncated SVD.",
    "methods": "List the methods that a recipe can name.",
    "example": "Write an example table as CSV.",
    "rules": "Read and edit the rules behind the advice.",
    "lab": "Run experiments and learn rules from them.",
}


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="featwise",
        help="Which features, made how, with which classifier?",
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        # A summary spares the import, but would replace the named command's own, longer help.
        about = None if name in arguments[:1] else summary
        app.command(f"featwise.cli.{name}:{name}", name=name, help=about, sort_key=place)
    app.register_install_completion_command()
    return app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        terminal.note(record.getMessage())


_NOTES = _Notes()


def run(arguments: Sequence[str]) -> int:
    """Run a command. Return 0 on success and 2 on bad input."""
    log = logging.getLogger("featwise")
    log.setLevel(logging.INFO)
    log.addHandler(_NOTES)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Other libraries' warnings speak of code that the user did not write.
        warnings.simplefilter("default", FeatwiseWarning)
        warnings.showwarning = lambda message, *_, **__: terminal.note(str(message))
        try:
            with unwrapping_interrupts():
                _app(arguments)(arguments, exit_on_error=False, print_error=False)
        except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (InputError, CycloptsError) as error:
            return terminal.fail(str(error))
        except OSError as error:
            return terminal.fail(f"{error.strerror}: {error.filename}" if error.filename else str(error))
        except MemoryError:
            return terminal.fail("The work does not fit in memory. Use fewer rows or columns.")
    return 0
