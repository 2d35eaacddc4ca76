"""`svmcheck verify`."""

from pathlib import Path
from typing import Annotated

import typer


def verify(
    proof: Annotated[Path, typer.Argument(help="What --proof or save_proof wrote.")],
) -> None:
    """Check a proof in exact arithmetic. Exits with 0 if it holds, 1 if not, 2 if it is none."""
    from svmcheck.verify import main

    raise typer.Exit(main([str(proof)]))
