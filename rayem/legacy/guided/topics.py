"""Word vectors learned from which sentences share a passage, and the cohesion that they show."""

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.models.prior.gaps import Gaps

ROWS = 1 << 14
DECAY = 0.7  # A sentence's weight falls by this factor for each sentence between it and the gap.


class Topics(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(ROWS, width))

    def forward(self, gaps: Gaps) -> Tensor:
        """[sentences, width]"""
        return sentence_vectors(gaps, self.table, gaps.words.stems % ROWS)


def sentence_vectors(gaps: Gaps, table: Tensor, rows: Ints) -> Tensor:
    """The sum of each sentence's rows of the table, at length 1."""
    tokens, starts = (
        torch.as_tensor(array.astype(np.int64), device=table.device)
        for array in (rows, gaps.sentence_tokens[:-1])
    )
    return nn.functional.normalize(nn.functional.embedding_bag(tokens, table, starts, mode="sum"))


def similarity(gaps: Gaps, vectors: Tensor) -> Floats:
    """[sentences] how alike the text on the two sides of the gap before each sentence is."""
    return _similarity(vectors.detach().cpu().numpy(), gaps.document_sentences)


@compiled(fastmath={"reassoc", "contract"})
def _similarity(vectors: Floats, documents: Ints) -> Floats:
    """The cosine of the two passages, plus half that of the two sentences. Each vector is taken
    relative to its document's mean, for what the whole document is about divides nothing."""
    found = np.zeros(len(vectors), np.float32)
    width, decay = vectors.shape[1], np.float32(DECAY)
    for document in range(len(documents) - 1):
        first, n = documents[document], documents[document + 1] - documents[document]
        own, mean = vectors[first : first + n].copy(), np.zeros(width, np.float32)
        for k in range(n):
            for h in range(width):
                mean[h] += own[k, h]
        after = np.zeros((n + 1, width), np.float32)
        for k in range(n - 1, -1, -1):
            for h in range(width):
                own[k, h] -= mean[h] / np.float32(n)
                after[k, h] = own[k, h] + decay * after[k + 1, h]
        before = np.zeros(width, np.float32)
        for k in range(1, n):
            for h in range(width):
                before[h] = own[k - 1, h] + decay * before[h]
            found[first + k] = _cosine(before, after[k]) + _cosine(own[k - 1], own[k]) / 2
    return found


@compiled(fastmath={"reassoc", "contract"})
def _cosine(a: Floats, b: Floats) -> float:
    ab = aa = bb = np.float32(0)
    for h in range(len(a)):
        ab, aa, bb = ab + a[h] * b[h], aa + a[h] * a[h], bb + b[h] * b[h]
    return float(ab / np.sqrt(aa * bb + 1e-6))
