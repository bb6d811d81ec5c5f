"""The guide tree: the prior's, after what has been learned is added to the heights of its gaps."""

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import DOCUMENT, EDU, Batch, Flags
from rayem.core.forest import Forest
from rayem.decode.charts import Charts, charts
from rayem.models.paper.guided.settings import GuidedSettings
from rayem.models.paper.guided.topics import Topics, likeness, sentence_vectors
from rayem.models.paper.guided.word_cues import WordCues, has_layout
from rayem.models.paper.vectors import WordVectors
from rayem.models.prior.gaps import NO_SYNTAX, Gaps
from rayem.models.prior.headings import BODY, gap_levels
from rayem.models.prior.prior import prior_heights, trees_from
from rayem.models.prior.weights import CueWeights


class Guide(nn.Module):
    def __init__(self, settings: GuidedSettings) -> None:
        super().__init__()
        self.settings = settings
        self.topics = Topics(settings.topic_width) if settings.topic_weight else None
        # Stored models have the word cues under this name.
        self.strengths = WordCues() if settings.syntax_weight or settings.layout_weight else None

    @torch.no_grad()
    def forward(self, batch: Batch, vectors: WordVectors, cues: CueWeights) -> Forest:
        settings, gaps = self.settings, Gaps(batch)
        heights = prior_heights(gaps, cues)
        if self.topics:
            heights[gaps.sentences] -= settings.topic_weight * likeness(gaps, self.topics(gaps))
        if settings.vector_weight and vectors.lexicon["kind"] != "hashed":
            means = sentence_vectors(gaps, vectors(batch.words.values), batch.words.codes)
            heights[gaps.sentences] -= settings.vector_weight * likeness(gaps, means)
        weights = np.where(
            batch.opens == EDU,
            settings.syntax_weight * (gaps.schemes == NO_SYNTAX),
            settings.layout_weight * ~has_layout(batch),
        )
        if self.strengths and weights.any():
            heights += weights * self.strengths(batch).cpu().numpy()
        return trees_from(batch, heights, cues)

    def losses(self, batch: Batch, positive: Forest, cues: CueWeights) -> list[Tensor]:
        gaps = Gaps(batch)
        losses = [self.topics.loss(gaps)] if self.topics else []
        if self.strengths:
            every = np.ones(len(batch), bool)
            bare = prior_heights(Gaps(batch.without_syntax(every).without_layout(every)), cues)
            losses.append(self.strengths.loss(gaps, bare, positive, cues))
        return losses


def charts_below(batch: Batch, guide: Forest, settings: GuidedSettings) -> tuple[Charts, Flags]:
    """The charts in which the scorer may depart from the guide, and the rows that it may not.

    The guide's sections and its nodes of over `guide_reach` EDUs stand, so cost is linear.
    """
    fixed = (guide.sum(1) > settings.guide_reach) | (gap_levels(batch) > BODY)
    allowed = charts(
        np.where(fixed, DOCUMENT, batch.opens),
        sentences=settings.sentence_boundaries,
        paragraphs=settings.paragraph_boundaries,
    )
    document = np.searchsorted(batch.document_edus, allowed.cuts[allowed.first], "right") - 1
    return allowed._replace(document=document), fixed
