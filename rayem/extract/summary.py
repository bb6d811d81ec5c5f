"""A summary of whole sentences, ranked by position, nuclearity and the document's own words.

A quotation is taken only if it is complete and its sentence has words outside it, such as its
speaker. A sentence over the whole budget may lose asides in brackets and a closing satellite. The
lists of words are English, and the weights were chosen on GUM's training documents.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.extract.outline import Outline
from rayem.extract.sentences import UNSPACED, shortened, standalone
from rayem.options.trees import check_budget

# The numbers in this file were chosen on the human summaries of GUM's training documents.
SATELLITE = 0.95  # multiplies a sentence's weight for each satellite that it lies in
POINTS_BACK = 0.9  # multiplies it if the sentence opens with a word such as "he" or "but"
PERSONAL = 0.7  # multiplies it if the sentence has a word such as "I" or "you"
TITLE_WORD, COMMON_WORD = 3.0, 0.3  # multiply a word's worth
STEM = 6  # words that share so many first letters count as one

# A word, or one character of a script that puts no spaces between words.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_POINTS_BACK = re.compile(
    r"\W*(?:he|she|they|it|his|her|their|its|this|that|these|those|but|and|so|however|also)\b", re.I
)
_PERSONAL = re.compile(r"\b(?:I|[Yy]ou|[Yy]our|[Ww]e|[Oo]ur|[Mm]y|me|us)\b")
# Words of up to three letters count as common too, in any language.
_COMMON = """about after again also been before being could does doing down each even from going
gonna have here into just know like made make many more most much only other over really said same
says should some such than that their them then there these they thing things think this those very
want well were what when where which while will with would yeah your"""
_COMMON_WORDS = frozenset(_COMMON.split())


@dataclass(frozen=True, slots=True)
class Sentence:
    edus: dict[int, Edu]  # by their numbers in the document
    text: str
    words: frozenset[str]
    weight: float


def summarize(tree: Tree, budget: int, size: Callable[[str], int]) -> list[Sentence]:
    """The opening sentence, and then those that add the most new words for their size.

    They come in the text's order, and fit the budget when joined by spaces.
    """
    check_budget(budget)
    outline = Outline(tree)
    sentences = _candidates(tree, outline, lambda text: size(text) <= budget)
    worth = _worth(outline)

    def gain(sentence: Sentence) -> float:
        new = math.fsum(worth.get(word, 0) for word in sentence.words)
        return sentence.weight * new / max(size(sentence.text), 1) ** 0.5

    queue = sorted((-gain(s) if k else -math.inf, k) for k, s in enumerate(sentences))
    chosen = []
    while queue:
        _, k = heapq.heappop(queue)
        sentence = sentences[k]
        if size(sentence.text) > budget:
            continue
        # Gains only fall as words are covered, so only that of the best needs working out again.
        if k and queue and (entry := (-gain(sentence), k)) > queue[0]:
            heapq.heappush(queue, entry)
            continue
        chosen.append(k)
        budget -= size(sentence.text) + size(" ")
        worth |= dict.fromkeys(sentence.words, 0.0)
    return [sentences[k] for k in sorted(chosen)]


def _candidates(tree: Tree, outline: Outline, fits: Callable[[str], bool]) -> list[Sentence]:
    """The sentences that can stand alone. One that is over the whole budget is shortened."""
    satellites = {(node.start, node.end): node for node in tree.walk() if node.role == "S"}
    depths = _satellite_depths(tree)
    found: list[Sentence] = []
    for span in standalone(outline):
        edus = {k: tree.edus[k] for k in range(*span)}
        if not fits(outline.prose.text(*span)):
            edus = shortened(outline, span, satellites)
        text = "".join(outline.prose.before(k) * (k > span[0]) + e.text for k, e in edus.items())
        if fits(text):
            weight = (1 + 0.3 / (1 + len(found) / 3)) * SATELLITE ** min(depths[slice(*span)])
            weight *= POINTS_BACK if _POINTS_BACK.match(text) else 1
            weight *= PERSONAL if _PERSONAL.search(text) else 1
            found.append(Sentence(edus, text, _words(text), weight))
    return found


def _satellite_depths(tree: Tree) -> list[int]:
    """For each EDU, how many satellites it lies in."""
    depths: list[int] = []
    path = [0]
    for node in tree.walk():
        path[node.depth + 1 :] = [path[node.depth] + (node.role == "S")]
        if not node.children:
            depths.append(path[-1])
    return depths


def _worth(outline: Outline) -> dict[str, float]:
    """A word is worth more if many sentences have it, if it comes early, or if the title has it."""
    counts: Counter[str] = Counter()
    first: dict[str, int] = {}
    for number, span in enumerate(outline.body()):
        words = _words(outline.prose.text(*span))
        counts.update(words)
        first |= dict.fromkeys((word for word in words if word not in first), number)
    title = _words(" ".join(outline.above(0)))
    return {
        word: (count - 0.9)
        * (1 + 2 / (1 + first[word] / 5))
        * (TITLE_WORD if word in title else 1)
        * (COMMON_WORD if len(word) <= 3 or word in _COMMON_WORDS else 1)
        for word, count in counts.items()
    }


def _words(text: str) -> frozenset[str]:
    return frozenset(word[:STEM] for word in _WORD.findall(text.lower()))
