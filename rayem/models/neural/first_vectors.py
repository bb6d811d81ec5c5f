"""Starting the small encoder's table from a pretrained model's word vectors.

The table stays hashed, so the trained model holds nothing of the other model's vocabulary.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rayem.core.batch import offsets
from rayem.models.hub import word_pieces
from rayem.models.neural.small import spell

WORDS = 40_000
SPREAD = 0.3  # the standard deviation of a word's vector
ROUNDS = 60


@torch.no_grad()
def fit_table(table: Tensor, name: str, counts: Mapping[str, int]) -> None:
    """Changes the rows so that each word's sum is near its vector, common words first."""
    counts = dict(Counter(counts).most_common(WORDS))
    words = list(counts)
    wanted = _reduced(_vectors(name, words), table.shape[1])
    rows = torch.as_tensor(spell(words, len(table)))
    weights = torch.tensor(list(counts.values())).float().sqrt()[:, None]
    load = torch.zeros(len(table), 1)
    for column in rows.T:
        load.index_add_(0, column, weights)
    for _ in range(ROUNDS):  # Weighted least squares, one of a word's rows at a time.
        for column in rows.T:
            error = (wanted - functional.embedding_bag(rows, table, mode="sum")) * weights
            table += torch.zeros_like(table).index_add_(0, column, error) / (load + 1)


def _vectors(name: str, words: list[str]) -> Tensor:
    """The mean of each word's pieces, as they are in the middle of a sentence."""
    from tokenizers import Tokenizer

    table, tokenizer = word_pieces(name)
    spaced = [f" {word}" for word in words]
    found = Tokenizer.from_str(tokenizer).encode_batch(spaced, add_special_tokens=False)
    starts = offsets(np.array([len(each.ids) for each in found]))[:-1]
    pieces = torch.tensor([piece for each in found for piece in each.ids])
    return functional.embedding_bag(pieces, table, torch.as_tensor(starts))


def _reduced(vectors: Tensor, width: int) -> Tensor:
    """The first principal components, filled up with zeros if there are too few."""
    centred = vectors - vectors.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    reduced = functional.pad(centred @ axes, (0, width - axes.shape[1]))
    return reduced * SPREAD / reduced.std().clamp(min=1e-6)
