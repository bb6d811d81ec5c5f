"""A batch's trees with their nuclearity and relations, as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple
from urllib.parse import unquote

import numpy as np

from rayem.core.batch import Batch, Flags, Floats, Ints, Strings
from rayem.core.forest import NUCLEARITY, Forest, rows_of

FINE = ">"  # stands between a class and a fine relation. In a name, it is written as in a URL.


@dataclass(frozen=True)
class SoftSplits:
    """For each row of a forest, the likeliest splits of its span as a teacher saw them."""

    KEPT: ClassVar[int] = 8
    distances: Ints  # [rows, KEPT] in EDUs, from the row's own split
    shares: Floats  # [rows, KEPT] which add up to 1

    @classmethod
    def certain(cls, rows: int) -> SoftSplits:
        shares = np.zeros((rows, cls.KEPT), np.float32)
        shares[:, 0] = 1
        return cls(np.zeros(shares.shape, np.int32), shares)

    def take(self, rows: Ints) -> SoftSplits:
        return SoftSplits(self.distances[rows], self.shares[rows])

    @staticmethod
    def join(parts: Sequence[SoftSplits]) -> SoftSplits:
        distances, shares = [part.distances for part in parts], [part.shares for part in parts]
        return SoftSplits(np.concatenate(distances), np.concatenate(shares))


@dataclass(frozen=True)
class LabelledTrees:
    """Each row of the forest has a label, which is "" if nothing is known of it.

    A label is as full as "NS:causal>causal-cause", or stops after the class or the nuclearity.
    """

    forest: Forest
    labels: Strings
    confidence: Floats | None = None  # that each row's span, nuclearity and class are right
    soft: SoftSplits | None = None  # Without them, a student takes each split as certain.

    @staticmethod
    def unlabelled(forest: Forest) -> LabelledTrees:
        return LabelledTrees(forest, Strings(np.zeros(len(forest), np.int32), [""]))

    @staticmethod
    def with_nuclearity(forest: Forest, nuclearity: Ints) -> LabelledTrees:
        return LabelledTrees(forest, Strings(nuclearity, list(NUCLEARITY)))

    def take(self, rows: Ints) -> LabelledTrees:
        """The rows must make up whole documents."""
        confidence = None if self.confidence is None else self.confidence[rows]
        soft = self.soft and self.soft.take(rows)
        return LabelledTrees(self.forest[rows], self.labels.take(rows), confidence, soft)

    @staticmethod
    def join(parts: Sequence[LabelledTrees]) -> LabelledTrees:
        """Beside parts that have a confidence or soft splits, those without count as certain."""
        confidence = soft = None
        if any(part.confidence is not None for part in parts):
            confidence = np.concatenate(
                [np.ones(len(p.forest)) if p.confidence is None else p.confidence for p in parts]
            )
        if any(part.soft for part in parts):
            soft = SoftSplits.join([p.soft or SoftSplits.certain(len(p.forest)) for p in parts])
        return LabelledTrees(
            np.concatenate([part.forest for part in parts]),
            Strings.join([part.labels for part in parts]),
            confidence,
            soft,
        )

    def agree_with(self, other: LabelledTrees) -> Flags:
        """For each inner node, whether `other` has its span, with a label that does not differ.

        Labels are compared by nuclearity, and by class where both sides name one.
        """
        rows = rows_of(other.forest, self.forest)
        inner = self.forest[:, 0] > 0
        same = compatible(list(map(without_fine, self.labels.values)), other.labels.values)
        return (rows >= 0) & same[self.labels.codes[inner], other.labels.codes[rows]]


class Parsed(NamedTuple):
    """Documents with their trees."""

    batch: Batch
    trees: LabelledTrees

    def take(self, documents: Ints) -> Parsed:
        return Parsed(self.batch.take(documents), self.trees.take(self.batch.edus_of(documents)))

    @staticmethod
    def join(parts: Sequence[Parsed]) -> Parsed:
        if len(parts) == 1:
            return parts[0]
        batches, trees = zip(*parts, strict=True)
        return Parsed(Batch.join(batches), LabelledTrees.join(trees))


def label_of(nuclearity: str, relation_class: str, fine: str) -> str:
    names = (name.replace("%", "%25").replace(FINE, "%3E") for name in (relation_class, fine))
    return f"{nuclearity}:{FINE.join(dict.fromkeys(names))}"


def nuclearity_of(label: str) -> str:
    return label[:2]


def without_fine(label: str) -> str:
    return label.partition(FINE)[0]


def class_of(label: str) -> str:
    return unquote(without_fine(label)[3:])


def fine_of(label: str) -> str:
    return unquote(label.partition(FINE)[2]) or class_of(label)


def for_children(label: str, relation: str) -> list[str]:
    """A name for each child: `span` for the nucleus beside a satellite, else the relation."""
    roles = nuclearity_of(label)
    return ["span" if role == "N" and "S" in roles else relation for role in roles]


def compatible(given: Sequence[str], known: Sequence[str]) -> Flags:
    """[given, known] whether both say the same, as far as both say anything."""
    depths = nuclearity_of, class_of, lambda label: label.partition(FINE)[2]
    found = np.ones((len(given), len(known)), bool)
    for part in depths:
        ours, theirs = (np.array(list(map(part, side)), str) for side in (given, known))
        found &= (ours[:, None] == theirs) | (ours[:, None] == "") | (theirs == "")
    return found


def nearest(given: Sequence[str], known: Sequence[str]) -> Flags:
    """[given, known] the compatible labels, or failing those the same class, or nuclearity."""
    found = compatible(given, known)
    for shorter in (without_fine, nuclearity_of):
        found |= ~found.any(1, keepdims=True) & compatible(list(map(shorter, given)), known)
    return found
