"""The small encoder: hashed spellings under gated convolutions, at about 0.5 MFLOP a word."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import regex
import torch
from torch import Tensor, nn
from torch.nn import functional

from rayem.core.batch import Ints
from rayem.models.neural.dropout import dropout
from rayem.models.neural.encoder import Encoder, Sentences, half_precision
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import Parameters

LAYERS = 4
DILATIONS = (1, 2, 4)  # repeated for as many layers as there are
WORD_HASHES = 2  # Two rows stand for the word itself, so that few words share both.
TABLE_RATE = 3.0  # A row is updated only when its word occurs, so it takes larger steps.
_PLAIN = str.maketrans("’‘“”„123456789", '\'\'"""000000000')
_REPEATS = regex.compile(r"(.)\1{2,}")


class SmallEncoder(Encoder):
    """No word sees beyond its sentence, so sentences can be encoded in any company."""

    chunk_words = 1536

    def __init__(self, settings: NeuralSettings) -> None:
        super().__init__()
        width = self.width = settings.word_width
        self.dropout = settings.word_dropout
        self.table = nn.Parameter(torch.randn(settings.word_rows, width) * 0.05)
        count = settings.encoder_layers or LAYERS
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(count + 1))
        self.layers = nn.ModuleList(nn.Linear(3 * width, 2 * width) for _ in range(count))

    def forward(self, sentences: Sentences) -> Tensor:
        x, lengths = self._embed(sentences), np.diff(sentences.edges)
        count = len(x)
        before = np.arange(count) - np.repeat(sentences.edges[:-1], lengths)
        room = np.stack([before, before + count, np.repeat(lengths - 1, lengths) - before], 1)
        for k, layer in enumerate(self.layers):
            steps = np.array([-1, 0, 1]) * DILATIONS[k % len(DILATIONS)]
            seen = np.where(room >= abs(steps), np.arange(count)[:, None] + steps, count)
            source = dropout(self.norms[k](x), self.dropout * self.training)
            source = functional.pad(source, (0, 0, 0, 1))  # Row `count` stands for no word.
            window = source.index_select(0, torch.as_tensor(seen.ravel(), device=x.device))
            with half_precision(x.device):
                gated = functional.glu(layer(window.view(count, -1)))
            x = x + gated
        return self.norms[-1](x)

    def learned(self, rate: float) -> list[Parameters]:
        dense = [
            Parameters(tensor, rate) for tensor in self.parameters() if tensor is not self.table
        ]
        return [*dense, Parameters(self.table, rate * TABLE_RATE, sparse=True)]

    def _embed(self, sentences: Sentences) -> Tensor:
        """Each distinct word is looked up once."""
        words, device = sentences.words, self.table.device
        rows = torch.as_tensor(spell(words.values, len(self.table)), device=device)
        vectors = functional.embedding(rows, self.table, sparse=True)
        codes = torch.as_tensor(words.codes.astype(np.int64), device=device)
        if not self.training:
            return vectors.sum(1).index_select(0, codes)
        # Some words are hidden and their spelling is left, as is the case for an unseen word.
        both = torch.cat([vectors.sum(1), vectors[:, WORD_HASHES:].sum(1)])
        hidden = torch.rand(len(codes), device=device) < self.dropout
        return both.index_select(0, codes + hidden * len(rows))


def spell(words: Sequence[str], rows: int) -> Ints:
    """[words, 5] the table's rows for the word (two), its ending, its beginning and its shape."""
    hashes = np.frombuffer(b"".join(map(_hashes, words)), "<u4").reshape(len(words), -1)
    return hashes.astype(np.int64) % rows


@lru_cache(maxsize=1 << 17)
def _hashes(word: str) -> bytes:
    word = unicodedata.normalize("NFC", word).translate(_PLAIN)
    lower = word.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word[:12])
    parts = lower, lower, lower[-3:], lower[:3], _REPEATS.sub(r"\1\1", shape)
    return b"".join(
        blake2b(f"{k}{part}".encode(errors="replace"), digest_size=4).digest()
        for k, part in enumerate(parts)
    )
