"""A document's columns: finding them by name, keeping them, and testing them for --where."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from rayem.core.cells import json_safe
from rayem.core.errors import BadDocumentError
from rayem.core.where import passes
from rayem.inputs.file import File
from rayem.options import InputOptions

ABSENT: Any = object()
LANGUAGE = "language"  # For --where, a document without such a column has its text's language.
PAGE_COLUMNS = ("url", "date", "published", "title", "site")  # kept with no option
EXTRACTED = ("url", "published", "title", "site", "text")  # known once a page's article is found
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of this name, or else one that differs only in letter case and blanks."""
    columns = list(columns)
    if name in columns:
        return name
    return next((c for c in columns if c.strip().casefold() == name.casefold()), None)


def cell(row: Mapping[str, Any], name: str, default: Any = None) -> Any:
    """The value of a column, or of a dotted path into nested objects."""
    if name in row:
        return row[name]
    if (column := find_column(name, row)) is not None:
        return row[column]
    outer, dot, rest = name.partition(".")
    inner = cell(row, outer) if dot else None
    if isinstance(inner, list) and all(isinstance(pair, tuple) for pair in inner):
        inner = {str(key): value for key, value in inner}  # pyarrow's form of a Parquet map
    return cell(inner, rest, default) if isinstance(inner, dict) else default


def wanted_cells(row: Mapping[str, Any], file: File) -> dict[str, Any]:
    """What --keep-columns and --where ask for. A row's own column comes before a folder's."""
    names = file.options.extra_columns
    cells = ((name, cell(row, name, cell(file.folder_columns, name, ABSENT))) for name in names)
    found = {name: json_safe(value) for name, value in cells if value is not ABSENT}
    if file.seen is not None:
        file.saw(*paths(row), *found)
    return found


def pending(columns: Mapping[str, Any], options: InputOptions, *, page: bool) -> list[str]:
    """The columns of --where that only the text can fill."""
    late = (LANGUAGE, *EXTRACTED) if page else (LANGUAGE,)
    return [c.column for c in options.conditions if c.column in late and c.column not in columns]


def may_pass(columns: Mapping[str, Any], options: InputOptions, *, page: bool = False) -> bool:
    later = pending(columns, options, page=page)
    return passes(columns, [each for each in options.conditions if each.column not in later])


def paths(row: Mapping[str, Any]) -> Iterator[str]:
    """The names of its columns, and of those one level down."""
    for name, value in row.items():
        yield from [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else [name]


def whole_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, as when a text was cut inside an emoji."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


def missing_column(name: str, flag: str, columns: Iterable[str]) -> BadDocumentError:
    found = ", ".join(repr(column[:40]) for column in islice(columns, 20)) or "none"
    return BadDocumentError(f"no column '{name}' (found: {found}). Name the right one with {flag}.")


def check_header(
    columns: list[str], options: InputOptions, folders: Collection[str] = (), *, nested: bool = True
) -> list[str]:
    """A table's names for the columns that the options ask for, which must all be there.

    `folders` are the columns that its path gives. Only a `nested` table can hold lists and objects.
    """

    def found(name: str) -> str | None:
        outer = find_column(name.partition(".")[0], columns) if nested else None
        return find_column(name, columns) or outer

    as_edus = nested and "edus" in columns and not found(options.text_column)
    flags = [
        ("edus" if as_edus else options.text_column, "--text-column"),
        (options.id_column, "--id-column"),
        (options.title_column, "--title-column"),
        *((column, "--keep-columns") for column in options.kept.values()),
        *((condition.column, "--where") for condition in options.conditions),
    ]
    wanted = [found("id"), found("paragraphs") if as_edus else None]
    for name, flag in flags:
        if name is None:
            continue
        in_folder = name in options.extra_columns and find_column(name, folders)
        if not (column := found(name)) and not in_folder and (name, flag) != (LANGUAGE, "--where"):
            raise missing_column(name, flag, [*columns, *folders])
        if column and columns.count(column) > 1:
            raise BadDocumentError(f"two columns are named '{column}'. Rename one.")
        wanted.append(column)
    return list(filter(None, dict.fromkeys(wanted)))
