"""The paper's parser with a guide tree inside its score, a segmenter beside it, or both."""

import numpy as np
import torch

from rayem.core.batch import DOCUMENT, EDU, Batch, Flags, Ints
from rayem.core.forest import Forest
from rayem.decode.charts import charts
from rayem.legacy.guided.segmenter import Segmenter
from rayem.legacy.guided.topics import Topics, sentence_vectors, similarity
from rayem.legacy.guided.word_cues import WordCues, has_layout
from rayem.models.paper.features import Labels
from rayem.models.paper.network import PaperParser
from rayem.models.paper.settings import PaperSettings
from rayem.models.paper.vectors import WordVectors
from rayem.models.prior.gaps import NO_SYNTAX, Gaps
from rayem.models.prior.headings import BODY, gap_levels
from rayem.models.prior.prior import prior_heights, trees_from


class GuidedSettings(PaperSettings):
    guide_bonus: float  # This is added to each span of the guide tree. 0 means no guide.
    guide_reach: int  # The guide's nodes of more EDUs are kept.
    topic_width: int
    topic_weight: float  # weighs cohesion by the learned topic vectors
    vector_weight: float  # weighs cohesion by pretrained vectors
    syntax_weight: float  # weighs word cues inside sentences that have no syntax
    layout_weight: float  # weighs word cues in text without paragraph breaks
    parser_free: bool  # whether it has a segmenter
    segmenter_width: int

    @property
    def cuts_edus(self) -> bool:
        return self.parser_free


class GuidedParser(PaperParser):
    family, Settings = "guided", GuidedSettings
    settings: GuidedSettings

    def __init__(self, settings: GuidedSettings, syntax: Labels, vectors: WordVectors) -> None:
        super().__init__(settings, syntax, vectors)
        self.guide = torch.nn.ModuleDict()
        if settings.guide_bonus and settings.topic_weight:
            self.guide["topics"] = Topics(settings.topic_width)
        if settings.guide_bonus and (settings.syntax_weight or settings.layout_weight):
            self.guide["strengths"] = WordCues()
        width = settings.segmenter_width
        self.segmenter = Segmenter(width, syntax) if settings.parser_free else None
        self.cuts_edus = settings.parser_free

    def edu_starts(self, batch: Batch) -> Flags:
        return self.segmenter.cut(batch) if self.segmenter else super().edu_starts(batch)

    def best_trees(self, batch: Batch) -> Forest:
        """The guide's sections, and its nodes of over `guide_reach` EDUs, are kept as they are."""
        settings = self.settings
        if not settings.guide_bonus:
            return super().best_trees(batch)
        guide = self.guide_trees(batch)
        fixed = (guide.sum(1) > settings.guide_reach) | (gap_levels(batch) > BODY)
        allowed = charts(
            np.where(fixed, DOCUMENT, batch.opens),
            sentences=settings.sentence_boundaries,
            paragraphs=settings.paragraph_boundaries,
        )
        document = np.searchsorted(batch.document_edus, allowed.cuts[allowed.first], "right") - 1
        allowed = allowed._replace(document=document)
        best = self.decode(batch, self.encode(batch), allowed, guide, settings.guide_bonus)
        return np.where(fixed[:, None], guide, best)

    def guide_trees(self, batch: Batch) -> Forest:
        """The prior's trees, after what the model learned is added to the heights of the gaps."""
        settings, gaps, vectors = self.settings, Gaps(batch), self.features.vectors
        heights = prior_heights(gaps, self.cue_weights)
        if "topics" in self.guide:
            topics = self.guide["topics"](gaps)
            heights[gaps.sentences] -= settings.topic_weight * similarity(gaps, topics)
        if settings.vector_weight and vectors.lexicon["kind"] != "hashed":
            means = sentence_vectors(gaps, vectors(batch.words.values), batch.words.codes)
            heights[gaps.sentences] -= settings.vector_weight * similarity(gaps, means)
        weights = np.where(
            batch.opens == EDU,
            settings.syntax_weight * (gaps.schemes == NO_SYNTAX),
            settings.layout_weight * ~has_layout(batch),
        )
        if weights.any():
            heights += weights * self.guide["strengths"](batch).cpu().numpy()
        return trees_from(batch, heights, self.cue_weights)

    def too_wide(self, batch: Batch, most: int) -> Ints:
        """A guide keeps every chart small."""
        return np.zeros(0, int) if self.settings.guide_bonus else super().too_wide(batch, most)
