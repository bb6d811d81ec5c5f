"""Cutting a document along its tree, for retrieval."""

from collections.abc import Callable
from dataclasses import dataclass

from rayem.core.errors import UsageError
from rayem.core.nodes import Node, Span, walk


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive EDUs. `start` and `end` point into the document's text, where it had offsets."""

    text: str
    span: Span
    start: int | None
    end: int | None


def cut(root: Node, budget: int, size: Callable[[str], int]) -> list[Passage]:
    """Closes the gaps between EDUs from the leaves up, so no node that fits is ever divided."""
    if budget < 1:
        raise UsageError(f"The budget must be at least 1, not {budget}.")
    prose = root._prose
    sizes = [size(edu.text) for edu in prose.edus]  # of the piece that starts at each EDU
    ends = list(range(1, root.end + 1))  # of the piece that starts here
    starts = list(range(-1, root.end))  # of the piece that ends here
    for node in reversed(list(walk(root))):
        for child in node.children[1:]:
            left, right = starts[child.start], child.start
            # The whole gap counts, so that a slice of the original text is within the budget too.
            gap = size(prose.before(right).ljust(min(prose.gap(right) or 0, budget)))
            if sizes[left] + gap + sizes[right] <= budget:
                sizes[left] += gap + sizes[right]
                ends[left], starts[ends[right]] = ends[right], left

    passages, start = [], 0
    while start < root.end:
        end = ends[start]
        body = [edu for edu in prose.edus[start:end] if not edu.title]
        offsets = (body[0].start, body[-1].end) if body else (None, None)
        passages.append(Passage(prose.text(start, end), (start, end), *offsets))
        start = end
    return passages
