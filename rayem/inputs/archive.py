"""What tar and zip files share: each member is read as the file that it would unpack to."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rayem.core.errors import BadDocumentError, FailedFile, Skipped
from rayem.inputs import records
from rayem.inputs.file import File, Item
from rayem.inputs.streams import DAMAGE, check_unpacked
from rayem.inputs.table import ARCHIVES, holds_many

DEEPEST = 3  # archives inside one another
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS", "_metadata", "_common_metadata"}
_TABLE_LOGS = {"_delta_log", ".hoodie"}

LINK, REPLACED = Skipped("link or device"), Skipped("file that a later one replaces")

# A member's path, its unpacked size, and what opens it or why it is skipped.
Member = tuple[str, int, Callable[[], Any] | Skipped]


def unpacked_path(name: str) -> str:
    """Where a member of this name would lie below the folder that the archive is unpacked in."""
    path = posixpath.normpath(name.replace("\\", "/"))  # PowerShell writes backslashes.
    parts = [part for part in path.split("/") if part not in ("", "..")]
    return "/".join(parts).encode(errors="backslashreplace").decode()


def read_members(members: Iterable[Member], file: File) -> Iterator[Item]:
    """A member that fails does not keep the later ones from being read."""
    if file.depth == DEEPEST:
        raise BadDocumentError(
            f"archives are nested more than {DEEPEST} deep. Unpack the outer one."
        )
    options, failed = file.options, []
    if options.input_format in ARCHIVES:
        options = options.model_copy(update={"input_format": "auto"})
    for path, size, open_member in members:
        path = unpacked_path(path)
        parts = path.split("/")
        if _TABLE_LOGS.intersection(parts):
            raise BadDocumentError(
                "it holds a Delta or Hudi table, whose files also hold deleted and overwritten "
                "rows. Export the current rows to plain Parquet files, and name those."
            )
        if not holds_many(path, options):
            check_unpacked(size, options)
        if any(part.startswith((".", "~$")) or part in _LITTER for part in parts):
            yield Skipped("hidden or system file")
            continue
        if isinstance(open_member, Skipped):
            yield open_member
            continue
        name, source = f"{file.id}/{path}", f"{file.source}/{path}"
        try:
            with open_member() as stream:
                member = File(
                    stream, name, source, options, packed=True, depth=file.depth + 1, seen=file.seen
                )
                for item in records.read_file(member):
                    if isinstance(item, FailedFile):
                        failed.append(f"{path}: {item.reason}")
                    else:
                        yield item
        except (*DAMAGE, BadDocumentError) as error:
            failed.append(f"{path} is damaged: {error}")
    if failed:
        more = f" {len(failed) - 1:,} more of its files failed too." * (len(failed) > 1)
        raise BadDocumentError(f"{failed[0].rstrip('.')}.{more}")
