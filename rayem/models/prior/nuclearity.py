"""Which child of each node is the nucleus. Cues at the node's split and ends vote on it."""

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import DOCUMENT, PARAGRAPH, Batch, Flags, Ints
from rayem.core.forest import NUCLEARITY, Forest
from rayem.models.prior.cues import Cues, log, weigh
from rayem.models.prior.gaps import NO_SYNTAX, Gaps, has, previous
from rayem.models.prior.lexicon import Kind
from rayem.models.prior.weights import CueWeights, Votes


def nuclearity(batch: Batch, forest: Forest, weights: CueWeights) -> NDArray[np.int8]:
    """For each row of any forest over the batch, an index into `NUCLEARITY`."""
    return votes(Gaps(batch), forest, weights)


def votes(gaps: Gaps, forest: Forest, weights: CueWeights) -> NDArray[np.int8]:
    """The same, for a caller that has the gaps already."""
    found = np.zeros(len(forest), np.int8)
    cues = clause_votes(gaps, forest)
    found[gaps.clauses] = np.where(
        gaps.schemes[gaps.clauses] == NO_SYNTAX,
        _most_voted(cues, weights.bare_nuclearity),
        _most_voted(cues | arc_votes(gaps), weights.parsed_nuclearity),
    )
    found[gaps.sentences] = _most_voted(sentence_votes(gaps, forest), weights.sentence_nuclearity)
    rows = _table_rows(gaps)
    found[gaps.sentences[rows & previous(rows)]] = NUCLEARITY.index("NN")
    return found


def clause_votes(gaps: Gaps, forest: Forest) -> Cues:
    """For the nodes that split inside a sentence, from marks and words."""
    at = gaps.clauses
    end, start = gaps.last[at - 1], gaps.first[at]
    return _sizes(gaps, forest, at) | {
        "comma": has(end, Kind.COMMA),
        "colon": has(end, Kind.COLON),
        "bracket closes": has(end, Kind.CLOSING),
        "bracket opens": has(start, Kind.OPENING),
        "next adds": has(start, Kind.ADDITION),
        "next contrasts or concludes": has(start, Kind.CONTRAST | Kind.CONSEQUENCE),
        "next is relative": has(start, Kind.RELATIVE),
        "next opens with a verb": has(start, Kind.COPULA),
        "next sets a condition": has(start, Kind.CONDITION | Kind.REASON),
        "next reports": has(gaps.tail[at], Kind.SPEECH),
        "previous reports": has(gaps.tail[at - 1], Kind.SPEECH),
        "left sets a condition": has(gaps.first[at - forest[at, 0]], Kind.CONDITION | Kind.REASON),
        "left has several EDUs": forest[at, 0] > 1,
        "right has several EDUs": forest[at, 1] > 1,
    }


def arc_votes(gaps: Gaps) -> Cues:
    """For the same nodes, from the relation and the side of the dependent at the split."""
    arcs, at = gaps.arcs, gaps.clauses
    before, after = arcs.length[at] < 0, arcs.length[at] > 0
    cues: Cues = {}
    for role in ("other", "attribute", "adverbial", "complement", "conjunct", "aside", "argument"):
        found = arcs.has(role)[at]
        cues[f"{role} before"], cues[f"{role} after"] = found & before, found & after
    return cues


def sentence_votes(gaps: Gaps, forest: Forest) -> Cues:
    """For the nodes that split between two sentences."""
    batch, at = gaps.batch, gaps.sentences
    left, end, start = at - forest[at, 0], gaps.last[at - 1], gaps.first[at]
    stems = gaps.words.stems[batch.edu_tokens[:-1]]
    return _sizes(gaps, forest, at) | {
        "paragraph": batch.opens[at] == PARAGRAPH,
        "previous is a heading": (batch.headings[at - 1] > 0) & (batch.opens[at] == PARAGRAPH),
        "previous has no end mark": has(end, Kind.WORD),
        "previous ends in a colon": has(end, Kind.COLON),
        "previous asks": has(end, Kind.QUESTION),
        "next opens with a number": has(start, Kind.NUMBER),
        "next adds or shifts": has(start, Kind.ADDITION | Kind.SHIFT),
        "next contrasts or concludes": has(start, Kind.CONTRAST | Kind.CONSEQUENCE),
        "next refers back": has(start, Kind.ANAPHOR),
        "both open alike": stems[left] == stems[at],
        "left opens the document": batch.opens[left] == DOCUMENT,
    }


def _table_rows(gaps: Gaps) -> Flags:
    """The sentences with figures and no end mark, which the votes would take for headings."""
    figures = np.logical_or.reduceat(has(gaps.words.kinds, Kind.NUMBER), gaps.sentence_tokens[:-1])
    return figures & has(gaps.sentence_ends, Kind.WORD) & (gaps.batch.headings[gaps.sentences] == 0)


def _sizes(gaps: Gaps, forest: Forest, at: Ints) -> Cues:
    tokens = gaps.batch.edu_tokens
    return {
        "always": np.ones(len(at), bool),
        "left length": log(tokens[at] - tokens[at - forest[at, 0]]),
        "right length": log(tokens[at + forest[at, 1]] - tokens[at]),
    }


def _most_voted(cues: Cues, weights: Votes) -> Ints:
    right, both = (weigh(cues, {name: row[k] for name, row in weights.items()}) for k in (0, 1))
    return np.stack([np.zeros_like(right), right, both]).argmax(0)
