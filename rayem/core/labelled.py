"""A batch's trees with their nuclearity and relations, as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rayem.core.batch import Ints, Strings
from rayem.core.forest import NUCLEARITY, Forest


@dataclass(frozen=True)
class LabelledTrees:
    """Each row of the forest has a label: "NS:elaboration", "NS" alone, or "" if it has none."""

    forest: Forest
    labels: Strings

    @staticmethod
    def unlabelled(forest: Forest) -> LabelledTrees:
        return LabelledTrees(forest, Strings(np.zeros(len(forest), np.int32), [""]))

    @staticmethod
    def with_nuclearity(forest: Forest, nuclearity: Ints) -> LabelledTrees:
        return LabelledTrees(forest, Strings(nuclearity, list(NUCLEARITY)))

    def take(self, rows: Ints) -> LabelledTrees:
        """The rows must make up whole documents."""
        return LabelledTrees(self.forest[rows], self.labels.take(rows))

    @staticmethod
    def join(parts: Sequence[LabelledTrees]) -> LabelledTrees:
        forest = np.concatenate([part.forest for part in parts])
        return LabelledTrees(forest, Strings.join([part.labels for part in parts]))


def label_of(nuclearity: str, relation: str | None) -> str:
    return f"{nuclearity}:{relation}" if relation else nuclearity


def nuclearity_of(label: str) -> str:
    return label[:2]


def relation_of(label: str) -> str:
    return label[3:]


def child_relations(label: str) -> list[str]:
    """A name for each child: `span` for the nucleus beside a satellite, else the class."""
    roles = nuclearity_of(label)
    return ["span" if role == "N" and "S" in roles else relation_of(label) for role in roles]
