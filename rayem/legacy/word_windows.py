"""Models of the recipe `transformer` before format 4, which learned from other word pieces.

Each word was spelt by itself after a space, and windows were shorter. Such a model parses worse if
it is given today's pieces.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Self, cast

import numpy as np

from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.pieces import Pieces, Window
from rayem.models.neural.sentences import Sentences
from rayem.models.neural.settings import NeuralSettings
from rayem.models.neural.transformer import TransformerEncoder

WINDOW = 160  # A window ends at the first sentence boundary after so many pieces.
LONGEST_WINDOW = 320  # It ends here even inside a sentence.
WORD_PIECES = 6  # A longer word is cut short.


class WordWindowsParser(NeuralParser):
    family = "word-windows"

    @classmethod
    def restore(
        cls, settings: NeuralSettings, description: Mapping[str, Any], tensors: Any = None
    ) -> Self:
        model = super().restore(settings, description, tensors)
        encoder = cast(TransformerEncoder, model.encoder)
        encoder.pieces = _WordPieces(encoder.tokenizer, encoder.pieces.positions)
        return model


class _WordPieces(Pieces):
    def windows(self, sentences: Sentences) -> Iterator[Window]:
        longest = min(LONGEST_WINDOW, self.positions - WORD_PIECES - 4)
        spaced = [f" {word}" for word in sentences.words.values]
        found = self._tokenizer.encode_batch(spaced, add_special_tokens=False)
        filler = self._tokenizer.encode("a", add_special_tokens=False).ids[:1]
        spelt = [each.ids[:WORD_PIECES] or filler for each in found]
        limits = np.full(len(sentences.words.codes), longest)
        limits[sentences.edges[:-1]] = np.where(sentences.opens_document, 0, WINDOW)
        pieces: list[int] = []
        firsts: list[int] = []
        for code, limit in zip(sentences.words.codes.tolist(), limits.tolist(), strict=True):
            if len(pieces) > min(limit, longest):
                yield self.window_of(pieces, np.array(firsts))
                pieces, firsts = [], []
            firsts.append(len(pieces))
            pieces += spelt[code]
        yield self.window_of(pieces, np.array(firsts))
