"""The rows of `extract --causes`: a cause, its effect, and who claims the link."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rayem.core.nodes import Node, nuclei
from rayem.core.tree import Tree
from rayem.extract.clauses import Clauses
from rayem.extract.missing import refusal
from rayem.extract.quotes.reports import names_source, reports
from rayem.extract.quotes.tags import CONJUNCTION, Report, Tags
from rayem.extract.stretches import Stretch, Text, overlapping, text_fields, without

FIELDS = text_fields("cause", "effect", "attribution") | {"confidence": pa.float64()}
FIELDS |= text_fields("sentence")

# The relations whose satellite is the cause, and those whose satellite is the effect.
_CAUSES = ("causal-cause", "volitional-cause", "non-volitional-cause", "consequence-n")
_EFFECTS = ("causal-result", "volitional-result", "non-volitional-result", "consequence-s")
_UNDIRECTED = ("causal", "cause", "result")  # Treebanks use the last two in opposite senses.


def cause_rows(tree: Tree) -> Iterator[dict[str, Any]]:
    clauses = Clauses(tree)
    if not (links := sorted(_links(tree, clauses), key=lambda link: link[0].start)):
        return
    text = Text(tree)
    sources = _sources(Tags(tree, text, clauses))
    for node, *sides in links:
        cause, effect = (text.joined(map(text.of_edus, clauses.whole(side))) for side in sides)
        if not (cause and effect):
            continue
        # A tag may stand inside an EDU, so the source has to cover only the end of each main one.
        ends = [text.of_edus((edu, edu + 1)) for edu in map(_main_edu, sides)]
        above = [
            r for r in sources[text.sentence(ends[0].start)] if all(_covers(r, e) for e in ends)
        ]
        nearest = min(above, key=lambda r: sum(part.size for part in r.parts), default=None)
        cause, effect = _without_tags(text, cause, effect, above)
        if not (cause and effect):
            continue
        yield {
            **text.columns("cause", cause),
            **text.columns("effect", effect),
            **text.columns("attribution", [nearest.tag] if nearest else []),
            "confidence": node.confidence,
            **text.columns("sentence", [text.whole_sentences(cause + effect)]),
        }


def _without_tags(
    text: Text, cause: list[Stretch], effect: list[Stretch], sources: list[Report]
) -> list[list[Stretch]]:
    """Both sides without the words that name their source, and whole where those interrupt one."""
    tags, sides = sorted(report.tag for report in sources), []
    for side, other in ((cause, effect), (effect, cause)):
        parts = text.joined(piece for part in side for piece in without(part, tags))
        for report in (each for each in sources if each.tag_follows and parts):
            start, opening = parts[0].start, report.parts[0]
            if (
                opening.end <= report.tag.start < start
                and not text.has_words(report.tag.end, start)
                and text.sentence(start).holds(opening)
                and not any(overlapping(other, opening))
                and not re.match(CONJUNCTION, text[parts[0]])
            ):
                parts.insert(0, opening)
        sides.append(parts)
    return sides


def _links(tree: Tree, clauses: Clauses) -> Iterator[tuple[Node, Node, Node]]:
    """Each causal node, with its cause and its effect."""
    for node, nucleus, satellite in clauses.satellites():
        name = (satellite.fine_relation or satellite.relation or "").lower().removesuffix("-e")
        if name in _UNDIRECTED:
            cure = f"To see both sides without one, use --relations --relation {name}."
            raise refusal(tree, f"direction for its relation {name!r}", cure)
        if name in _CAUSES:
            yield node, satellite, nucleus
        elif name in _EFFECTS:
            yield node, nucleus, satellite


def _sources(tags: Tags) -> dict[Stretch, list[Report]]:
    """By sentence, all that is attributed in it. "It is said" and "he never claimed" count too."""
    text, found, by_sentence = tags.text, reports(tags), defaultdict(list)
    taken = text.joined(report.tag for report in found)
    others = [
        r for r in tags.in_tree() if names_source(tags, r) and not any(overlapping(taken, r.tag))
    ]
    for report in found + others:
        for sentence in {s for part in report.parts for s in overlapping(text.sentences, part)}:
            by_sentence[sentence].append(report)
    return by_sentence


def _covers(report: Report, edu: Stretch) -> bool:
    stretches = report.parts + [report.tag] * report.tag_follows
    return any(each.start < edu.end and edu.start < each.end for each in stretches)


def _main_edu(node: Node) -> int:
    while node.children:
        node = nuclei(node)[0]
    return node.start
