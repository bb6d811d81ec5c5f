"""From word vectors to the scores of EDU starts, splits and labels.

A boundary is a gap between two EDUs or an end of a document. Position k of document d is boundary
k + d, as in `decode.charts`.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rayem.core.batch import DOCUMENT, EDU, Batch, Floats, Ints, ranges
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import nuclearity_of
from rayem.models.neural.dropout import dropout
from rayem.models.neural.settings import NeuralSettings
from rayem.models.prior.arcs import ROLES
from rayem.models.prior.gaps import NO_SYNTAX, Gaps
from rayem.models.prior.headings import BODY, LOWEST_RANK, gap_levels
from rayem.models.prior.prior import prior_heights
from rayem.models.prior.weights import CueWeights

RANK = 32  # of the products between a split and its span's ends
LENGTHS = 12  # Lengths are told apart in so many steps of half an octave.
LEVELS = BODY + 2 * LOWEST_RANK + 1


class Boundaries(NamedTuple):
    """The parts of the splits' scores, with a row for each boundary."""

    as_start: Tensor  # [boundaries, RANK], as are the next three
    to_start: Tensor
    to_end: Tensor
    as_end: Tensor
    left_length: Tensor  # [boundaries, LENGTHS], as is the next
    right_length: Tensor
    height: Tensor  # [boundaries]
    slopes: Floats  # [boundaries, 2] the prior's powers of the children's lengths


class Head(nn.Module):
    def __init__(self, settings: NeuralSettings, word_width: int, labels: list[str]) -> None:
        super().__init__()
        width, self.dropout = settings.head_width, settings.dropout
        self.cut_hidden, self.cut = nn.Linear(word_width, 2 * 48), nn.Linear(48, 1)
        self.edu, self.norm = nn.Linear(3 * word_width, width), nn.LayerNorm(width)
        # For the gaps before and after an EDU: the unit that opens there, and the arc across it.
        self.layout = _embedding(2 * 4, width)
        self.arcs = nn.Parameter(torch.zeros(2 * (1 + 2 * len(ROLES)), width))
        self.length, self.heights = _embedding(LENGTHS, width), nn.Linear(2, width)
        self.lstms = nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(2))
        self.gap_hidden = nn.Linear(2 * width, width)
        self.gap = nn.Linear(width, 4 * RANK + 2 * LENGTHS + 1)
        self.level = nn.Parameter(torch.arange(LEVELS).float().sub(BODY).clamp(min=0))
        self.label_hidden, self.label = nn.Linear(6 * width, width), nn.Linear(width, len(labels))
        self.vote = nn.Parameter(torch.ones(()))
        self.nuclearity = np.array([NUCLEARITY.index(nuclearity_of(label)) for label in labels])
        with torch.no_grad():  # An untrained network parses about as the prior does.
            for layer in (self.gap, self.label):
                layer.weight *= 0.1
                layer.bias.zero_()

    def edu_starts(self, words: Tensor) -> Tensor:
        """[words] the logit that each word opens an EDU. It says nothing of a sentence's first."""
        before, own = self.cut_hidden(words).chunk(2, 1)
        return self.cut((before.roll(1, 0) + own).relu())[:, 0]

    def pool(self, words: Tensor, edges: Ints) -> Tensor:
        """[EDUs, width] from each EDU's first, last and mean word."""
        at = self.tensor(edges)
        mean = torch.segment_reduce(words, "mean", offsets=at)
        parts = [words.index_select(0, at[:-1]), words.index_select(0, at[1:] - 1), mean]
        return self.edu(self._dropout(torch.cat(parts, 1)))

    def in_context(self, pooled: Tensor, gaps: Gaps, cues: CueWeights) -> tuple[Tensor, Boundaries]:
        """The EDUs' vectors after the layout, the prior's heights and a BiLSTM have joined in."""
        batch = gaps.batch
        first = batch.opens == DOCUMENT
        heights = np.where(first, 0, prior_heights(gaps, cues)).astype(np.float32)
        units = np.where(first | (batch.headings > 0) & (batch.opens > EDU), DOCUMENT, batch.opens)
        arcs = 1 + 2 * gaps.arcs.role + (gaps.arcs.length < 0)
        arcs = np.where((gaps.schemes == NO_SYNTAX) | (batch.opens > EDU), 0, arcs)
        edus = self.norm(
            pooled
            + self.layout(self.tensor(np.add(_both_sides(units), [0, 4]))).sum(1)
            + functional.embedding(
                self.tensor(np.add(_both_sides(arcs), [0, len(self.arcs) // 2])), self.arcs
            ).sum(1)
            + self.length(self.tensor(length_step(np.diff(batch.edu_tokens))))
            + self.heights(torch.as_tensor(_both_sides(heights) / 3, device=pooled.device))
        )
        edus = edus + self._bilstm(self._dropout(edus), batch)
        return edus, self._boundaries(edus, batch, heights, cues)

    def left(self, at: Boundaries, i: Ints, k: Ints, units: Ints) -> Tensor:
        """L[i, k]: the part of a split's score that depends on its left child, of `units` units."""
        prior = -at.slopes[k, 0] * np.log(units, dtype=np.float32)
        product = self._product(at.as_start, i, at.to_start, k)
        height = at.height.index_select(0, self.tensor(k))
        return product + height + self._by_length(at.left_length, k, k - i, prior)

    def right(self, at: Boundaries, k: Ints, j: Ints, units: Ints) -> Tensor:
        """R[k, j]. A split of [i, j) at k scores L[i, k] + R[k, j]."""
        prior = -at.slopes[k, 1] * np.log(units, dtype=np.float32)
        product = self._product(at.to_end, k, at.as_end, j)
        return product + self._by_length(at.right_length, k, j - k, prior)

    def labels(self, edus: Tensor, sums: Tensor, i: Ints, k: Ints, j: Ints, votes: Ints) -> Tensor:
        """[nodes, labels] logits. `sums` adds up the EDUs; `votes` is the prior's nuclearity."""
        sides = []
        for start, end in ((self.tensor(i), self.tensor(k)), (self.tensor(k), self.tensor(j))):
            total = sums.index_select(0, end) - sums.index_select(0, start)
            mean = total.float() / (end - start)[:, None]
            sides += [edus.index_select(0, start), edus.index_select(0, end - 1), mean]
        left, right = (self.length(self.tensor(length_step(size))) for size in (k - i, j - k))
        hidden = (self.label_hidden(torch.cat(sides, 1)) + left - right).relu()
        agrees = self.tensor(votes[:, None] == self.nuclearity)
        return self.label(self._dropout(hidden)) + self.vote * agrees

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array.astype(np.int64, copy=False), device=self.vote.device)

    def _bilstm(self, edus: Tensor, batch: Batch) -> Tensor:
        """Each direction has its documents padded at their far end, which beats packing them."""
        lengths = np.diff(batch.document_edus)
        document = np.repeat(np.arange(len(batch)), lengths)
        place = ranges(np.zeros_like(lengths), lengths)
        states = []
        for lstm, step in zip(self.lstms, (place, lengths[document] - 1 - place), strict=True):
            rows = self.tensor(step * len(batch) + document)
            grid = edus.new_zeros(lengths.max() * len(batch), edus.shape[1])
            grid = grid.index_copy(0, rows, edus).unflatten(0, (-1, len(batch)))
            states.append(lstm(grid)[0].flatten(0, 1).index_select(0, rows))
        return torch.cat(states, 1)

    def _boundaries(
        self, edus: Tensor, batch: Batch, heights: Floats, cues: CueWeights
    ) -> Boundaries:
        ends, nothing = batch.document_edus[1:], len(edus)
        after = np.insert(np.arange(nothing), ends, nothing)
        sides = self.tensor(np.stack([np.roll(after, 1), after], 1).ravel())
        both = functional.pad(edus, (0, 0, 0, 1)).index_select(0, sides).view(len(after), -1)
        parts = self.gap(self._dropout(self.gap_hidden(both).relu()))
        *vectors, height = parts.split([RANK] * 4 + [LENGTHS] * 2 + [1], 1)
        levels = np.insert(gap_levels(batch), ends, BODY)
        prior = torch.as_tensor(np.insert(heights, ends, 0), device=edus.device)
        height = height[:, 0] + prior + self.level.index_select(0, self.tensor(levels))
        slopes = np.array(cues.slopes, np.float32)[np.minimum(levels, BODY)]
        a, b, c, d, left_length, right_length = (vector.contiguous() for vector in vectors)
        return Boundaries(a, b, c, d, left_length, right_length, height, slopes)

    def _product(self, left: Tensor, i: Ints, right: Tensor, j: Ints) -> Tensor:
        rows = left.index_select(0, self.tensor(i)), right.index_select(0, self.tensor(j))
        return torch.linalg.vecdot(*rows) / RANK**0.5

    def _by_length(self, table: Tensor, k: Ints, edus: Ints, prior: Floats) -> Tensor:
        learned = table.flatten().index_select(0, self.tensor(k * LENGTHS + length_step(edus)))
        return learned + torch.as_tensor(prior, device=table.device)

    def _dropout(self, x: Tensor) -> Tensor:
        return dropout(x, self.dropout * self.training)


_STEPS = np.minimum(2 * np.log2(np.maximum(np.arange(64), 1)), LENGTHS - 1).astype(np.int64)


def length_step(lengths: Ints) -> Ints:
    return _STEPS[np.minimum(lengths, len(_STEPS) - 1)]


def _both_sides(gaps: np.ndarray) -> np.ndarray:
    """[EDUs, 2] the values of the gaps before and after each EDU. All documents start alike."""
    return np.stack([gaps, np.roll(gaps, -1)], 1)


def _embedding(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(rows, width) * 0.3, freeze=False)
