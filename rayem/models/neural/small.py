"""The small encoder: hashed spellings under gated convolutions, at about 0.5 MFLOP a word."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
import regex

from rayem.core.batch import Ints
from rayem.models.neural.arrays import Array, Arrays
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import NeuralSettings

LAYERS = 4
DILATIONS = (1, 2, 4)  # repeated for as many layers as there are
WORD_HASHES = 2  # Two rows stand for the word itself, so that few words share both.
_PLAIN = str.maketrans("’‘“”„123456789", '\'\'"""000000000')
_REPEATS = regex.compile(r"(.)\1{2,}")


class SmallEncoder:
    """No word sees beyond its sentence, so sentences can be encoded in any company."""

    by_sentence = True
    chunk_words = 1536
    # `modules.py` or `numpy_parser.py` supplies these.
    table: Array
    norms: Any
    layers: Any

    def __init__(self, settings: NeuralSettings) -> None:
        super().__init__()
        self.dropout, self.shortest_affix = settings.word_dropout, settings.shortest_affix

    @property
    def arrays(self) -> Arrays:
        return Arrays()

    def forward(self, sentences: Sentences) -> Array:
        """[words, width]. Each distinct word is looked up once."""
        xp, words, edges = self.arrays, sentences.words, sentences.edges
        x = self.embed(xp.table_rows(self.table, self.spell(words.values)), words.codes)
        for k, layer in enumerate(self.layers):
            normed = xp.dropout(self.norms[k](x), self.dropout)
            x = x + xp.gated_convolution(layer, normed, edges, DILATIONS[k % len(DILATIONS)])
        return self.norms[-1](x)

    def spell(self, words: Sequence[str]) -> Ints:
        """The table's rows for each word: two for itself, then for its affixes and its shape."""
        hashes = b"".join([_hashes(word, self.shortest_affix) for word in words])
        spelt = np.frombuffer(hashes, "<u4").reshape(len(words), -1)
        return spelt.astype(np.int64) % len(self.table)

    def embed(self, parts: Array, codes: Ints) -> Array:
        """[words, width] from the table's rows for each distinct word."""
        return self.arrays.rows(parts.sum(1), codes)


@lru_cache(maxsize=1 << 17)
def _hashes(word: str, shortest_affix: int) -> bytes:
    word = unicodedata.normalize("NFC", word).translate(_PLAIN)
    lower = word.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word[:12])
    parts = [lower, lower, lower[-3:], lower[:3], _REPEATS.sub(r"\1\1", shape)]
    parts += [affix for n in range(shortest_affix, 3) for affix in (lower[-n:], lower[:n])]
    return b"".join(
        blake2b(f"{k}{part}".encode(errors="replace"), digest_size=4).digest()
        for k, part in enumerate(parts)
    )
