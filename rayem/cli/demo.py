"""rayem demo"""

import tempfile
from typing import Annotated

import typer


def demo(
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep the corpus, run and trees here.")
    ] = None,
) -> None:
    """Prepare, train, parse and evaluate a small sample, and show a tree."""
    from rayem.api import demo as job

    with tempfile.TemporaryDirectory(prefix="rayem-demo-") as scratch:
        print(job.demo(out or scratch))
