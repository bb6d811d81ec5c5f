"""Word vectors learned from which sentences share a passage, and the cohesion that they show.

The prior sees only words that are repeated. With enough text, these vectors can also tie "harvest"
to "wheat".
"""

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn

from rayem.core.batch import DOCUMENT, PARAGRAPH, Floats, Ints
from rayem.models.prior.gaps import Gaps

ROWS = 1 << 14
SHARPNESS = 12.0  # a cosine times this is a logit
NEIGHBOURS = 4  # sentences on each side that count as the same passage, less with distance
ACROSS_PARAGRAPHS = 0.3  # how much a neighbour counts beyond a paragraph break
MAX_RIVALS = 1024  # sentences that are told apart at once
DECAY = 0.7  # of a sentence's part in the topic on its side of a gap, for each one between


class Topics(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # Random vectors already show shared words. A large start keeps a small corpus from
        # overwriting that.
        self.table = nn.Parameter(torch.randn(ROWS, width) * 0.15)

    def forward(self, gaps: Gaps) -> Tensor:
        """[sentences, width]"""
        return sentence_vectors(gaps, self.table, gaps.words.stems % ROWS)

    def loss(self, gaps: Gaps) -> Tensor:
        """Each sentence must pick its neighbours from among the other sentences of the batch."""
        opens, device = gaps.batch.opens[gaps.sentences], self.table.device
        document, paragraph = np.cumsum(opens == DOCUMENT), np.cumsum(opens >= PARAGRAPH)
        total = self.table.new_zeros(())
        for k, vectors in enumerate(self(gaps).split(MAX_RIVALS)):
            n, base = len(vectors), k * MAX_RIVALS
            own = np.arange(n)[:, None]
            steps = np.delete(np.arange(-NEIGHBOURS, NEIGHBOURS + 1), NEIGHBOURS)
            near = np.clip(own + steps, 0, n - 1)
            share = 0.5 ** abs(steps) * (near == own + steps)
            share *= document[base + near] == document[base + own]
            share *= np.where(paragraph[base + near] == paragraph[base + own], 1, ACROSS_PARAGRAPHS)
            logits = SHARPNESS * vectors @ vectors.T - 100 * torch.eye(n, device=device)
            chances = logits.log_softmax(1).gather(1, torch.as_tensor(near, device=device))
            total = total - (chances * torch.as_tensor(share, device=device).float()).sum()
        return total


def sentence_vectors(gaps: Gaps, table: Tensor, rows: Ints) -> Tensor:
    """The sum of each sentence's rows of the table, at length 1."""
    tokens, starts = (
        torch.as_tensor(array.astype(np.int64), device=table.device)
        for array in (rows, gaps.sentence_tokens[:-1])
    )
    return nn.functional.normalize(nn.functional.embedding_bag(tokens, table, starts, mode="sum"))


def likeness(gaps: Gaps, vectors: Tensor) -> Floats:
    """[sentences] how alike the text on the two sides of the gap before each sentence is."""
    return _likeness(vectors.detach().cpu().numpy(), gaps.document_sentences)


@njit(cache=True, fastmath={"reassoc", "contract"})
def _likeness(vectors: Floats, documents: Ints) -> Floats:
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


@njit(cache=True, fastmath={"reassoc", "contract"})
def _cosine(a: Floats, b: Floats) -> float:
    ab = aa = bb = np.float32(0)
    for h in range(len(a)):
        ab, aa, bb = ab + a[h] * b[h], aa + a[h] * a[h], bb + b[h] * b[h]
    return float(ab / np.sqrt(aa * bb + 1e-6))
