"""The paper's parser with a guide tree inside its score, a segmenter beside it, or both."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from rayem.core.batch import Batch, Ints
from rayem.core.forest import Forest
from rayem.core.labelled import LabelledTrees
from rayem.models.paper.features import Labels
from rayem.models.paper.guided.guide import Guide, charts_below
from rayem.models.paper.guided.segmenter import Segmenter
from rayem.models.paper.guided.settings import GuidedSettings
from rayem.models.paper.network import Encoded, PaperParser
from rayem.models.paper.vectors import WordVectors
from rayem.models.parser import Segment


class GuidedParser(PaperParser):
    family, Settings = "guided", GuidedSettings
    settings: GuidedSettings

    def __init__(self, settings: GuidedSettings, syntax: Labels, vectors: WordVectors) -> None:
        super().__init__(settings, syntax, vectors)
        self.guide = Guide(settings) if settings.guide_bonus else None
        width = settings.segmenter_width
        self.segmenter = Segmenter(width, syntax) if settings.parser_free else None

    @property
    def segment(self) -> Segment | None:
        return self.segmenter.cut if self.segmenter else None

    def encode(self, batch: Batch) -> Encoded:
        encoded = super().encode(batch)
        if not self.guide:
            return encoded
        guide = self.guide(batch, self.features.vectors, self.cue_weights)
        return replace(encoded, favoured=((guide, self.settings.guide_bonus),))

    def decode(
        self, encoded: Encoded, *, paragraphs: bool = True, avoid: Forest | None = None
    ) -> Forest:
        if not self.guide:
            return super().decode(encoded, paragraphs=paragraphs, avoid=avoid)
        [(guide, _)] = encoded.favoured
        allowed, fixed = charts_below(encoded.batch, guide, self.settings)
        return np.where(fixed[:, None], guide, self._best(encoded, allowed, avoid))

    def loss(self, batch: Batch, targets: LabelledTrees, rng: np.random.Generator) -> Tensor:
        total = super().loss(batch, targets, rng)
        if self.guide:
            total = sum(self.guide.losses(batch, targets.forest, self.cue_weights), total)
        return total + self.segmenter.loss(batch) if self.segmenter else total

    def too_wide(self, batch: Batch, most: int) -> Ints:
        """A guide keeps every chart small."""
        return np.zeros(0, int) if self.guide else super().too_wide(batch, most)
