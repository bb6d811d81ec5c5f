"""Starting the small encoder's table from a pretrained model's word vectors.

The table stays hashed, so the trained model holds nothing of the other model's vocabulary.

For a new language, each word is placed halfway between two guesses: the rows of its nearest English
words, and a linear map that is fitted to 5,000 common English words.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rayem.core.batch import offsets
from rayem.models.hub import HUB, word_pieces
from rayem.models.neural.modules import SmallModule
from rayem.models.neural.settings import NeuralSettings

SPREAD = 0.3  # the standard deviation of a word's vector
ROUNDS = 20
ENGLISH = Path(__file__).with_name("english.txt")  # the commonest words, in order
NEIGHBOURS, SHARPNESS, RIDGE = 10, 33.0, 2.0
AT_ONCE = 4096  # words that are compared with the English ones


def most_words(settings: NeuralSettings) -> int:
    """So many of the commonest words get a first vector."""
    return settings.word_rows * 3 // 2


@torch.no_grad()
def fit_table(encoder: SmallModule, settings: NeuralSettings, counts: Mapping[str, int]) -> None:
    """Each word starts as the main components of its pretrained vector."""
    words, weights = _commonest(counts, settings)
    _fit(encoder, words, _reduced(_vectors(settings, words), encoder.width), weights)


@torch.no_grad()
def translate_table(
    encoder: SmallModule, start: SmallModule, settings: NeuralSettings, counts: Mapping[str, int]
) -> None:
    """Fills the table for these words from that of an English model, through multilingual vectors.

    A word starts halfway between two guesses: its nearest English words, and a linear map from
    the pretrained vectors to the table. "weil" thus starts as "because" has ended.
    """
    english = ENGLISH.read_text("utf-8").split()
    own = torch.arange(3, len(english) + 3)[:, None] ** -0.5  # by Zipf's law
    words, weights = _commonest(counts, settings)
    pretrained = _vectors(settings, english + words).split([len(english), len(words)])
    known, new = map(_directions, pretrained, (own, weights))
    learned = functional.embedding_bag(_rows(english, start), start.table, mode="sum")

    mean, weighted = _mean(learned, own), known * own / own.mean()
    ridge = RIDGE * torch.eye(known.shape[1])
    linear = torch.linalg.solve(weighted.T @ known + ridge, weighted.T @ (learned - mean))
    wanted = []
    for part in new.split(AT_ONCE):
        likeness, nearest = (SHARPNESS * part @ known.T + own.T.log()).topk(NEIGHBOURS)
        shares = likeness.softmax(1)
        similar = functional.embedding_bag(nearest, learned, mode="sum", per_sample_weights=shares)
        wanted.append((similar + part @ linear + mean) / 2)
    encoder.table.zero_()
    _fit(encoder, words, torch.cat(wanted), weights)


def _commonest(counts: Mapping[str, int], settings: NeuralSettings) -> tuple[list[str], Tensor]:
    """The words, and [words, 1] how much each one matters."""
    common = dict(Counter(counts).most_common(most_words(settings)))
    return list(common), torch.tensor(list(common.values())).float().sqrt()[:, None]


def _fit(encoder: SmallModule, words: list[str], wanted: Tensor, weights: Tensor) -> None:
    """Changes the rows so that each word's sum is near its vector, common words first."""
    table: Tensor = encoder.table
    rows, load = _rows(words, encoder), torch.zeros(len(table), 1)
    for column in rows.T:
        load.index_add_(0, column, weights)
    for _ in range(ROUNDS):  # Weighted least squares, one of a word's rows at a time.
        for column in rows.T.flip(0):  # Spelling comes first, since unseen words share it.
            error = (wanted - functional.embedding_bag(rows, table, mode="sum")) * weights
            table += torch.zeros_like(table).index_add_(0, column, error) / (load + 1)


def _rows(words: list[str], encoder: SmallModule) -> Tensor:
    return torch.as_tensor(encoder.spell(words))


def _vectors(settings: NeuralSettings, words: list[str]) -> Tensor:
    """The mean of each word's pieces, as they are in the middle of a sentence."""
    from tokenizers import Tokenizer

    name, revision = str(settings.word_vectors).removeprefix(HUB), settings.encoder_revision
    table, lexicon = word_pieces(name, revision)
    tokenizer = Tokenizer.from_str(lexicon)
    found = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    space = tokenizer.token_to_id("▁")  # It stands apart before a Chinese character, say.
    pieces = [[piece for piece in each.ids if piece != space] for each in found]
    starts = torch.as_tensor(offsets(np.array(list(map(len, pieces))))[:-1])
    return functional.embedding_bag(torch.tensor([*chain(*pieces)]).long(), table, starts)


def _mean(vectors: Tensor, weights: Tensor) -> Tensor:
    return (vectors * weights).sum(0) / weights.sum()


def _directions(vectors: Tensor, weights: Tensor) -> Tensor:
    """The mean of a language's words says which language it is, so it is taken off."""
    return functional.normalize(vectors - _mean(vectors, weights))


def _reduced(vectors: Tensor, width: int) -> Tensor:
    """The first principal components, filled up with zeros if there are too few."""
    centred = vectors - vectors.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    reduced = functional.pad(centred @ axes, (0, width - axes.shape[1]))
    return reduced * SPREAD / reduced.std().clamp(min=1e-6)
