"""Documents that repeat one another, as when several outlets print one agency's story.

A document's signature is a MinHash of its runs of words (Broder, 1997). The share of places at
which two signatures are equal estimates the share of those runs that both documents have.
"""

from hashlib import blake2b
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import Batch, Floats, Ints

PLACES, RUN = 64, 4  # of a signature, and the words in a run
ALIKE = 0.5  # Two documents that share so much are one story.
_MIXERS = np.random.default_rng(0).integers(2**63, size=PLACES + RUN, dtype=np.uint64) * 2 + 1
Signatures = NDArray[np.uint32]  # [documents, PLACES]


def text_keys(batch: Batch) -> list[bytes]:
    """Equal for documents with the same characters, however they are spaced and cut."""
    words = np.array(batch.words.values, object)[batch.words.codes]
    texts = ("".join(words[a:b]) for a, b in pairwise(batch.edu_tokens[batch.document_edus]))
    return [blake2b("".join(text.split()).encode(), digest_size=16).digest() for text in texts]


def signatures(batch: Batch) -> Signatures:
    hashes = np.array([crc32(word.lower().encode()) for word in batch.words.values], np.uint64)
    words, edges = hashes[batch.words.codes], batch.edu_tokens[batch.document_edus]
    lasts = np.repeat(edges[1:] - 1, np.diff(edges))  # A run stops at the end of its document.
    runs = np.zeros_like(words)
    for k, mixer in enumerate(_MIXERS[PLACES:]):
        runs += words[np.minimum(np.arange(len(words)) + k, lasts)] * mixer
    runs ^= runs >> 32
    least = [np.minimum.reduceat(runs * mixer, edges[:-1]) for mixer in _MIXERS[:PLACES]]
    return (np.stack(least, 1) >> 24).astype(np.uint32)


def first_of_story(signatures: Signatures) -> Ints:
    """For each document, the first one that is like it, which may be itself.

    Only the documents that are the first to have one of its values are compared with it.
    """
    first = np.arange(len(signatures))
    for column in signatures.T:
        _, firsts, places = np.unique(column, return_index=True, return_inverse=True)
        rivals = firsts[places]
        rows = np.flatnonzero(rivals < first)
        rows = rows[(signatures[rows] == signatures[rivals[rows]]).mean(1) >= ALIKE]
        first[rows] = rivals[rows]
    return first


def shared(signatures: Signatures) -> Floats:
    """For each document, about what share of its text is in any of the others too."""
    found = np.zeros(len(signatures))
    for column in signatures.T:
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        found += counts[places] > 1
    return found / PLACES
