"""The cues that the prior weighs, each a number for every gap.

"Previous" and "next" are the two EDUs that meet at the gap, or between sentences the two sentences.
"""

import numpy as np

from rayem.core.batch import DOCUMENT, PARAGRAPH, Floats
from rayem.models.prior.gaps import Gaps, has, previous
from rayem.models.prior.lexicon import Kind

Cues = dict[str, np.ndarray]

MAX_DEPTH = 6
USUAL_TOKENS = np.float32(40)  # the length of a usual paragraph
TITLE_TOKENS = 12  # a sentence shorter than this, with no mark at its end, looks like a heading


def weigh(cues: Cues, weights: dict[str, float]) -> Floats:
    total = np.zeros(len(next(iter(cues.values()))), np.float32)
    for name, weight in weights.items():
        total += np.float32(weight) * cues[name]
    return total


def clause_cues(gaps: Gaps) -> Cues:
    """For the gaps inside sentences, from marks and words."""
    at = gaps.clauses
    end, start, opener = gaps.last[at - 1], gaps.first[at], gaps.first[at - 1]
    return {
        "comma": has(end, Kind.COMMA),
        "semicolon": has(end, Kind.SEMICOLON),
        "colon": has(end, Kind.COLON),
        "stop": has(end, Kind.STOP),
        "dash": has(end | start, Kind.DASH),
        "bracket closes": has(end, Kind.CLOSING),
        "bracket opens": has(start, Kind.OPENING),
        "citation opens": has(start, Kind.SQUARE),
        "in brackets": gaps.bracketed[at],
        "in quotes": gaps.quoted[at],
        "next adds": has(start, Kind.ADDITION),
        "next contrasts or concludes": has(start, Kind.CONTRAST | Kind.CONSEQUENCE),
        "next gives a reason": has(start, Kind.REASON),
        "next is relative": has(start, Kind.RELATIVE),
        "next opens with a verb": has(start, Kind.COPULA),
        "next sets a condition": has(start, Kind.CONDITION),
        "next reports": has(gaps.tail[at], Kind.SPEECH),
        "previous sets a condition": has(opener, Kind.CONDITION | Kind.REASON),
        "previous reports": has(gaps.tail[at - 1], Kind.SPEECH),
    }


def syntax_cues(gaps: Gaps) -> Cues:
    """For the gaps inside sentences, from the arcs that cross them."""
    arcs, at = gaps.arcs, gaps.clauses
    length = arcs.length[at]
    return {
        "arcs crossing": log(arcs.crossing[at]),
        "arc depth": np.minimum(arcs.depth[at], MAX_DEPTH).astype(np.float32),
        "arc length": log(np.abs(length)),
        "no arc": length == 0,
        "attribute": arcs.has("attribute")[at],
        "dependent on the left": length < 0,
        "complement on the left": arcs.has("complement")[at] & (length < 0),
    }


def sentence_cues(gaps: Gaps) -> Cues:
    """For the gap before each sentence, from marks, words, lengths and paragraphs."""
    at, opens = gaps.sentences, gaps.batch.opens[gaps.sentences]
    start, end = gaps.first[at], gaps.sentence_ends
    tokens = np.diff(gaps.sentence_tokens)
    bare = has(end, Kind.WORD)
    titled = bare & (tokens < TITLE_TOKENS)
    question = has(end, Kind.QUESTION)
    breaks = opens == PARAGRAPH
    paragraph = np.cumsum(opens >= PARAGRAPH) - 1
    paragraph_tokens = log(np.bincount(paragraph, tokens))[paragraph] - np.log(USUAL_TOKENS)
    paragraph_sentences = log(np.bincount(paragraph))[paragraph]
    adjacent, near, far = gaps.cohesion.astype(np.float32)
    return {
        "cohesion, adjacent": adjacent,
        "cohesion, near": near,
        "cohesion, far": far,
        "second sentence": previous(opens == DOCUMENT),
        "in quotes": gaps.quoted[at],
        "next length": log(tokens),
        "next has no end mark": bare,
        "next looks like a heading": titled & ~previous(titled),
        "next ends in a colon": has(end, Kind.COLON),
        "next opens with a number": has(start, Kind.NUMBER),
        "next opens a bracket": has(start, Kind.OPENING),
        "next refers back": has(start, Kind.ANAPHOR),
        "next contrasts or explains": has(start, Kind.CONTRAST | Kind.REASON),
        "next replies": has(start, Kind.REPLY),
        "next shifts": has(start, Kind.SHIFT),
        "previous has no end mark": previous(bare),
        "previous looks like a heading": previous(titled),
        "previous ends in a colon": previous(has(end, Kind.COLON)),
        "previous ends a quote": previous(has(end, Kind.QUOTE)),
        "paragraph": breaks,
        "paragraph opens with a question": breaks & question,
        "paragraph opens with a quote": breaks & has(start, Kind.QUOTE),
        "next paragraph's length": breaks * paragraph_tokens,
        "previous paragraph's sentences": breaks * previous(paragraph_sentences),
    }


def log(counts: np.ndarray) -> Floats:
    return np.log(np.maximum(counts, 1).astype(np.float32))
