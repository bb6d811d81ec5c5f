"""A table of documents on its way to EDUs: where they may start, and where the rules start them."""

from dataclasses import replace
from itertools import repeat
from typing import cast

import numpy as np
import pyarrow as pa

from rayem.core.batch import ALWAYS, MAYBE, NEVER, SENTENCE, Batch, Flags, Ints
from rayem.core.languages import ENGLISH
from rayem.core.table import to_uncut_batch, tokens_in, with_units
from rayem.core.tokens import Tokens
from rayem.text.names import inside_names
from rayem.text.segment import segment

_COMMA, _QUOTE, _VERB = 1, 2, 3
_ROLES = {",": _COMMA} | dict.fromkeys('"”’', _QUOTE)
_ROLES |= dict.fromkeys(("said", "says", "told"), _VERB)
_LONGEST_SPEAKER = 8  # tokens, with the verb


def open_batch(documents: pa.Table) -> Batch:
    """The documents, with `cuts` that say where an EDU may start unless the EDUs were given."""
    batch = to_uncut_batch(documents)
    if batch.cuts is None:
        return batch
    undecided = batch.cuts == MAYBE
    undecided[batch.sentence_tokens[:-1]] = False
    cuts = batch.cuts.copy()
    cuts[undecided & inside_names(batch)] = NEVER
    cuts[undecided & _speech_tags(batch, tokens_in(documents, "opening_quotes", batch))] = ALWAYS
    return replace(batch, cuts=cuts)


def cut_by_rules(documents: pa.Table) -> pa.Table:
    """The documents with the rules' EDUs, though not their texts. Those that are cut stay so."""
    if documents["given_edus"].to_numpy().all():
        return documents
    batch = open_batch(documents)
    edges = batch.edu_tokens[batch.document_edus]
    is_cut = np.logical_or.reduceat(batch.opens < SENTENCE, batch.document_edus[:-1])
    rows = np.flatnonzero(~is_cut & ~documents["given_edus"].to_numpy())
    wanted = np.zeros(edges[-1], bool)
    wanted[batch.edu_tokens[:-1]] = True
    columns = (batch.words, batch.tags, batch.upos, batch.dependencies)
    labels = [(np.array(each.values, object), each.codes) for each in columns]
    sentences, languages = batch.written_sentences, documents["language"].to_pylist()
    for row, quotes in zip(rows, documents["opening_quotes"].take(rows).to_pylist(), strict=True):
        first, end = edges[row : row + 2]
        words, tags, upos, relations = (_spelt(*each, first, end) for each in labels)
        own = sentences[slice(*np.searchsorted(sentences, [first, end]))] - first
        heads = (batch.heads[first:end] - first).clip(-1).tolist() if any(relations) else []
        tokens = Tokens("", words, [], tags, upos, relations, heads, own.tolist())
        wanted[first:end][segment(tokens, frozenset(quotes), languages[row] or ENGLISH)] = True
    return with_units(documents, batch.cut(wanted))


def _speech_tags(batch: Batch, opening_quotes: Ints) -> Flags:
    """[tokens] those that open an English tag after a quotation: "It holds," a neighbour said."""
    words, found = batch.words, np.zeros(len(batch.heads), bool)
    roles = np.array(list(map(_ROLES.get, words.values, repeat(0))), np.int8)[words.codes]
    closing = roles == _QUOTE
    closing[opening_quotes] = False
    starts = np.flatnonzero((roles[:-2] == _COMMA) & closing[1:-1] & ~closing[2:]) + 2
    edges, verbs = batch.written_sentences, np.flatnonzero(roles == _VERB)
    ends = np.minimum(edges[edges.searchsorted(starts, "right")], starts + _LONGEST_SPEAKER)
    found[starts] = verbs.searchsorted(starts) < verbs.searchsorted(ends)
    return found


def _spelt(values: np.ndarray, codes: Ints, first: int, end: int) -> list[str]:
    if len(values) == 1:  # Text without syntax has one blank label.
        return [values[0]] * (end - first)
    return cast(list[str], values[codes[first:end]].tolist())
