"""The small encoder: hashed spellings under gated convolutions, at about 0.5 MFLOP a word."""

from collections.abc import Sequence
from typing import Any

from rayem.core.batch import Ints
from rayem.models.neural.arrays import Array, Arrays
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.spelling import hashes

LAYERS = 4
DILATIONS = (1, 2, 4)  # repeated for as many layers as there are
WORD_HASHES = 2  # Two rows stand for the word itself, so that few words share both.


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
        return hashes(words, self.shortest_affix) % len(self.table)

    def embed(self, parts: Array, codes: Ints) -> Array:
        """[words, width] from the table's rows for each distinct word."""
        return self.arrays.rows(parts.sum(1), codes)
