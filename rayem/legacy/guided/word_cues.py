"""A linear model of what the words around a gap say of its height, without syntax or layout."""

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Ints
from rayem.legacy.guided.spelling import SHAPE, SHORT_ENDING, WORD, spell

ROWS = 1 << 17


class WordCues(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(ROWS))

    def forward(self, batch: Batch) -> Tensor:
        """[EDUs] what to add to the height of the gap before each."""
        rows = torch.as_tensor(_features(batch), device=self.table.device)
        return self.table.index_select(0, rows.flatten()).view(rows.shape).sum(0)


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
