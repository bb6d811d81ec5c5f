"""The head and the small encoder as torch modules: their layers' shapes and first weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rayem.core.batch import Ints
from rayem.models.neural.encoder import Encoder
from rayem.models.neural.head import CUT_WIDTH, LENGTHS, LEVELS, RANK, Head
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.small import LAYERS, WORD_HASHES, SmallEncoder
from rayem.models.neural.tensors import Tensors
from rayem.models.prior.arcs import ROLES
from rayem.models.prior.headings import BODY
from rayem.models.trainable import Parameters

TABLE_RATE = 3.0  # A row is updated only when its word occurs, so it takes larger steps.


class HeadModule(Head, nn.Module):
    def __init__(self, settings: NeuralSettings, word_width: int, labels: Sequence[str]) -> None:
        super().__init__(settings, labels)
        width = settings.head_width
        self.cut_hidden, self.cut = nn.Linear(word_width, 2 * CUT_WIDTH), nn.Linear(CUT_WIDTH, 1)
        self.edu, self.norm = nn.Linear(3 * word_width, width), nn.LayerNorm(width)
        self.layout = _embedding(2 * 4, width)
        self.arcs = nn.Parameter(torch.zeros(2 * (1 + 2 * len(ROLES)), width))
        self.length, self.heights = _embedding(LENGTHS, width), nn.Linear(2, width)
        self.lstms = nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(2))
        self.gap_hidden = nn.Linear(2 * width, width)
        self.gap = nn.Linear(width, 4 * RANK + 2 * LENGTHS + 1)
        self.level = nn.Parameter(torch.arange(LEVELS).float().sub(BODY).clamp(min=0))
        self.label_hidden, self.label = nn.Linear(6 * width, width), nn.Linear(width, len(labels))
        self.vote = nn.Parameter(torch.ones(()))
        with torch.no_grad():  # An untrained network parses about as the prior does.
            for layer in (self.gap, self.label):
                layer.weight *= 0.1
                layer.bias.zero_()

    @property
    def arrays(self) -> Tensors:
        return Tensors(self.vote.device, self.training)


class SmallModule(SmallEncoder, Encoder):
    def __init__(self, settings: NeuralSettings) -> None:
        super().__init__(settings)
        width = self.width = settings.word_width
        self.table = nn.Parameter(torch.randn(settings.word_rows, width) * 0.05)
        count = settings.encoder_layers or LAYERS
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(count + 1))
        self.layers = nn.ModuleList(nn.Linear(3 * width, 2 * width) for _ in range(count))

    @property
    def arrays(self) -> Tensors:
        return Tensors(self.table.device, self.training)

    def learned(self, rate: float) -> list[Parameters]:
        dense = [
            Parameters(tensor, rate) for tensor in self.parameters() if tensor is not self.table
        ]
        return [*dense, Parameters(self.table, rate * TABLE_RATE, sparse=True)]

    def embed(self, parts: Tensor, codes: Ints) -> Tensor:
        """In training some words are hidden and their spelling is left, as for an unseen word."""
        if not self.training:
            return super().embed(parts, codes)
        both = torch.cat([parts.sum(1), parts[:, WORD_HASHES:].sum(1)])
        hidden = torch.rand(len(codes), device=parts.device) < self.dropout
        return both.index_select(0, self.arrays.of(codes) + hidden * len(parts))


def _embedding(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(rows, width) * 0.3, freeze=False)
