"""What every parser offers: the prior, a baseline, or a trained model of any family."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from rayem.core.batch import Batch, Floats, Ints
from rayem.core.forest import NUCLEARITY, Forest, holds
from rayem.core.labelled import LabelledTrees
from rayem.decode.charts import Charts, bounded_charts, cell_offsets, cells
from rayem.models.prior.nuclearity import nuclearity
from rayem.models.prior.weights import CueWeights, cue_weights

# Given many sentences' words, the positions in each that open an EDU.
Segment = Callable[[Sequence[Sequence[str]]], list[list[int]]]

# A parser that gives only its best answer is taken to be this sure of it. About so many of the
# prior's spans are right.
CONFIDENCE = 0.65
MAX_UNITS = 160  # A chart is cubic, so a longer run of units is first cut at its highest gaps.
INSPECTED_WORDS = 20_000  # at a time


class Parser(ABC):
    labels: Sequence[str] = NUCLEARITY  # what it can call a node; see `LabelledTrees`
    provenance: Mapping[str, str | None] = {}  # the annotator and language of its training corpus
    cue_weights: CueWeights = cue_weights()

    @abstractmethod
    def spans(self, batch: Batch) -> Forest:
        """The best trees over the batch's own EDUs, without labels."""

    def parse(self, batch: Batch) -> LabelledTrees:
        """Those trees with labels. Unless a family knows better, the prior's cues vote on them."""
        forest = self.spans(batch)
        return LabelledTrees.with_nuclearity(forest, nuclearity(batch, forest, self.cue_weights))

    @property
    def segment(self) -> Segment | None:
        """Its way of cutting EDUs from bare words, if it has learned one."""
        return None

    def analyse(self, batch: Batch) -> Analysis:
        """Its probabilities, which a committee adds to those of other parsers."""
        return Analysis(self, batch)

    def for_parsing(self, device: str) -> Parser:
        """This parser on that device, never to be trained again."""
        return self

    def too_wide(self, batch: Batch, most: int) -> Ints:
        """The documents that would need a chart of over `most` units."""
        return np.zeros(0, int)

    def scored_spans(self, batch: Batch, max_edus: int) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The starts, ends and scores of spans of up to so many EDUs, for `rayem inspect`."""
        first = 0
        for group in batch.groups(INSPECTED_WORDS):
            allowed, _ = bounded_charts(group.opens, self.spans(group), MAX_UNITS)
            start, end, width, _ = cells(allowed)
            chances = self.analyse(group).span_chances(group, allowed)
            units = np.repeat(allowed.units, np.diff(cell_offsets(allowed)))
            kept = (width > 1) & (width < units) & (end - start <= max_edus)
            yield first + start[kept], first + end[kept], chances[kept]
            first += len(group.opens)


class Analysis:
    """A parser's probabilities for a batch. The methods take it again, perhaps with other EDUs."""

    def __init__(self, parser: Parser, batch: Batch) -> None:
        self.parser, self.batch = parser, batch

    def edu_chances(self) -> Floats:
        """[tokens] that each token opens an EDU."""
        starts, segment = self.batch.edu_tokens[:-1], self.parser.segment
        if segment:
            edges, words = self.batch.sentence_tokens, self.batch.words
            text = [words.values[code] for code in words.codes.tolist()]
            cuts = segment([text[a:b] for a, b in pairwise(edges)])
            starts = np.concatenate([np.add(at, cut) for at, cut in zip(edges, cuts, strict=False)])
        chances = np.full(self.batch.edu_tokens[-1], 1 - CONFIDENCE, np.float32)
        chances[starts] = CONFIDENCE
        return chances

    def span_chances(self, batch: Batch, allowed: Charts) -> Floats:
        """That each of `cells(allowed)` is a node."""
        spans = cells(allowed)
        return holds(self.parser.spans(batch), spans.start, spans.end) * np.float32(CONFIDENCE)

    def label_chances(self, batch: Batch, forest: Forest) -> Floats:
        """[EDUs, the parser's labels] for each row of any forest over the batch."""
        votes = nuclearity(batch, forest, self.parser.cue_weights)
        return np.eye(len(NUCLEARITY), dtype=np.float32)[votes] * np.float32(CONFIDENCE)
