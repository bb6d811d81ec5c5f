"""Reading a language model's answer. It is a whole tree, or it has faults: nothing is mended."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rayem.core.batch import PARAGRAPH
from rayem.models.llm.request import LABELS, ROLES, Piece

Spans = dict[str, tuple[int, int]]  # the tokens of each EDU, by its name in the answer
Nodes = dict[tuple[int, int], tuple[int, str]]  # for each span of tokens, its split and its label
MOST_FAULTS = 20  # that are named
_EDIT = re.compile(r"(\d+[b-h]?)\s*=\s*(.+)")


class FaultyAnswerError(Exception):
    """Its arguments are the faults, in words for the model."""

    def __str__(self) -> str:
        return "; ".join(fault[:200] for fault in self.args[:MOST_FAULTS])


def is_skip(answer: str) -> bool:
    return re.findall(r"[^\W\d]+", answer.lower()) == ["skip"]


def read(answer: str, pieces: Sequence[Piece], tokens: Sequence[str] | None) -> Nodes:
    """The tree over the pieces. With the document's `tokens`, the answer may cut and join them."""
    # Every line of an answer begins with a digit. Models put fences and remarks around those.
    lines = [line.strip(" \t\r;`") for line in re.split(r"\n|;(?=\s*\d+[b-h]?[-=\s])", answer)]
    lines = [line for line in lines if line[:1].isdigit()]
    edits = {found[1]: found[2] for found in map(_EDIT.fullmatch, lines) if found}
    if edits and tokens is None:
        raise FaultyAnswerError("these pieces must not be cut or joined")
    spans = _edus(pieces, edits, tokens or ())
    nodes: Nodes = {}
    faults = []
    for line in (line for line in lines if not _EDIT.fullmatch(line)):
        try:
            _add(line, spans, nodes)
        except FaultyAnswerError as fault:
            faults.append(f"`{line[:80]}` {fault}")

    first = {start: name for name, (start, _) in reversed(spans.items())}
    last = {end: name for name, (_, end) in spans.items()}
    root = pieces[0].start, pieces[-1].end
    children = {root} | {x for (i, j), (k, _) in nodes.items() for x in ((i, k), (k, j))}
    unsplit, loose = children - nodes.keys() - {*spans.values()}, nodes.keys() - children
    faults += [f"no line splits {first[i]}-{last[j]}" for i, j in sorted(unsplit)]
    faults += [f"{first[i]}-{last[j]} is not a part in any line" for i, j in sorted(loose)]
    if faults:
        raise FaultyAnswerError(*faults)
    return nodes


def _add(line: str, spans: Spans, nodes: Nodes) -> None:
    try:
        *names, roles, relation = line.split()
        ends = [name.split("-", 1) for name in names]
        parts = [(spans[each[0]][0], spans[each[-1]][1]) for each in ends]
    except (ValueError, KeyError):
        raise FaultyAnswerError("is not parts that exist, then roles, then a relation") from None
    if relation not in ROLES:
        raise FaultyAnswerError("has an unknown relation")
    if roles not in ROLES[relation]:
        raise FaultyAnswerError(f"needs the roles {' or '.join(ROLES[relation])}")
    if len(parts) < 2 or (len(parts) > 2 and roles != "NN"):
        raise FaultyAnswerError("needs two parts, or with NN two or more")
    if any(i >= j for i, j in parts) or any(a[1] != b[0] for a, b in pairwise(parts)):
        raise FaultyAnswerError("has parts that do not follow one another")
    for start, split in parts[:-1]:  # Trees are binary, so more parts branch to the right.
        if (start, parts[-1][1]) in nodes:
            raise FaultyAnswerError("splits a span that another line splits too")
        nodes[start, parts[-1][1]] = split, LABELS[roles, relation]


def _edus(pieces: Sequence[Piece], edits: dict[str, str], tokens: Sequence[str]) -> Spans:
    starts: dict[str, int] = {}
    for number, piece in enumerate(pieces, 1):
        cut = piece.start
        if edits.get(str(number)) != "+":
            starts[str(number)] = cut
        elif number == 1 or piece.opens >= PARAGRAPH:
            raise FaultyAnswerError(f"piece {number} opens a paragraph, so it cannot be joined")
        else:
            starts[str(number)] = next(reversed(starts.values()))
            del edits[str(number)]
        for name in (f"{number}{letter}" for letter in "bcdefgh"):
            if name in edits:
                starts[name] = cut = cut + _find(name, edits.pop(name), tokens[cut : piece.end])
    if edits:
        raise FaultyAnswerError(*(f"`{name}=` is no cut or join of a piece" for name in edits))
    ends = dict(pairwise(sorted({*starts.values(), pieces[-1].end})))
    return {name: (start, ends[start]) for name, start in starts.items()}


def _find(name: str, words: str, tokens: Sequence[str]) -> int:
    """The token at which these words begin. "to" means the word if there is one, not "today"."""
    wanted, bare = "".join(words.split()), ["".join(token.split()) for token in tokens]
    text, places = "".join(bare), [0, *accumulate(map(len, bare))]
    found = [k for k, place in enumerate(places) if place and text.startswith(wanted, place)]
    if not found:
        raise FaultyAnswerError(f"{name}: the piece does not go on with the words `{words[:80]}`")
    return min(found, key=lambda k: places[k] + len(wanted) not in places)
