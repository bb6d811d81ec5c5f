"""Cutting a document into passages for retrieval.

Each gap between two EDUs has a cost for cutting there. Dynamic programming finds the cheapest
cuts that leave every passage within the budget.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from rayem.core.nodes import Span
from rayem.core.tree import Tree
from rayem.extract.outline import Outline, ends_sentence
from rayem.options.trees import check_budget

# The cost of a cut, by its place. It is up to half as much again low in the tree.
BEFORE_HEADING, PARAGRAPH, SENTENCE, AFTER_HEADING, CLAUSE = -1.0, 0.3, 1.0, 3.0, 4.0
# A passage costs this times the square of its share of the budget, which evens out the lengths.
LENGTH = 1.5
# Each of these outweighs all that comes before it.
DIVIDED_NODE, NO_ROOM_FOR_OVERLAP, DIVIDED_SENTENCE = 1e3, 1e5, 1e7


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive EDUs. `start` and `end` point into the document's text, where it had offsets."""

    text: str
    span: Span
    start: int | None
    end: int | None
    headings: tuple[str, ...] = ()  # those that it stands under, outermost first


class Sizes:
    """The size of any run of EDUs, with the white space between them."""

    def __init__(self, outline: Outline, size: Callable[[str], int], budget: int) -> None:
        prose, steps = outline.prose, []
        for k, edu in enumerate(prose.edus):
            # The whole gap counts, so that a slice of the original text is within the budget too.
            gap = size(prose.before(k).ljust(min(prose.gap(k) or 0, budget))) if k else 0
            steps += [gap, size(edu.text)]
        edges = list(accumulate(steps))
        self.starts, self.ends = edges[::2], edges[1::2]

    def of(self, start: int, end: int) -> int:
        return self.ends[end - 1] - self.starts[start]

    def reach(self, end: int, most: int) -> int:
        """The earliest start of a run that ends here and has at most this size."""
        return bisect_left(self.starts, self.ends[end - 1] - most, 0, end)


def cut(tree: Tree, budget: int, size: Callable[[str], int], overlap: int = 0) -> list[Passage]:
    check_budget(budget, overlap)
    outline = Outline(tree)
    sizes = Sizes(outline, size, budget)
    edges = _cheapest(
        _costs(tree, outline, sizes, budget - overlap, budget), sizes, budget, overlap
    )
    sentences = [start for start, _ in outline.sentences]
    sections = {heading.span[0] for heading in outline.headings}
    passages: list[Passage] = []
    for own, end in pairwise(edges):
        start = own
        if overlap and passages and own not in sections:
            earliest = max(sizes.reach(own, overlap), sizes.reach(end, budget))
            start = min(max(earliest, passages[-1].span[0] + 1), own)
            whole = bisect_left(sentences, start)
            if whole < len(sentences) and sentences[whole] < own:
                start = sentences[whole]
        text, offsets = outline.prose.text(start, end), outline.offsets((start, end))
        passages.append(Passage(text, (start, end), *offsets, outline.above(own)))
    return passages


def _costs(tree: Tree, outline: Outline, sizes: Sizes, room: int, budget: int) -> np.ndarray:
    """The cost of cutting before each EDU. `room` is the budget less the overlap."""
    costs = np.array([0, *(SENTENCE if ends_sentence(e.text) else CLAUSE for e in tree.edus[:-1])])
    costs[[start for start, _ in outline.sentences]] = SENTENCE
    costs[[start for start, _ in outline.paragraphs]] = PARAGRAPH
    divided = np.zeros(len(costs))
    for node in tree.walk():
        whole = sizes.of(node.start, node.end)
        for child in node.children[1:]:
            costs[child.start] *= 1 + room / max(whole, room) / 2
            divided[child.start] = DIVIDED_NODE * (whole <= room)
    ends = {heading.span[1] for heading in outline.headings}
    costs[[heading.span[0] for heading in outline.headings]] = BEFORE_HEADING
    costs[list(ends - {len(costs)})] = AFTER_HEADING
    for spans, most, cost in (
        (outline.paragraphs, room, DIVIDED_NODE),
        (outline.sentences, budget, DIVIDED_SENTENCE),
    ):
        for start, end in spans:
            if sizes.of(start, end) <= most:
                divided[start + 1 : end] = cost
    return costs + divided


def _cheapest(costs: np.ndarray, sizes: Sizes, budget: int, overlap: int) -> list[int]:
    """Where each passage starts, and the last one ends."""
    starts = np.array(sizes.starts)
    best = np.append(costs, 0)  # for each edge, the cost of the best cuts up to and at it
    previous = [0] * len(best)
    for end in range(1, len(best)):
        first = min(sizes.reach(end, budget), end - 1)  # an EDU over the budget stands alone
        lengths = sizes.ends[end - 1] - starts[first:end]
        totals = best[first:end] + LENGTH * (lengths / budget) ** 2
        if overlap:
            crowded = (lengths > budget - overlap) * NO_ROOM_FOR_OVERLAP * lengths / budget
            totals[first == 0 :] += crowded[first == 0 :]  # the first passage repeats nothing
        previous[end] = first + int(totals.argmin())
        best[end] += totals[previous[end] - first]
    edges = [len(costs)]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return edges[::-1]
