"""The whole model: from a batch of documents to span scores and trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Batch, Floats
from rayem.core.forest import Forest
from rayem.decode.charts import bonuses, charts
from rayem.decode.device import decode
from rayem.models.paper.encoder import Encoder
from rayem.models.paper.features import Labels, SevenFeatures
from rayem.models.paper.guided.guide import Guide, charts_below
from rayem.models.paper.guided.segmenter import Segmenter
from rayem.models.paper.scorer import SpanScorer
from rayem.models.paper.settings import ModelSettings
from rayem.models.paper.vectors import WordVectors

# From sentences' words to, for each sentence, the tokens that open an EDU.
Segment = Callable[[Sequence[Sequence[str]]], list[list[int]]]


@dataclass(frozen=True)
class Reading:
    """What the network makes of a batch, before any span is scored."""

    batch: Batch
    g: Tensor  # [EDUs + documents, mlp_width]; see `Encoder`
    guide: Forest | None = None  # the tree whose spans earn `guide_bonus`


class Model(nn.Module):
    def __init__(self, settings: ModelSettings, labels: Labels, vectors: WordVectors) -> None:
        super().__init__()
        self.settings = settings
        self.labels = labels
        self.lexicon = vectors.lexicon
        self.provenance: dict[str, str | None] = {}  # the training corpus's annotator and scheme
        self.features = SevenFeatures(settings, labels, vectors)
        self.encoder = Encoder(settings.edu_width, settings.lstm_width, settings.mlp_width)
        self.scorer = SpanScorer(settings.mlp_width, settings.mlp_dropout)
        self.guide = Guide(settings) if settings.guide_bonus else None
        self.segmenter = (
            Segmenter(settings.segmenter_width, labels) if settings.parser_free else None
        )

    @property
    def segment(self) -> Segment | None:
        """The learned EDU segmenter of a model that needs no syntax."""
        return self.segmenter.cut if self.segmenter else None

    def read(self, batch: Batch) -> Reading:
        g = self.encoder(self.features(batch), batch.document_edus)
        return Reading(batch, g, self.guide(batch, self.features.vectors) if self.guide else None)

    def side_losses(self, batch: Batch, positive: Forest) -> list[Tensor]:
        """The losses of the guide and the segmenter, each summed over the documents."""
        losses = self.guide.losses(batch, positive) if self.guide else []
        return [*losses, self.segmenter.loss(batch)] if self.segmenter else losses

    def decode(
        self, reading: Reading, *, paragraphs: bool = True, avoid: Forest | None = None
    ) -> Forest:
        """The best trees, without the scorer's dropout. A span outside `avoid` earns 1 extra."""
        settings, opens = self.settings, reading.batch.opens
        # Every tree has as many spans, so 1 more outside a tree ranks like 1 less inside it.
        trees = [(reading.guide, settings.guide_bonus), (avoid, -1.0)]
        extra = bonuses(len(opens), settings.locality, [(t, w) for t, w in trees if t is not None])
        scores = reading.g, self.scorer.bias, self.scorer.weight
        if reading.guide is not None:
            allowed, fixed = charts_below(reading.batch, reading.guide, settings)
            return np.where(fixed[:, None], reading.guide, decode(*scores, opens, allowed, extra))
        allowed = charts(
            opens,
            sentences=settings.sentence_boundaries,
            paragraphs=paragraphs and settings.paragraph_boundaries,
        )
        return decode(*scores, opens, allowed, extra)

    @torch.no_grad()
    def parse(self, batch: Batch) -> Forest:
        """The E-step, and all parsing. A batch that a GPU has no room for is halved."""
        self.eval()
        try:
            return self.decode(self.read(batch))
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        halves = np.array_split(np.arange(len(batch)), 2)
        return np.concatenate([self.parse(batch.take(half)) for half in halves])

    def weights(self) -> Floats:
        """The learned parameters as one vector. The frozen word vectors are not among them."""
        return nn.utils.parameters_to_vector(self.parameters()).detach().cpu().numpy()

    @torch.no_grad()
    def set_weights(self, weights: Floats | Tensor) -> None:
        if isinstance(weights, np.ndarray):  # perhaps read-only, in Ray's object store
            weights = torch.tensor(weights, device=self.scorer.bias.device)
        parameters = list(self.parameters())
        parts = weights.split([parameter.numel() for parameter in parameters])
        for parameter, part in zip(parameters, parts, strict=True):
            parameter.copy_(part.view_as(parameter))
