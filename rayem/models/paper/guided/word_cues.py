"""What the words around a gap say of its height, where syntax or layout is missing.

It is a linear model over hashed features. It learns by hiding: with syntax, paragraph breaks and
headings taken away, the prior and the words together must find the positive tree's splits again.
"""

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import DOCUMENT, EDU, PARAGRAPH, SENTENCE, Batch, Floats, Ints, ranges
from rayem.core.forest import Forest, nodes
from rayem.models.paper.guided.spelling import SHAPE, SHORT_ENDING, WORD, spell
from rayem.models.prior.gaps import NO_SYNTAX, Gaps
from rayem.models.prior.weights import CueWeights

ROWS = 1 << 17
PENALTY = 0.03  # on the squared weights, for each document
MAX_NODE = 200  # EDUs; the splits of wider nodes are not learned from


class WordCues(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(ROWS))

    def forward(self, batch: Batch) -> Tensor:
        """[EDUs] what to add to the height of the gap before each."""
        rows = torch.as_tensor(_features(batch), device=self.table.device)
        return self.table.index_select(0, rows.flatten()).view(rows.shape).sum(0)

    def loss(self, gaps: Gaps, blind: Floats, positive: Forest, cues: CueWeights) -> Tensor:
        """Minus the log chance of the positive's splits, given the heights `blind` that the prior
        finds without syntax and layout. A level where nothing was hidden has nothing to teach."""
        batch, device = gaps.batch, self.table.device
        heights = self(batch) + torch.as_tensor(blind, device=device)
        total = PENALTY * len(batch) * self.table.square().sum()
        start, split, end = nodes(positive)
        between = np.cumsum(batch.opens >= SENTENCE)
        inside = between[start] == between[end - 1]
        hidden = np.where(inside, gaps.schemes[split] != NO_SYNTAX, has_layout(batch)[split])
        chosen = hidden & (end - start <= MAX_NODE) & (inside | (batch.opens[split] != EDU))
        for level, at in enumerate((np.arange(len(heights)), gaps.sentences)):
            i, k, j = (
                np.searchsorted(at, x[chosen & (inside != level)]) for x in (start, split, end)
            )
            i = np.minimum(i, k - 1)  # a node of the user's own trees may start inside a sentence
            node = np.repeat(np.arange(len(k)), j - i - 1)
            rivals = ranges(i + 1, j - i - 1)
            left, right = cues.slopes[level]
            shape = -left * np.log(rivals - i[node]) - right * np.log(j[node] - rivals)
            logits = heights.index_select(0, torch.as_tensor(at[rivals], device=device))
            logits = logits + torch.as_tensor(shape, device=device)
            sums = logits.new_zeros(len(k)).index_add(
                0, torch.as_tensor(node, device=device), logits.exp()
            )
            taken = torch.as_tensor(rivals == k[node], device=device)
            total = total + (sums.log().sum() - (logits * taken).sum()).float()
        return total


def has_layout(batch: Batch) -> Ints:
    """[EDUs] whether the EDU's document has more than one paragraph."""
    edges = batch.document_edus
    return np.repeat(np.logical_or.reduceat(batch.opens == PARAGRAPH, edges[:-1]), np.diff(edges))


def _features(batch: Batch) -> Ints:
    """[features, EDUs] rows of the table. None looks beyond its document."""
    spelt = spell(batch.words.values)
    words, endings = spelt[:, WORD], spelt[:, SHORT_ENDING] + spelt[:, SHAPE]
    first, last = batch.edu_tokens[:-1], batch.edu_tokens[1:] - 1
    places = first, np.minimum(first + 1, last), np.maximum(last - 1, first), last
    codes = [batch.words.codes[place] for place in places]
    opener, second, penultimate, closer = (words[code] for code in codes)
    opener_ending, second_ending, _, closer_ending = (endings[code] for code in codes)
    length = np.minimum(np.log2(last - first + 1).astype(np.int64), 5)
    opens_sentence = batch.opens >= SENTENCE
    closes_sentence = np.roll(opens_sentence, -1)

    def previous(values: np.ndarray) -> np.ndarray:
        return np.where(batch.opens == DOCUMENT, 0, np.roll(values, 1))

    features: list[tuple[np.ndarray, np.ndarray | int]] = [
        (opener, 0),
        (second, 0),
        (closer, 0),
        (opener_ending, 0),
        (second_ending, 0),
        (length, 0),
        (opener, second),
        (opener, second_ending),
        (opener, previous(opener)),
        (opener, previous(closer)),
        (opener, 2 * previous(opens_sentence) + closes_sentence),
        (previous(opener), 0),
        (previous(opener), previous(opens_sentence)),
        (previous(opener_ending), 0),
        (previous(penultimate), 0),
        (previous(closer), 0),
        (previous(closer), previous(opens_sentence)),
        (previous(closer), previous(previous(closer))),
        (previous(closer_ending), 0),
        (previous(length), 0),
        (np.where(closes_sentence, 0, np.roll(opener, -1)), 0),
    ]
    salt = 104_729 * opens_sentence  # the two levels share no weights
    return np.stack(
        [(31 * a + 1009 * b + 7919 * k + salt) & (ROWS - 1) for k, (a, b) in enumerate(features)]
    )
