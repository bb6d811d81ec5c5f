"""Cuts sentences into EDUs from their bare words, with a few dilated convolutions."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Batch, Flags, Ints, offsets
from rayem.legacy.guided.spelling import spell
from rayem.models.paper.features import Labels

ROWS = 1 << 14
DILATIONS = (1, 1, 2, 4)  # a token sees eight others on each side
CHUNK_TOKENS = {"cpu": 2048, "cuda": 1 << 18}


class Segmenter(nn.Module):
    def __init__(self, width: int, labels: Labels) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(ROWS, width))
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)
        self.boundary = nn.Linear(width, 1)
        # Stored models hold these two layers, which only their training used.
        self.tag = nn.Linear(width, len(labels.tags) + 1)
        self.relation = nn.Linear(width, len(labels.relations) + 1)

    @torch.no_grad()
    def cut(self, batch: Batch) -> Flags:
        """[tokens] which open an EDU."""
        edges = batch.written_sentences
        lengths, spelt = np.diff(edges), spell(batch.words.values)[batch.words.codes]
        marks = np.arange(0, edges[-1], CHUNK_TOKENS[self.table.device.type])
        chunks = np.unique(np.append(np.searchsorted(edges, marks), len(lengths)))
        odds = [
            self.boundary(self._states(spelt[edges[a] : edges[b]], lengths[a:b]))[:, 0]
            for a, b in pairwise(chunks)
        ]
        return (torch.cat(odds) > 0).cpu().numpy()

    def _states(self, spelt: Ints, lengths: Ints) -> Tensor:
        """[tokens, width] for whole sentences end to end. No token sees another sentence."""
        n, rows = len(spelt), self._tensor(spelt % ROWS)
        scales = torch.full(rows.shape, 4.0, device=rows.device)
        x = nn.functional.embedding_bag(rows, self.table, mode="sum", per_sample_weights=scales)
        before = np.arange(n) - np.repeat(offsets(lengths)[:-1], lengths)
        room = np.stack(
            [before, np.repeat(lengths, lengths), np.repeat(lengths - 1, lengths) - before], 1
        )
        for layer, step in zip(self.layers, DILATIONS, strict=True):
            steps = np.array([-step, 0, step])
            seen = np.where(room >= abs(steps), np.arange(n)[:, None] + steps, n)  # row n is zeros
            source = nn.functional.pad(x, (0, 0, 0, 1))
            x = x + layer(source.index_select(0, self._tensor(seen.ravel())).view(n, -1)).relu_()
        return x

    def _tensor(self, array: Ints) -> Tensor:
        return torch.as_tensor(array, dtype=torch.int64, device=self.table.device)
