"""A document that is given as its EDUs, one on each line."""

import io
import re
from collections.abc import Iterator, Sequence

from rayem.core.document import Record
from rayem.inputs.file import File, Item

_PARAGRAPH_MARK = re.compile(r"#####|<[Pp]>")  # as treebanks write it


def read(file: File) -> Iterator[Item]:
    edus: list[str] = []
    paragraphs = []
    for line in map(str.strip, io.StringIO(file.text(), newline=None)):
        if _PARAGRAPH_MARK.sub("", line).strip():
            edus.append(line)
        else:
            paragraphs.append(len(edus))
    yield marked_record(file, edus, paragraphs)


def marked_record(file: File, edus: Sequence[str], paragraphs: Sequence[int]) -> Record:
    """A mark at the start of an EDU opens a paragraph, and one at its end closes one."""
    opening, texts = set(paragraphs), []
    for k, edu in enumerate(edus):
        pieces = [piece.strip() for piece in _PARAGRAPH_MARK.split(edu)]
        if len(pieces) > 1:
            opening |= {k} if not pieces[0] else set()
            opening |= {k + 1} if not pieces[-1] else set()
            edu = " ".join(filter(None, pieces)) or edu
        texts.append(edu)
    return edu_record(file.id, file.source, texts, sorted(opening))


def edu_record(id: str, source: str, edus: Sequence[str], paragraphs: Sequence[int] = ()) -> Record:
    """A document that is nothing but its EDUs, of which some may open a paragraph."""
    opening = set(paragraphs) - {0}
    text = "\n".join("\n" * (k in opening) + " ".join(edu.split()) for k, edu in enumerate(edus))
    return Record(id, source, text, "edus", edus=list(edus))
