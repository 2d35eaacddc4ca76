"""The command line: arguments in, exit code out.

A command imports what it needs when it runs, so that --help does not even wait for NumPy.
"""

import sys

_INTERRUPTED = 130  # what a shell reports for SIGINT, and Typer once a command is running


def main() -> None:
    try:
        from svmcheck.cli.app import run

        run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
