"""Lexical cohesion: how much of the wording before a sentence comes back after its start."""

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.models.prior.lexicon import STEM_SLOTS

# How much of a link between two uses of a stem survives each sentence that lies between them.
DECAYS = (0.0, 0.5, 0.85)


def cohesion(stems: Ints, weights: Floats, sentence_tokens: Ints, documents: Ints) -> Floats:
    """[decays, sentences] from 0 for no shared stem to about 1, for the gap before each sentence.

    `stems` and `weights` have an entry for each token. `sentence_tokens` and `documents` are
    offsets: of the sentences among the tokens, and of the documents among the sentences.
    """
    return _cohesion(stems, weights, sentence_tokens, documents, np.array(DECAYS))


@compiled
def _cohesion(
    stems: Ints, weights: Floats, sentence_tokens: Ints, documents: Ints, decays: Floats
) -> Floats:
    found = np.zeros((len(decays), documents[-1]))
    uses = np.zeros(STEM_SLOTS, np.int32)
    latest = np.full(STEM_SLOTS, -1, np.int32)  # the last sentence that held the stem
    for document in range(len(documents) - 1):
        first, n = documents[document], documents[document + 1] - documents[document]
        edges = sentence_tokens[first : first + n + 1]
        for token in range(edges[0], edges[n]):
            uses[stems[token]] += 1
        # A stem that is all over the document says little about any one gap.
        rarity = np.log1p(n / np.arange(1, n + 1)) / np.log1p(n)
        survives = np.ones((n, len(decays)))
        for between in range(1, n):
            for d in range(len(decays)):
                survives[between, d] = survives[between - 1, d] * decays[d]
        mass = np.zeros(n)
        steps = np.zeros((n + 1, len(decays)))  # links that begin to cross, less those that end
        for sentence in range(n):
            for token in range(edges[sentence], edges[sentence + 1]):
                stem = stems[token]
                weight = weights[token] * rarity[min(uses[stem], n) - 1]
                mass[sentence] += weight
                earlier = latest[stem] - first
                latest[stem] = first + sentence
                if 0 <= earlier < sentence:
                    for d in range(len(decays)):
                        link = weight * survives[sentence - earlier - 1, d]
                        steps[earlier + 1, d] += link
                        steps[sentence + 1, d] -= link
        for token in range(edges[0], edges[n]):
            uses[stems[token]] = 0
        for d in range(len(decays)):
            _normalise(steps[:, d], mass, decays[d], found[d, first : first + n])
    return found


@compiled
def _normalise(steps: Floats, mass: Floats, decay: float, out: Floats) -> None:
    """The links across each gap, as a share of the wording near it, like a cosine."""
    before = after = links = 0.0
    for sentence in range(len(mass) - 1, -1, -1):
        after = mass[sentence] + decay * after
        out[sentence] = after
    for sentence in range(len(mass)):
        links += steps[sentence]
        out[sentence] = np.sqrt(max(links, 0.0) / (np.sqrt(before * out[sentence]) + 0.5))
        before = mass[sentence] + decay * before
