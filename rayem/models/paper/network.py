"""The paper's parser: from a batch of documents to span scores, trees and the margin loss."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Batch, Floats, Ints
from rayem.core.errors import UsageError
from rayem.core.forest import Forest, unsplit
from rayem.core.halving import in_halves
from rayem.core.labelled import LabelledTrees
from rayem.decode.charts import Charts, charts
from rayem.models.paper import vectors as word_vectors
from rayem.models.paper.decoder import Bonuses, decode
from rayem.models.paper.encoder import Encoder
from rayem.models.paper.features import Labels, SevenFeatures
from rayem.models.paper.margin import margin_loss
from rayem.models.paper.negatives import random_trees
from rayem.models.paper.scorer import SpanScorer
from rayem.models.paper.settings import PaperSettings
from rayem.models.paper.vectors import WordVectors
from rayem.models.trainable import Trainable, TrainingFacts


class PaperParser(Trainable):
    family = "paper"
    Settings: ClassVar[type[PaperSettings]] = PaperSettings
    settings: PaperSettings

    def __init__(self, settings: PaperSettings, syntax: Labels, vectors: WordVectors) -> None:
        super().__init__(settings)
        self.features = SevenFeatures(settings, syntax, vectors)
        self.encoder = Encoder(settings.edu_width, settings.lstm_width, settings.mlp_width)
        self.scorer = SpanScorer(settings.mlp_width, settings.mlp_dropout)

    def encode(self, batch: Batch) -> Tensor:
        """g, as [EDUs + documents, mlp_width]: see `Encoder`."""
        return self.encoder(self.features(batch), batch.document_edus)

    def decode(
        self, batch: Batch, g: Tensor, allowed: Charts, tree: Forest | None = None, bonus: float = 0
    ) -> Forest:
        """The best trees, without the scorer's dropout. Each span of `tree` earns the bonus."""
        favoured = unsplit(batch.opens) if tree is None else tree
        bonuses = Bonuses(self.settings.locality, favoured, float(bonus))
        return decode(self.scorer, g, batch.opens, allowed, bonuses)

    def best_trees(self, batch: Batch) -> Forest:
        return self.decode(batch, self.encode(batch), self._charts(batch))

    @torch.no_grad()
    def spans(self, batch: Batch) -> Forest:
        self.eval()
        return np.concatenate(in_halves(self.best_trees, batch))

    def loss(self, batch: Batch, targets: LabelledTrees, rng: np.random.Generator) -> Tensor:
        if share := self.settings.hide_syntax:
            batch = batch.without_syntax(rng.random(len(batch)) < share)
        g, positive = self.encode(batch), targets.forest
        negatives = self.negatives(batch, g, positive, rng)
        return margin_loss(self.scorer, g, batch.document_edus, positive, negatives)

    def negatives(
        self, batch: Batch, g: Tensor, positive: Forest, rng: np.random.Generator
    ) -> Ints:
        """[negatives, EDUs, 2]: the decoder's best under the margin, then random trees."""
        settings = self.settings
        count = settings.negatives - settings.hard_negative
        trees = random_trees(batch.opens, batch.document_edus, count, settings.unbounded_share, rng)
        if not settings.hard_negative:
            return trees
        # Every tree has as many spans, so 1 more outside the positive ranks like 1 less inside it.
        best = self.decode(batch, g, self._charts(batch, paragraphs=False), positive, -1.0)
        return np.concatenate([best[None], trees])

    def too_wide(self, batch: Batch, most: int) -> Ints:
        needed = self._charts(batch)
        return np.unique(needed.document[needed.units > most])

    def scored_spans(self, batch: Batch, max_edus: int) -> Iterator[tuple[Ints, Ints, Floats]]:
        """By the network's score alone, with no boundaries, as in the paper's Table 4."""
        edges = batch.document_edus
        document = np.repeat(np.arange(len(batch)), np.diff(edges))
        with torch.no_grad():
            g = self.eval().encode(batch)
        for width in range(2, min(max_edus, np.diff(edges).max()) + 1):
            starts = np.flatnonzero(np.arange(len(document)) + width <= edges[document + 1])
            rows = starts + document[starts]
            yield starts, starts + width, self.scorer(g, rows, rows + width).detach().numpy()

    @classmethod
    def check(cls, settings: PaperSettings, exists: Callable[[str], bool]) -> None:
        if word_vectors.is_file(settings.vectors) and not exists(settings.vectors):
            raise UsageError(
                f"vectors={settings.vectors}: no such file, and not hashed or hf:NAME."
            )

    @classmethod
    def needs_words(cls, settings: PaperSettings) -> int:
        return settings.vocabulary if word_vectors.is_file(settings.vectors) else 0

    @classmethod
    def create(
        cls, settings: PaperSettings, facts: TrainingFacts, start: Self | None = None
    ) -> Self:
        syntax = Labels(list(facts.tags), list(facts.dependencies))
        return cls(settings, syntax, word_vectors.chosen(settings, facts))

    def describe(self) -> dict[str, Any]:
        return {"labels": asdict(self.features.labels), "lexicon": self.features.vectors.lexicon}

    @classmethod
    def restore(cls, settings: PaperSettings, description: Mapping[str, Any], tensors: Any) -> Self:
        vectors = WordVectors(tensors["features.vectors.table"], description["lexicon"])
        return cls(settings, Labels(**description["labels"]), vectors)

    def _charts(self, batch: Batch, paragraphs: bool = True) -> Charts:
        return charts(
            batch.opens,
            sentences=self.settings.sentence_boundaries,
            paragraphs=paragraphs and self.settings.paragraph_boundaries,
        )
