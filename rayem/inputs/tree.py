"""A treebank's file as input. Only the tree's leaves are read."""

import io
from collections.abc import Iterator

from rayem.formats.trees import read_trees
from rayem.inputs.edus import marked_record
from rayem.inputs.file import File, Item
from rayem.inputs.streams import read_bytes
from rayem.inputs.table import unpacked


def read(file: File) -> Iterator[Item]:
    content = io.BytesIO(read_bytes(file.stream, file.options))
    for tree in read_trees(content, unpacked(file.name)[0], file.source):
        yield marked_record(file, [edu.text for edu in tree.edus], tree.paragraphs)
