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

# A member's path, its unpacked size, and what opens it. A link or a device cannot be opened.
Member = tuple[str, int, Callable[[], Any] | None]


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
        parts = [part for part in posixpath.normpath(path).split("/") if part not in ("", "..")]
        path = "/".join(parts).encode(errors="backslashreplace").decode()
        if not holds_many(path, options):
            check_unpacked(size, options)
        if any(part.startswith(".") or part in _LITTER for part in parts):
            yield Skipped("hidden or system file")
            continue
        if open_member is None:
            yield Skipped("link or device")
            continue
        name, source = f"{file.id}/{path}", f"{file.source}/{path}"
        try:
            with open_member() as stream:
                member = File(stream, name, source, options, packed=True, depth=file.depth + 1)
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
