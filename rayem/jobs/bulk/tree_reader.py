"""The input of extract: files of trees, in any tree format."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, BinaryIO

from rayem.core import cells
from rayem.core.errors import BadDocumentError, FailedFile
from rayem.core.tree import Tree
from rayem.formats import names, tree_json
from rayem.formats.kept_columns import cell_of, python_values
from rayem.formats.trees import PER_DOCUMENT, format_of, read_trees
from rayem.jobs.bulk.listing import Input, InputFile, distinct, input_file
from rayem.jobs.bulk.reading import UNPACKING, Item, Reader
from rayem.storage.location import Entry
from rayem.storage.trees import ALTERED, Unfinished, files_of_trees

TEXT_PER_BYTE = 1 / 3  # of a file of trees, once it is unpacked


@dataclass(frozen=True)
class TreeReader(Reader[Tree]):
    allow_incomplete: bool  # The trees of an unfinished parse are taken too.

    def files(self, where: str, unfinished: Unfinished = "take") -> Iterator[InputFile]:
        for found in files_of_trees(where, unfinished if self.allow_incomplete else "refuse"):
            file = input_file(Entry(*found[:4]), where)
            yield file._replace(sha256=found.sha256, origin=found.origin)

    def inputs(self, named: Sequence[str], stdin: InputFile | None) -> Iterator[Input]:
        return map(Input, distinct(f for where in named for f in self.files(where, "warn")))

    def format_of(self, file: InputFile) -> str:
        return format_of(file.name) or ""

    def holds_many(self, file: InputFile) -> bool:
        return self.format_of(file) not in PER_DOCUMENT

    def text_bytes(self, file: InputFile) -> float:
        packed = names.unpacked(file.name)[1] or self.format_of(file) == "parquet"
        return file.size * TEXT_PER_BYTE * (UNPACKING if packed else 1)

    def read(self, stream: BinaryIO, file: InputFile, first: int = 1) -> Iterator[Item[Tree]]:
        """A program wrote the file, so one bad tree shows that the file is damaged."""
        id = names.document_id(file.name)
        if file.sha256:
            stream = io.BytesIO(data := stream.read())
            if sha256(data).hexdigest() != file.sha256:
                yield FailedFile(id, file.source, f"it {ALTERED}")
                return
        try:
            yield from read_trees(stream, file.name, file.uri, first)
        except BadDocumentError as error:
            yield FailedFile(id, file.source, str(error).removeprefix(f"{file.uri}: "))

    def length(self, document: Tree) -> float:
        return sum(len(edu.text) for edu in document.edus)

    def to_json(self, document: Tree) -> dict[str, Any]:
        typed = ((name, cell_of(document, name)) for name in document.columns)
        kept = {name: cells.with_type(None, cell) for name, cell in typed if cell is not None}
        return {"tree": tree_json.write(document), "cells": kept}

    def from_json(self, row: dict[str, Any]) -> Tree:
        tree = tree_json.checked(row["tree"].encode(), "", 1)
        tree.cells = {name: cells.typed_column([cell]) for name, cell in row["cells"].items()}
        tree.columns |= {name: python_values(cell)[0] for name, cell in tree.cells.items()}
        return tree
