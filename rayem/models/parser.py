"""What every parser offers: the prior, a baseline, or a trained model of any family."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rayem.core.batch import Batch, Flags, Floats, Ints
from rayem.core.forest import NUCLEARITY, Forest, holds
from rayem.core.labelled import LabelledTrees, Parsed, without_fine
from rayem.decode.charts import Charts, bounded_charts, cell_offsets, cells
from rayem.models.prior.confidence import prior_confidence
from rayem.models.prior.nuclearity import nuclearity
from rayem.models.prior.weights import CueWeights, cue_weights

# A parser that gives only its best answer is taken to be this sure of it. About so many of the
# prior's spans are right.
CONFIDENCE = 0.65
MAX_UNITS = 160  # A chart is cubic, so a longer run of units is first cut at its highest gaps.
INSPECTED_WORDS = 20_000  # at a time


class Parser(ABC):
    labels: Sequence[str] = NUCLEARITY  # what it can call a node; see `LabelledTrees`
    provenance: Mapping[str, str | None] = {}  # the annotator and language of its training corpus
    languages: Sequence[str] | None = None  # those that it was trained on; None for any
    cue_weights: CueWeights = cue_weights()
    cuts_edus = False  # It has learned to find EDUs from bare words.
    reads_text = False  # It takes a batch with `texts`, cut into EDUs that it may change.

    @abstractmethod
    def spans(self, batch: Batch) -> Forest:
        """The best trees over the batch's own EDUs, without labels."""

    def parse(self, batch: Batch) -> LabelledTrees:
        """Those trees with labels. Unless a family knows better, the prior's cues vote on them."""
        forest = self.spans(batch)
        return LabelledTrees.with_nuclearity(forest, nuclearity(batch, forest, self.cue_weights))

    def cut_and_parse(self, batch: Batch) -> Parsed:
        """From tokens to trees. EDUs are cut on the way, where `batch.cuts` leaves them open."""
        if batch.cuts is not None:
            batch = batch.cut(self.edu_starts(batch))
        return Parsed(batch, self.parse(batch))

    def teach(self, batch: Batch) -> Parsed:
        """Like `cut_and_parse`, with soft splits if it has probabilities for them."""
        return self.cut_and_parse(batch)

    def with_confidence(self, parsed: Parsed, language: str | None) -> Parsed:
        """A teacher's trees need one, or its student is calibrated as if they were gold."""
        batch, trees = parsed
        if trees.confidence is None:
            trees = replace(trees, confidence=prior_confidence(batch, trees.forest, language))
        return Parsed(batch, trees)

    def edu_starts(self, batch: Batch) -> Flags:
        """[tokens] which open an EDU. A parser that cannot tell keeps the batch's own."""
        starts = np.zeros(batch.edu_tokens[-1], bool)
        starts[batch.edu_tokens[:-1]] = True
        return starts

    def analyse(self, batch: Batch) -> Analysis:
        """Its probabilities, which a committee adds to those of other parsers."""
        return Analysis(self, batch)

    def for_parsing(self, device: str) -> Parser:
        """This parser on that device, never to be trained again."""
        return self

    def too_wide(self, batch: Batch, most: int) -> Ints:
        """The documents that would need a chart of over `most` units."""
        return np.zeros(0, int)

    def refusals(self, batch: Batch) -> dict[int, str]:
        """The documents for which it has no tree, each with the reason."""
        return {}

    def scored_spans(self, batch: Batch, max_edus: int) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The starts, ends and scores of spans of up to so many EDUs, for `rayem inspect`."""
        first = 0
        for group in batch.groups(INSPECTED_WORDS):
            allowed, _ = bounded_charts(group.opens, self.spans(group), MAX_UNITS)
            start, end, width, _ = cells(allowed)
            probabilities = self.analyse(group).span_probabilities(group, allowed)
            units = np.repeat(allowed.units, np.diff(cell_offsets(allowed)))
            kept = (width > 1) & (width < units) & (end - start <= max_edus)
            yield first + start[kept], first + end[kept], probabilities[kept]
            first += len(group.opens)


class Analysis:
    """A parser's probabilities for a batch. The methods take it again, perhaps with other EDUs."""

    def __init__(self, parser: Parser, batch: Batch) -> None:
        self.parser, self.batch = parser, batch

    def edu_probabilities(self) -> Floats:
        """[tokens] that each token opens an EDU."""
        starts = self.parser.edu_starts(self.batch)
        return np.where(starts, CONFIDENCE, 1 - CONFIDENCE).astype(np.float32)

    def span_probabilities(self, batch: Batch, allowed: Charts) -> Floats:
        """That each of `cells(allowed)` is a node."""
        spans = cells(allowed)
        return holds(self.parser.spans(batch), spans.start, spans.end) * np.float32(CONFIDENCE)

    def label_probabilities(self, batch: Batch, forest: Forest) -> Floats:
        """[EDUs, the parser's labels] for each row of any forest over the batch."""
        votes = nuclearity(batch, forest, self.parser.cue_weights)
        return np.eye(len(NUCLEARITY), dtype=np.float32)[votes] * np.float32(CONFIDENCE)


def best_labels(probabilities: Floats, labels: Sequence[str]) -> tuple[Ints, Floats]:
    """Each row's likeliest label within its likeliest class, and the probability of that class."""
    classes = np.array(list(map(without_fine, labels)))
    together = (classes[:, None] == classes).astype(np.float32)
    of_class = probabilities @ together
    best = (probabilities * together[of_class.argmax(1)]).argmax(1)
    return best, of_class.max(1)
