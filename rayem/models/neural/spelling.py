"""A word's hashes: two of itself, then those of its ending, beginning, shape and shorter affixes.

Stored models depend on them, so they never change.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from hashlib import blake2b

import numpy as np
import regex

from rayem.core.batch import Ints
from rayem.core.memo import Memo

_PLAIN = str.maketrans("’‘“”„123456789", '\'\'"""000000000')
_REPEATS = regex.compile(r"(.)\1{2,}")


def hashes(words: Sequence[str], shortest_affix: int) -> Ints:
    """[words, hashes]"""
    found = b"".join(_memo(shortest_affix).of_each(words))
    return np.frombuffer(found, "<u4").reshape(len(words), -1).astype(np.int64)


@cache
def _memo(shortest_affix: int) -> Memo[bytes]:
    return Memo(partial(_of_word, shortest_affix))


def _of_word(shortest_affix: int, word: str) -> bytes:
    word = unicodedata.normalize("NFC", word)
    word = word if word.isalpha() else word.translate(_PLAIN)
    lower, shape = word.lower(), _shortened["".join(_kind.of_each(word[:12]))]
    parts = [lower[-3:], lower[:3], shape]
    for n in range(shortest_affix, 3):
        parts += lower[-n:], lower[:n]
    shared = [_shared_hash[f"{k}{part}"] for k, part in enumerate(parts, 2)]
    return b"".join([_hash(f"0{lower}"), _hash(f"1{lower}"), *shared])


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=4).digest()


# A new word mostly has letters, affixes and a shape that other words had.
_shared_hash = Memo(_hash)
_kind = Memo(lambda letter: "X" if letter.isupper() else "x" if letter.isalpha() else letter)
_shortened = Memo(partial(_REPEATS.sub, r"\1\1"))
