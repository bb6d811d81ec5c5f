"""Hashes of how a word is spelt, which stand in for a vocabulary and for tags."""

import re
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from rayem.core.batch import Ints
from rayem.models.paper.vectors import normalise

WORD, ENDING, SHORT_ENDING, BEGINNING, SHAPE = range(5)
_REPEATS = re.compile(r"(.)\1+")


def spell(words: Sequence[str]) -> Ints:
    """[words, 5] hashes of 16 bits, in the columns named above."""
    hashes = np.frombuffer(b"".join(map(_hashes, words)), "<u2")
    return hashes.reshape(len(words), 5).astype(np.int64)


@lru_cache(maxsize=1 << 18)
def _hashes(word: str) -> bytes:
    plain = normalise(word)
    letters = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word[:8]
    )
    parts = plain, plain[-3:], plain[-2:], plain[:4], _REPEATS.sub(r"\1", "".join(letters))
    return b"".join(
        blake2b(f"{k}{part}".encode(errors="replace"), digest_size=2).digest()
        for k, part in enumerate(parts)
    )
