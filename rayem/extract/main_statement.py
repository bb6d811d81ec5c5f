"""A document's main statement: the sentence that holds its tree's main EDU."""

from rayem.core.nodes import Node, Span, nuclei
from rayem.core.tree import Tree
from rayem.extract.outline import Outline, ends_sentence
from rayem.extract.sentences import count_words
from rayem.text.conventions import is_label

FEWEST_WORDS = 3
LONG, SURE = 10, 0.5  # An opening of over so many EDUs is passed over only with this confidence.


def main_sentence(tree: Tree, outline: Outline) -> Span:
    """From the root it follows first nuclei, past those that hold no statement."""
    sentence_of = {edu: span for span in statements(outline) for edu in range(*span)}
    pending = [tree.root]
    while (node := pending.pop()).children or node.start not in sentence_of:
        first = node.children if _keeps_opening(node) else nuclei(node)
        pending += reversed(first + [child for child in node.children if child not in first])
    return sentence_of[node.start]


def _keeps_opening(node: Node) -> bool:
    """A guess that a long opening is only background leads to a random sentence of an interview."""
    if not node.children or node.confidence is None:
        return False
    return node.confidence < SURE and node.children[0].end - node.start > LONG


def statements(outline: Outline) -> list[Span]:
    """The sentences that can be the main statement: no headline, caption, byline or dateline."""
    labels = (span for span in outline.paragraphs if is_label(outline.prose.text(*span)))
    labelled = {edu for span in labels for edu in range(*span)}
    body = [span for span in outline.body() if span[0] not in labelled]
    stating = [span for span in body if _states(outline.prose.text(*span))]
    return stating or body or outline.sentences


def confidence(tree: Tree, sentence: Span) -> float | None:
    """That of the least sure node on the way from the root to this sentence."""
    start, end = sentence
    on_the_way = (
        probability
        for span, probability in zip(tree.spans, tree.confidence or (), strict=False)
        if span[0] < end and start < span[1] and not start <= span[0] < span[1] <= end
    )
    return None if tree.confidence is None else min(on_the_way, default=0.99)


def _states(sentence: str) -> bool:
    return ends_sentence(sentence) and count_words(sentence) >= FEWEST_WORDS
