"""Several heads as one. Each reads its own layer of the encoder, and their scores are averaged.

Heads that learn apart, from different layers, make different mistakes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints
from rayem.models.neural.head import Boundaries
from rayem.models.neural.modules import HeadModule
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.tensors import Tensors
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.weights import CueWeights


class Heads(nn.Module):
    """It has the methods of a `Head`. Every vector holds those of the heads side by side."""

    def __init__(self, settings: NeuralSettings, word_width: int, labels: Sequence[str]) -> None:
        super().__init__()
        count, self.temperature = settings.heads, settings.temperature
        self.members: Any = nn.ModuleList(
            HeadModule(settings, word_width // count, labels) for _ in range(count)
        )
        self.left, self.right = self.members[0].left, self.members[0].right  # have no weights

    @property
    def arrays(self) -> Tensors:
        return self.members[0].arrays

    def apart(self, *vectors: Tensor) -> Any:
        """Each head with its columns of these vectors."""
        return zip(self.members, *(v.chunk(len(self.members), 1) for v in vectors), strict=True)

    def edu_starts(self, words: Tensor) -> Tensor:
        return _mean([head.edu_starts(own) for head, own in self.apart(words)])

    def pool(self, words: Tensor, edges: Ints) -> Tensor:
        return torch.cat([head.pool(own, edges) for head, own in self.apart(words)], 1)

    def in_context(self, pooled: Tensor, gaps: Gaps, cues: CueWeights) -> tuple[Tensor, Boundaries]:
        """A split's score is a sum of products and terms, so their means make the mean score."""
        found = [head.in_context(own, gaps, cues) for head, own in self.apart(pooled)]
        edus, boundaries = zip(*found, strict=True)
        *parts, slopes = zip(*boundaries, strict=True)
        factors = (torch.cat(each, 1) / len(each) ** 0.5 for each in parts[:4])
        merged: list[Tensor | Floats] = [*factors, *map(_mean, parts[4:]), slopes[0]]
        return torch.cat(edus, 1), Boundaries._make(merged)

    def labels(self, edus: Tensor, sums: Tensor, *nodes: Ints) -> Tensor:
        return _mean([head.labels(*own, *nodes) for head, *own in self.apart(edus, sums)])


def _mean(tensors: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0)
