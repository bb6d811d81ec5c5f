"""CoNLL-U and DISRPT's `.tok`, with GUM's or DISRPT's marks for EDUs."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.text import composed
from rayem.core.tokens import Tokens
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, checked, too_large
from rayem.inputs.table import format_of

_NEW_DOCUMENT = re.compile(r"\ufeff?#\s*newdoc(?:[ _]id\s*=(.*)|\s*$)", re.IGNORECASE)
_NEW_PARAGRAPH = re.compile(r"#\s*newpar(?:[ _]id\b|\s*$)", re.IGNORECASE)
_HEADING = re.compile(r"#\s*newpar_block\s*=(?:.*\|)?\s*head\b", re.IGNORECASE)
# GUM's value is the gold tree, so only the key is read.
_EDU_MARK = re.compile(r"(?:^|\|)(?:Discourse=|Seg=B-[Ss]eg|BeginSeg=Yes)")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
ID, FORM, _, UPOS, XPOS, _, HEAD, RELATION, _, MISC = range(10)


def read(file: File) -> Iterator[Item]:
    """A record for each `# newdoc`. Tokens before the first take the file's own id."""
    id, options, kind = file.id, file.options, format_of(file.name, file.options)
    held: list[str] = []
    start, size, declared, filled = 1, 0, False, False
    for number, line in enumerate(chain(file.lines(), ["# newdoc"]), 1):
        if line[0] not in "#\ufeff":
            filled = filled or not line.isspace()
        elif opening := _NEW_DOCUMENT.match(line):
            if filled or declared:
                try:
                    if size > options.max_document_bytes:
                        raise too_large(options)
                    text = checked("".join(held), options, start)
                    yield Record(id, f"{file.source}:{start}", text, kind, start)
                except BadDocumentError as error:
                    yield Rejection(id, f"{file.source}:{start}", str(error))
                id = f"{file.source}:{number}"
            id = (opening[1] or "").strip().encode(errors="replace").decode() or id
            held, start, size, declared, filled = [], number, 0, True, False
        size += len(line)
        if size <= options.max_document_bytes:
            held.append(line.rstrip("\r\n") + "\n" if "\r" in line else line)
        elif file.packed:
            check_unpacked(size, options)


def parse(record: Record) -> Tokens:
    """The document's words. Their text is put together from the forms and `SpaceAfter`."""
    tokens = Tokens()
    pieces: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate([*record.text.split("\n"), ""], record.line):
        line = line.strip().lstrip("\ufeff")
        if not line:
            if rows:
                _add_sentence(tokens, rows, pieces, check_ids=record.kind != "tok")
                rows = []
        elif line[0] != "#":
            cells = line.split("\t")
            if len(cells) == 9:  # some of DISRPT's files leave DEPS out
                cells.insert(MISC - 1, "_")
            if len(cells) != 10:
                raise BadDocumentError(
                    f"line {number} has {len(cells)} tab-separated columns, and CoNLL-U has 10."
                )
            rows.append((number, cells))
        elif _NEW_PARAGRAPH.match(line):
            tokens.paragraphs.setdefault(len(tokens.words), 0)
        elif _HEADING.match(line) and len(tokens.words) in tokens.paragraphs:
            tokens.paragraphs[len(tokens.words)] = 2 if tokens.words else 1
    if not tokens.words:
        raise BadDocumentError("the document is empty.")
    tokens.paragraphs.pop(len(tokens.words), None)
    tokens.paragraphs = {0: 0} | tokens.paragraphs
    if tokens.edus and tokens.edus[0]:
        tokens.edus.insert(0, 0)
    tokens.text = "".join(pieces)
    ends = accumulate(map(len, pieces))
    for piece, end in zip(pieces, ends, strict=True):
        tokens.starts.append(end - len(piece) if piece else tokens.starts[-1])
    return tokens


def edu_texts(tokens: Tokens) -> list[str]:
    edges = [*(tokens.starts[k] for k in tokens.edus), len(tokens.text)]
    return [tokens.text[start:end].strip() for start, end in pairwise(edges)]


def _add_sentence(
    tokens: Tokens, rows: list[tuple[int, list[str]]], pieces: list[str], *, check_ids: bool
) -> None:
    """`pieces` gets each word's share of the text, with the space after it."""
    base = len(tokens.words)
    contractions, numbers, heads = [], [], []
    for number, cells in rows:
        position, word, misc = len(tokens.words), cells[FORM].strip(), cells[MISC]
        if not word:
            raise BadDocumentError(f"line {number} has no word form.")
        if cells[ID] != str(position - base + 1):
            if span := _RANGE.fullmatch(cells[ID]):
                contractions.append((position, int(span[2]) - int(span[1]) + 1, word, misc))
                if _EDU_MARK.search(misc):
                    tokens.edus.append(position)
                continue
            if _EMPTY_NODE.fullmatch(cells[ID]):
                continue
            if check_ids:
                raise BadDocumentError(
                    f"line {number} has the word id {cells[ID][:20]!r} where "
                    f"{position - base + 1} should come. Ids count up from 1 after a blank line."
                )
        if misc != "_":
            if _EDU_MARK.search(misc) and tokens.edus[-1:] != [position]:
                tokens.edus.append(position)
            if "NewPar=Yes" in misc and position == base:
                tokens.paragraphs.setdefault(position, 0)
        pieces.append(word if "SpaceAfter=No" in misc else word + " ")
        upos = "" if cells[UPOS] == "_" else cells[UPOS]
        tokens.words.append(composed(word))
        tokens.upos.append(upos)
        tokens.tags.append(upos if cells[XPOS] == "_" else cells[XPOS])
        tokens.relations.append("" if cells[RELATION] == "_" else cells[RELATION])
        numbers.append(number)
        heads.append(cells[HEAD])
    if not heads:
        return
    tokens.sentences.append(base)
    tokens.heads += [base + head if head >= 0 else -1 for head in _heads(heads, numbers)]
    for first, count, form, misc in contractions:
        words = tokens.words[first : first + count]
        if count < 1 or len(words) < count:
            continue
        space = "" if "SpaceAfter=No" in misc else " "
        if "".join(words) == form:
            pieces[first : first + count] = [*words[:-1], words[-1] + space]
        elif not any(first < edu < first + count for edu in tokens.edus[-len(heads) :]):
            pieces[first : first + count] = [form + space] + [""] * (count - 1)


def _heads(cells: list[str], numbers: list[int]) -> list[int]:
    """Each word's parent in its sentence, from 0, if they form trees."""
    known = {str(k + 1): k for k in range(-1, len(cells))} | {"_": -1}
    try:
        heads = [known[cell] for cell in cells]
    except KeyError as error:
        cell = error.args[0]
        raise BadDocumentError(
            f"line {numbers[cells.index(cell)]} has the head {cell[:20]!r}, "
            f"which is none of its sentence's {len(cells)} words."
        ) from None
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word >= 0 and reached_from[word] < 0:
            reached_from[word], word = start, heads[word]
        if word >= 0 and reached_from[word] == start:
            raise BadDocumentError(
                f"line {numbers[word]}: the heads form a cycle. Each word must lead to a root."
            )
    return heads
