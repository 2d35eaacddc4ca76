"""The command line: arguments in, exit code out.

A command imports what it needs when it runs, so that --help does not even wait for NumPy.
"""

import sys

from svmcheck.cli.exits import stop
from svmcheck.cli.streams import guard_streams
from svmcheck.model.errors import InputError


def main() -> None:
    output = guard_streams()
    try:
        from svmcheck.cli.app import run

        code = run()
        # A reader that stops early has all that it wants, and changes no verdict.
        if output.error is not None and not isinstance(output.error, ConnectionError):
            raise InputError(f"Cannot write the output: {output.error.strerror}.")
    except BaseException as error:  # SystemExit too: a model's own code must not choose the verdict
        code = stop(error)
    sys.exit(code)
