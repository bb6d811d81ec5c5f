"""Frozen word vectors. Whatever their origin, a word is the mean of some rows of one table."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, BinaryIO

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints, offsets
from rayem.core.errors import RayemError
from rayem.models.hub import HUB, word_pieces
from rayem.models.paper.matmul import product
from rayem.models.paper.settings import PaperSettings
from rayem.models.trainable import TrainingFacts

SPREAD = 0.4  # the standard deviation of GloVe's values, to which other tables are scaled
HASHED_ROWS, HASHES = 2048, 4
_DIGITS = str.maketrans("123456789", "0" * 9)
HASHED = "hashed"


def normalise(word: str) -> str:
    return word.lower().translate(_DIGITS)


@lru_cache(maxsize=1 << 16)
def _digest(word: str) -> bytes:
    return blake2b(normalise(word).encode(errors="replace"), digest_size=2 * HASHES).digest()


class WordVectors(nn.Module):
    """`lexicon` says how a word finds its rows, and is saved as JSON beside the table."""

    table: Tensor

    def __init__(self, table: Floats | Tensor, lexicon: dict[str, Any]) -> None:
        super().__init__()
        self.register_buffer("table", torch.as_tensor(table, dtype=torch.float32))
        self.lexicon = lexicon
        self.width = table.shape[1]
        self._rows = {word: row for row, word in enumerate(lexicon.get("words", ()))}
        if lexicon["kind"] == "pieces":
            from tokenizers import Tokenizer

            self._tokenizer = Tokenizer.from_str(lexicon["tokenizer"])

    def forward(self, words: Sequence[str]) -> Tensor:
        return self._means(words, self.table)

    def projected(self, words: Sequence[str], weight: Tensor) -> Tensor:
        """The words' vectors times `weight.T`. The table is multiplied instead if it is shorter."""
        if len(words) > len(self.table):
            return self._means(words, product(self.table, weight.T))
        return product(self(words), weight.T)

    def _means(self, words: Sequence[str], table: Tensor) -> Tensor:
        rows, counts = self._bags(words)
        starts = torch.as_tensor(offsets(counts)[:-1], device=table.device)
        return nn.functional.embedding_bag(
            torch.as_tensor(rows, device=table.device), table, starts
        )

    def _bags(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """The rows of all the words, and how many each has. A word with none is all zeros."""
        if self.lexicon["kind"] == "hashed":
            hashes = np.frombuffer(b"".join(map(_digest, words)), "<u2").astype(np.int64)
            return hashes % len(self.table), np.full(len(words), HASHES)
        words = list(map(normalise, words))
        if self.lexicon["kind"] == "pieces":
            bags = [e.ids for e in self._tokenizer.encode_batch(words, add_special_tokens=False)]
        else:
            bags = [[self._rows[word]] if word in self._rows else [] for word in words]
        rows = np.array([row for bag in bags for row in bag], np.int64)
        return rows, np.array([len(bag) for bag in bags], np.int64)


def is_file(name: str) -> bool:
    return name != HASHED and not name.startswith(HUB)


def chosen(settings: PaperSettings, facts: TrainingFacts) -> WordVectors:
    """The vectors that the setting `vectors` names."""
    if settings.vectors == HASHED:
        return hashed(settings.hashed_width)
    if not is_file(settings.vectors):
        return from_hub(settings.vectors.removeprefix(HUB))
    counts: Counter[str] = Counter()
    for word, count in facts.words.items():
        counts[normalise(word)] += count
    commonest = [word for word, _ in counts.most_common(settings.vocabulary)]
    with facts.open(settings.vectors) as stream:
        return from_text(stream, settings.vectors, commonest)


def hashed(width: int) -> WordVectors:
    """Random vectors: every word of every language has its own, and nothing is downloaded."""
    table = np.random.default_rng(0).normal(0, SPREAD * HASHES**0.5, (HASHED_ROWS, width))
    return WordVectors(table, {"kind": "hashed"})


def from_text(stream: BinaryIO, source: str, wanted: Sequence[str]) -> WordVectors:
    """The wanted words' vectors from a GloVe or word2vec text file."""
    missing, found, width = set(wanted), {}, 0
    try:
        for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig"), 1):
            line = line.rstrip().replace("\t", " ")
            if not line or (not width and line.count(" ") == 1 and line.replace(" ", "").isdigit()):
                continue  # word2vec's header: the number of words, and their width
            width = width or line.count(" ")
            if line.partition(" ")[0] not in missing:
                continue
            word, *values = line.rsplit(" ", width)  # some of GloVe's words hold a space
            vector = np.array(values, np.float32)
            if len(vector) != width or not width or not np.isfinite(vector).all():
                raise RayemError(
                    f"{source}:{number}: expected a word and {width or 'its'} numbers."
                )
            if word in missing:
                missing.remove(word)
                found[word] = vector
    except ValueError as error:
        raise RayemError(f"{source} is not a UTF-8 text file of word vectors: {error}") from None
    if not found:
        raise RayemError(f"{source} has a vector for none of the corpus's words.")
    return WordVectors(np.stack(list(found.values())), {"kind": "words", "words": list(found)})


def from_hub(name: str) -> WordVectors:
    """The input embeddings of a Hugging Face model, given by name or as a folder."""
    table, tokenizer = word_pieces(name)
    table *= SPREAD / table.numpy().std()
    return WordVectors(table, {"kind": "pieces", "tokenizer": tokenizer})
