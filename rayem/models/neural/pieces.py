"""From words to windows of word pieces, spaced as a pretrained encoder saw its text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from tokenizers import Tokenizer

from rayem.core.batch import Ints, offsets
from rayem.models.neural.sentences import Sentences

WINDOW = 384  # A document is cut between sentences into even windows of up to about so many pieces.
WORD_CHARACTERS = 64  # A longer word, such as a web address, is cut short.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65ー]"
_NO_SPACE_BEFORE = regex.compile(
    rf"{_UNSPACED}|(?:[.,;:!?)\]}}%”’»…،؟।-]|(?i:n['’]t|['’](?:s|m|d|ll|re|ve)))$"
)
_NO_SPACE_AFTER = regex.compile(rf"(?:.*{_UNSPACED}|[(\[{{“‘«„$£¿¡-])$")


class Window(NamedTuple):
    pieces: tuple[int, ...]  # with the encoder's opening and closing marks
    firsts: Ints  # the place of each word's first piece


class Pieces:
    def __init__(self, tokenizer: Tokenizer, positions: int) -> None:
        self._tokenizer, self.positions = tokenizer, positions
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "<s>" in a user's text stays text
        example = tokenizer.encode("a")
        inner = np.flatnonzero(np.array(example.special_tokens_mask) == 0)
        self._opening, self._closing = example.ids[: inner[0]], example.ids[inner[-1] + 1 :]
        self._filler = example.ids[inner[-1]]  # for a sentence that has no pieces
        self._longest = positions - 2 - len(self._opening) - len(self._closing)

    def windows(self, sentences: Sentences) -> Iterator[Window]:
        """No window holds words of two documents."""
        spelt = self._spell(sentences)
        starts = np.union1d(np.flatnonzero(sentences.opens_document), [0, len(spelt)])
        for first, end in pairwise(starts.tolist()):
            yield from self._document(spelt[first:end])

    def window_of(self, pieces: list[int], firsts: Ints) -> Window:
        return Window((*self._opening, *pieces, *self._closing), firsts + len(self._opening))

    def at_random(self, vocabulary: int) -> Window:
        """It shows which of an encoder's inputs are large, and favours no language."""
        pieces = np.random.default_rng(0).integers(vocabulary, size=min(128, self.positions - 4))
        return self.window_of(pieces.tolist(), np.zeros(0, int))

    def _spell(self, sentences: Sentences) -> list[tuple[list[int], Ints]]:
        """Each sentence's pieces, and for each of its words the piece where that word begins."""
        codes = sentences.words.codes
        values = [word[:WORD_CHARACTERS] for word in sentences.words.values]
        before = np.array([not _NO_SPACE_BEFORE.match(word) for word in values])[codes]
        after = np.array([not _NO_SPACE_AFTER.match(word) for word in values])[codes]
        spaced = after & np.roll(before, -1)
        spaced[sentences.edges[1:] - 1] = False
        words = [
            values[code] + " " * space for code, space in zip(codes, spaced.tolist(), strict=True)
        ]
        starts = offsets(np.array([len(word) for word in words]))
        spans = list(pairwise(sentences.edges.tolist()))
        texts = ["".join(words[first:end]) for first, end in spans]
        spelt = []
        for (first, end), text in zip(spans, texts, strict=True):
            found = self._tokenizer.encode(text, add_special_tokens=False)
            # A piece that is only a space has the offset of the one after it, so the last is taken.
            places = [start for start, _ in found.offsets]
            firsts = np.searchsorted(places, starts[first:end] - starts[first], "right") - 1
            spelt.append((found.ids or [self._filler], firsts.clip(0)))
        return spelt

    def _document(self, spelt: list[tuple[list[int], Ints]]) -> Iterator[Window]:
        pieces = [piece for own, _ in spelt for piece in own]
        edges = offsets(np.array([len(own) for own, _ in spelt]))
        firsts = np.concatenate([own + edges[k] for k, (_, own) in enumerate(spelt)])
        even = _even_cuts(0, len(pieces), min(WINDOW, self._longest))
        nearest = edges[np.searchsorted((edges[1:] + edges[:-1]) / 2, even)]
        for first, last in pairwise(np.unique(nearest).tolist()):
            for start, end in pairwise(_even_cuts(first, last, self._longest).tolist()):
                a, b = np.searchsorted(firsts, [start, end])
                yield self.window_of(pieces[start:end], firsts[a:b] - start)


def _even_cuts(start: int, end: int, longest: int) -> Ints:
    parts = -(-(end - start) // longest)
    return start + np.arange(parts + 1) * (end - start) // parts
