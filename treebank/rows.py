"""A tree as the treebank stores it: with offsets into its text, and none of that text."""

import gzip
import json
import lzma
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from rayem.core.document import Edu
from rayem.core.errors import RayemError
from rayem.core.labelled import for_children
from rayem.core.relations import node_relation, relation_class
from rayem.core.tree import Tree

NEWS, LARGE = Path(__file__).with_name("news"), Path(__file__).with_name("large")
LABELLER = "model-labelled"
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Row:
    id: str
    source: str  # the file of texts that has this id, without its suffix
    language: str
    part: str  # train, extra, dev or test
    model: str  # that wrote the tree
    sha256: str  # of the whole text, in UTF-8
    edus: list[list[int]]  # start and end, in characters
    sentences: list[int]  # the EDUs that open one
    paragraphs: list[int]
    spans: list[list[int]]  # of EDUs, in pre-order
    labels: list[str]  # for each span, as in "NS causal-cause"

    @classmethod
    def of(cls, tree: Tree, text: str, source: str, part: str) -> "Row":
        """From a binary tree with fine relations, whose offsets point into this text."""
        if not (tree.language and tree.nuclearity is not None and tree.fine_relations is not None):
            raise RayemError(f"{tree.id} needs a language, nuclearity and fine relations.")
        edus = [[edu.start or 0, edu.end or 0] for edu in tree.edus]
        for edu, (start, end) in zip(tree.edus, edus, strict=True):
            if "".join(edu.text.split()) != "".join(text[start:end].split()):
                raise RayemError(f"{tree.id}: the text does not have {edu.text!r} at {start}.")
        names = zip(tree.nuclearity, map(node_relation, tree.fine_relations), strict=True)
        return cls(
            *(tree.id, source, tree.language, part, tree.model or LABELLER, checksum(text), edus),
            *(tree.sentences, tree.paragraphs, list(map(list, tree.spans))),
            labels=[f"{roles} {name}" for roles, name in names],
        )

    def joined(self, text: str) -> tuple[str, Tree]:
        """The stretch of the text that the tree covers, and the tree with offsets into that."""
        if checksum(text) != self.sha256:
            raise RayemError(f"The text of {self.id} in {self.source} is not the one labelled.")
        first, last = self.edus[0][0], self.edus[-1][1]
        fine = [for_children(*label.split()) for label in self.labels]
        return text[first:last], Tree(
            self.id,
            self.source,
            [Edu(text[start:end], start - first, end - first) for start, end in self.edus],
            [(start, end) for start, end in self.spans],
            [label[:2] for label in self.labels],
            [list(map(relation_class, names)) for names in fine],
            fine_relations=fine,
            language=self.language,
            model=self.model,
            sentences=self.sentences,
            paragraphs=self.paragraphs,
        )


def article(source: str, id: str) -> str:
    """A name that a document shares with its translations."""
    return f"ntrex/{id.rpartition('/')[2]}" if source.startswith("ntrex/") else id


def checksum(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def read(path: Path) -> Iterator[Row]:
    """The rows of a file, or of a folder's files."""
    for file in sorted(path.glob("[!.]*.jsonl*")) if path.is_dir() else [path]:
        yield from (Row(**row) for row in _lines(file))


def write(path: Path, rows: Iterable[Row]) -> None:
    """The file is replaced in one step, so a process that is killed loses nothing."""
    path.parent.mkdir(exist_ok=True)
    with _OPENERS.get(path.suffix, open)(new := path.with_name(f".{path.stem}"), "wb") as file:
        for row in rows:
            file.write(json.dumps(vars(row), separators=(",", ":")).encode() + b"\n")
    new.replace(path)


def texts_of(data: Path, source: str) -> dict[str, str]:
    """The texts of one source, by id. Only those that were written for the project are in it."""
    folder = Path(__file__).parent if source.startswith("written/") else data / "text"
    if not (found := sorted(folder.glob(f"{source}.jsonl*"))):
        raise RayemError(f"{folder} lacks {source}.jsonl. treebank/README.md lists the sources.")
    return {row["id"]: row["text"] for row in _lines(found[0])}


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)
