"""An encoder under the head, and how the two parse. It is the same for torch and for numpy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rayem.core.batch import Batch, Flags, Floats, Strings, offsets
from rayem.core.forest import Forest, rows_of
from rayem.core.halving import in_halves
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.models import calibration
from rayem.models.neural.analysis import NeuralAnalysis
from rayem.models.neural.head import Head
from rayem.models.neural.sections import parse_in_sections
from rayem.models.parser import Parser, best_labels

GROUP_WORDS, GPU_GROUP_WORDS = 40_000, 400_000  # parsed together, padding included


class Network(Parser):
    cuts_edus = True
    encoder: Any  # It has `by_sentence`, `chunk_words` and `forward`, as an `Encoder` does.
    head: Head
    calibration: Sequence[float] | None = None  # Without it, trees have no confidence.

    def spans(self, batch: Batch) -> Forest:
        return self.parse(batch).forest

    def parse(self, batch: Batch) -> LabelledTrees:
        return self.cut_and_parse(replace(batch, cuts=None)).trees

    def cut_and_parse(self, batch: Batch) -> Parsed:
        return self._parse_all(batch, self._parse)

    def teach(self, batch: Batch) -> Parsed:
        return self._parse_all(batch, partial(self._parse, soft=True))

    def _parse_all(self, batch: Batch, parse: Callable[[Batch], Parsed]) -> Parsed:
        if not self.head.arrays.on_gpu:
            return _in_groups(batch, GROUP_WORDS, parse)
        # A GPU's LSTM takes a step for each EDU of a group's longest document.
        order = np.argsort(np.diff(batch.edu_tokens[batch.document_edus]), kind="stable")
        return _in_groups(batch.take(order), GPU_GROUP_WORDS, parse).take(np.argsort(order))

    def analyse(self, batch: Batch) -> NeuralAnalysis:
        return NeuralAnalysis(self, batch, self.encoder, self.head)

    def calibrate(self, examples: Parsed) -> LabelledTrees:
        """Fit the confidence to these trees, and return the network's own over their EDUs."""
        groups = examples.batch.groups(GROUP_WORDS)
        parts = [part for group in groups for part in in_halves(self._with_evidence, group)]
        trees = LabelledTrees.join([parsed.trees for parsed, _ in parts])
        signs = np.concatenate([signs for _, signs in parts])
        teachers = examples.trees.confidence
        right: Flags | Floats = trees.agree_with(examples.trees)
        if teachers is not None and len(right):
            rows = rows_of(examples.trees.forest, trees.forest)
            right = calibration.discounted(right, teachers[rows])
        self.calibration = calibration.fit(signs, right)
        return trees

    def _parse(self, batch: Batch, soft: bool = False) -> Parsed:
        parts = []
        for (cut, trees), signs in in_halves(partial(self._with_evidence, soft=soft), batch):
            if self.calibration is not None:
                confidence = calibration.confidence(trees.forest, signs, self.calibration)
                trees = replace(trees, confidence=confidence)
            parts.append(Parsed(cut, trees))
        return Parsed.join(parts)

    def _with_evidence(self, batch: Batch, soft: bool = False) -> tuple[Parsed, Floats]:
        analysis = self.analyse(batch)
        if batch.cuts is not None:
            batch = batch.cut(analysis.edu_logits() > 0)
        forest, of_span = analysis.best_forest(batch)
        labels, of_class = best_labels(analysis.label_probabilities(batch, forest), self.labels)
        signs = calibration.evidence(batch, forest, of_span, of_class)
        splits = analysis.soft_splits(batch, forest) if soft else None
        trees = LabelledTrees(forest, Strings(labels, list(self.labels)), soft=splits)
        return Parsed(batch, trees), signs


def _in_groups(batch: Batch, words: int, parse: Callable[[Batch], Parsed]) -> Parsed:
    parts = [parse_in_sections(group, parse) for group in batch.groups(words)]
    if batch.cuts is not None:
        lengths = np.concatenate([np.diff(part.batch.edu_tokens) for part in parts])
        batch = replace(batch.with_edus(offsets(lengths)[:-1]), cuts=None)
    return Parsed(batch, LabelledTrees.join([part.trees for part in parts]))
