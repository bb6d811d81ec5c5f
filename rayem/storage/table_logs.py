"""Tables of Delta Lake, Iceberg and Hudi, whose folders keep the files of deleted rows."""

import re

from rayem.core.errors import RayemError
from rayem.storage.location import locate

# The folders between a table's root and its Parquet files: partitions, and Iceberg's `data`.
_INSIDE_TABLE = re.compile(r"[^=]+=.*|\w\w|\d[\d-]*|data|_change_data")


def refuse_logged_table(folder: str) -> None:
    """Fail if the Parquet files of this folder belong to a table whose log says which count."""
    while True:
        if kind := _kind_of_table(folder):
            raise RayemError(
                f"{folder} is {kind} table, so its files also hold deleted and overwritten rows. "
                "Export the current rows to plain Parquet files, and name those."
            )
        above, _, name = folder.rpartition("/")
        if not _INSIDE_TABLE.fullmatch(name) or above.endswith("/") or not above:
            return
        folder = above


def _kind_of_table(folder: str) -> str | None:
    for kind, log, suffixes in (
        ("a Delta", "_delta_log", (".json", ".parquet")),
        ("a Hudi", ".hoodie", ""),
        ("an Iceberg", "metadata", (".metadata.json", ".metadata.json.gz")),
    ):
        if any(entry.name.endswith(suffixes) for entry in (locate(folder) / log).walk()):
            return kind
    return None
