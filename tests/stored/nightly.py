"""Makes the fixture of a nightly parse and extract: python -m tests.stored.nightly

Run it with a release's own code. The jobs run in a bucket, whose URIs are the same everywhere.
"""

from importlib.resources import files
from unittest.mock import patch

from typer.testing import CliRunner

from rayem.cli.main import app
from rayem.storage.location import locate
from rayem.storage.output import FORMAT
from tests.stored.make import archive_of

FORMATS = ("jsonl", "parquet")


def run(*arguments):
    CliRunner().invoke(app, [*arguments, "--workers=0"], catch_exceptions=False)


def night(root, number):
    """Two more articles arrive, and are parsed. Their relations are extracted."""
    lines = (files("rayem") / "sample/dev.jsonl").read_bytes().splitlines(keepends=True)
    locate(f"{root}/in/{number}.jsonl").write(b"".join(lines[2 * number : 2 * number + 2]))
    for format in FORMATS:
        trees, rows = f"{root}/trees-{format}", f"{root}/rows-{format}"
        run("parse", f"{root}/in", "--format", format, "--out", trees)
        run("extract", trees, "--relations", "--format", format, "--out", rows)


def two_nights(root):
    # Format 3 gave a shard with many rows several files.
    with patch("rayem.jobs.extract.ROWS_PER_FILE", 15, create=True):
        for number in range(2):
            night(root, number)


if __name__ == "__main__":
    archive_of(f"nightly-{FORMAT}", two_nights)
