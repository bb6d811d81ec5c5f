"""Parseval: how many of a predicted tree's spans a gold tree has too."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, groupby, pairwise

from rayem.core.errors import RayemError
from rayem.core.overlap import carry, shared_blocks
from rayem.core.relations import GUM, node_class, node_relation, set_of
from rayem.core.tree import Node, Span, Tree

LEVELS = ("sentence", "paragraph", "document")
ABOVE_SENTENCES = "above_sentences"  # the last two levels together
MIN_SHARED = 0.75  # Two trees are compared by characters if they share so much of the longer text.

Label = tuple[str, str]  # nuclearity and relation; one that a measure ignores is empty


@dataclass(frozen=True, slots=True)
class Counts:
    """Add them up over documents for a micro average. The scores run from 0 to 100."""

    matched: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, predicted: Collection[Hashable], gold: Collection[Hashable]) -> Counts:
        return cls(len(set(predicted) & set(gold)), len(predicted), len(gold))

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.matched + other.matched, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return 100 * self.matched / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.matched / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.matched / max(self.predicted + self.gold, 1)


def check_edus(predicted: Tree, gold: Tree) -> None:
    if len(predicted.edus) != len(gold.edus):
        raise RayemError(
            f"Document {gold.id!r} has {len(predicted.edus)} EDUs, but its gold tree has "
            f"{len(gold.edus)} ({gold.source}). Parse with the gold EDUs (--edus), "
            "or score with `evaluate --by-characters`."
        )


def all_counts(predicted: Tree, gold: Tree, by_characters: bool = False) -> dict[str, Counts]:
    """Every measure that this pair of trees allows, by name."""
    ours, theirs = edges(predicted, gold, by_characters)
    spans, truth = _placed(predicted, ours), _placed(gold, theirs)
    counts = {"span": Counts.of(spans, truth)}
    counts["rst_parseval"] = counts["span"] + Counts.of([*pairwise(ours)], [*pairwise(theirs)])
    relation_set = _set_of(gold)
    our_labels, their_labels = node_labels(predicted, relation_set), node_labels(gold, relation_set)
    for name in (name for name in our_labels if name in their_labels):
        counts[name] = Counts.of(
            list(zip(spans, our_labels[name], strict=True)),
            list(zip(truth, their_labels[name], strict=True)),
        )
    if by_characters:
        counts["segmentation"] = Counts.of(ours[:-1], theirs[:-1])
    elif letters(predicted) == letters(gold) != "":
        counts["segmentation"] = Counts.of(_offsets(predicted)[:-1], _offsets(gold)[:-1])

    # Gold boundaries come first, so that every system is broken down alike.
    known = [(gold, theirs), (predicted, ours)]
    sentences = next(([at[k] for k in t.sentences] for t, at in known if t.sentences), None)
    paragraphs = next(([at[k] for k in t.paragraphs] for t, at in known if t.paragraphs), [0])
    if sentences:
        for level in LEVELS:
            mine, right = (
                [span for span in side if _level(span, sentences, paragraphs) == level]
                for side in (spans, truth)
            )
            counts[level] = Counts.of(mine, right)
        counts[ABOVE_SENTENCES] = counts["paragraph"] + counts["document"]
    return counts


def node_labels(tree: Tree, relation_set: str = GUM) -> dict[str, list[Label]]:
    """For each labelled measure that the tree allows, what it compares at each span."""
    labels: dict[str, list[Label]] = {}
    patterns = [_pattern(roles) for roles in tree.nuclearity or []]
    classes = [node_class(names, relation_set) for names in tree.relations or []]
    if patterns or not tree.spans:
        labels["nuclearity"] = [(pattern, "") for pattern in patterns]
    if classes or not tree.spans:
        labels["relation"] = [("", name) for name in classes]
    if len(labels) == 2:
        # A treebank's file has only its finest names, which are read as `relations`.
        fine = map(node_relation, tree.fine_relations or tree.relations or [])
        labels["full"] = list(zip(patterns, classes, strict=True))
        labels["fine"] = list(zip(patterns, fine, strict=True))
    return labels


def names_fine_relations(tree: Tree) -> bool:
    labels = node_labels(tree, _set_of(tree))
    return labels.get("fine") != labels.get("full")


def relation_counts(
    predicted: Tree, gold: Tree, measure: str, by_characters: bool, min_confidence: float = 0
) -> dict[str, Counts]:
    """The measure `relation` or `fine`, divided by the relation that it compares.

    A predicted node with less confidence than the minimum counts as not predicted.
    """
    found: defaultdict[str, tuple[list[Hashable], ...]] = defaultdict(lambda: ([], []))
    places, relation_set = edges(predicted, gold, by_characters), _set_of(gold)
    for side, tree in enumerate((predicted, gold)):
        labels = node_labels(tree, relation_set)[measure]
        nodes: Iterable[tuple[Span, Label]] = zip(_placed(tree, places[side]), labels, strict=True)
        if side == 0 and tree.confidence:
            nodes = compress(nodes, (each >= min_confidence for each in tree.confidence))
        for span, (pattern, name) in nodes:
            found[name][side].append((span, pattern))
    return {name: Counts.of(*sides) for name, sides in found.items()}


def edges(predicted: Tree, gold: Tree, by_characters: bool) -> tuple[list[int], list[int]]:
    """Where each tree's EDUs start, and the last one ends, on a scale that the two share."""
    if not by_characters:
        check_edus(predicted, gold)
        return list(range(len(gold.edus) + 1)), list(range(len(gold.edus) + 1))
    ours, theirs = letters(predicted), letters(gold)
    blocks = shared_blocks(ours, theirs)
    shared = sum(size for _, _, size in blocks) / max(len(ours), len(theirs), 1)
    if shared < MIN_SHARED:
        raise RayemError(
            f"Document {gold.id!r} shares only {shared:.0%} of its characters with its gold tree "
            f"({gold.source}). Parse the same text, and keep it in the output."
        )
    return carry(_offsets(predicted), blocks, len(theirs)), _offsets(gold)


def letters(tree: Tree) -> str:
    """The text without white space, which tokenisers add and drop."""
    return "".join(_squeezed(edu.text) for edu in tree.edus)


def binarize(tree: Tree) -> Tree:
    """The tree with each wider node branching to the right."""
    rows: list[tuple[Span, str, Node, Node]] = []
    for node in tree.walk():
        last_nucleus = (node.nuclearity or "").rfind("N")
        for k, child in enumerate(node.children[:-1]):
            following = node.children[k + 1]
            roles = f"{child.role}{'N' if last_nucleus > k else 'S'}".replace("SS", "NN")
            rest = node.children[last_nucleus] if last_nucleus > k else following
            rows.append(((child.start, node.end), roles, child, rest))
    rows.sort(key=lambda row: (row[0][0], -row[0][1]))
    return replace(
        tree,
        spans=[row[0] for row in rows],
        nuclearity=tree.nuclearity and [row[1] for row in rows],
        relations=tree.relations and [[n.relation or "" for n in row[2:]] for row in rows],
        fine_relations=tree.fine_relations
        and [[n.fine_relation or "" for n in row[2:]] for row in rows],
        confidence=tree.confidence if len(rows) == len(tree.spans) else None,
    )


def _set_of(gold: Tree) -> str:
    return set_of(name for names in gold.relations or [] for name in names)


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).split())


def _offsets(tree: Tree) -> list[int]:
    return [0, *accumulate(len(_squeezed(edu.text)) for edu in tree.edus)]


def _placed(tree: Tree, at: Sequence[int]) -> list[Span]:
    return [(at[start], at[end]) for start, end in tree.spans]


def _pattern(nuclearity: str) -> str:
    """A wide node's roles as a binary node would have them: NNN is NN, and NSS is NS."""
    return "".join(role for role, _ in groupby(nuclearity)).ljust(2, nuclearity[0])


def _level(span: Span, sentences: Sequence[int], paragraphs: Sequence[int]) -> str:
    """The smallest kind of unit that holds the span."""
    for level, starts in (("sentence", sentences), ("paragraph", paragraphs)):
        if bisect_right(starts, span[0]) == bisect_right(starts, span[1] - 1):
            return level
    return "document"
