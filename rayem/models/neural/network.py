"""An encoder under the head, and how the two parse. It is the same for torch and for numpy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rayem.core.batch import Batch, Strings
from rayem.core.forest import Forest
from rayem.core.labelled import LabelledTrees
from rayem.models.neural.analysis import NeuralAnalysis
from rayem.models.neural.arrays import Array
from rayem.models.neural.head import Head
from rayem.models.neural.sections import parse_in_sections
from rayem.models.neural.segmenter import Segmenter
from rayem.models.neural.sentences import Sentences
from rayem.models.parser import Parser

GROUP_WORDS, GPU_GROUP_WORDS = 40_000, 400_000  # parsed together, padding included
GPU_CHUNK_WORDS = 65_536


class Network(Parser):
    encoder: Any  # It has `chunk_words` and `forward`, as an `Encoder` does.
    head: Head
    lasting_segmenter: Segmenter | None = None

    def spans(self, batch: Batch) -> Forest:
        return self.parse(batch).forest

    def parse(self, batch: Batch) -> LabelledTrees:
        if not self.head.arrays.on_gpu:
            return self._parse_groups(batch, GROUP_WORDS)
        # A GPU's LSTM takes a step for each EDU of a group's longest document.
        order = np.argsort(np.diff(batch.edu_tokens[batch.document_edus]), kind="stable")
        trees = self._parse_groups(batch.take(order), GPU_GROUP_WORDS)
        rows, labels = np.argsort(batch.edus_of(order)), trees.labels
        return LabelledTrees(trees.forest[rows], Strings(labels.codes[rows], labels.values))

    def analyse(self, batch: Batch) -> NeuralAnalysis:
        return NeuralAnalysis(self, batch)

    @property
    def segment(self) -> Segmenter:
        """Only a parser whose weights are final may keep vectors from one call to the next."""
        return self.lasting_segmenter or Segmenter(self)

    def encode(self, sentences: Sentences) -> Iterator[tuple[int, Array]]:
        """The words' vectors in chunks, each with the place of its first word."""
        size = GPU_CHUNK_WORDS if self.head.arrays.on_gpu else self.encoder.chunk_words
        return ((first, self.encoder.forward(chunk)) for first, chunk in sentences.chunks(size))

    def _parse_groups(self, batch: Batch, words: int) -> LabelledTrees:
        groups = batch.groups(words)
        return LabelledTrees.join([parse_in_sections(group, self._parse) for group in groups])

    def _parse(self, batch: Batch) -> LabelledTrees:
        analysis = self.analyse(batch)
        forest = analysis.best_forest()
        labels = analysis.label_chances(batch, forest).argmax(1)
        return LabelledTrees(forest, Strings(labels, list(self.labels)))
