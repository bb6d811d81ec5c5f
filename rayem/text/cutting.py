"""A table of documents on its way to EDUs: where they may start, and where the rules start them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rayem.core.batch import ALWAYS, MAYBE, NEVER, SENTENCE, Batch, Flags, Ints, Strings
from rayem.core.languages import ENGLISH
from rayem.core.table import to_uncut_batch, tokens_in, with_units
from rayem.core.tokens import Tokens
from rayem.text.names import inside_names
from rayem.text.segment import segment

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
    labels = [_spelt(each) for each in (batch.words, batch.tags, batch.upos, batch.dependencies)]
    sentences, languages = batch.written_sentences, documents["language"].to_pylist()
    for row, quotes in zip(rows, documents["opening_quotes"].take(rows).to_pylist(), strict=True):
        first, end = edges[row : row + 2]
        words, tags, upos, relations = (each[first:end].tolist() for each in labels)
        own = sentences[slice(*np.searchsorted(sentences, [first, end]))] - first
        heads = (batch.heads[first:end] - first).clip(-1).tolist()
        tokens = Tokens("", words, [], tags, upos, relations, heads, own.tolist())
        wanted[first:end][segment(tokens, frozenset(quotes), languages[row] or ENGLISH)] = True
    return with_units(documents, batch.cut(wanted))


def _speech_tags(batch: Batch, opening_quotes: Ints) -> Flags:
    """[tokens] those that open an English tag after a quotation: "It holds," a neighbour said."""
    words, found = batch.words, np.zeros(len(batch.heads), bool)

    def among(*wanted: str) -> Flags:
        return np.fromiter(map(frozenset(wanted).__contains__, words.values), bool)[words.codes]

    closing = among('"', "”", "’")
    closing[opening_quotes] = False
    starts = np.flatnonzero(among(",")[:-2] & closing[1:-1] & ~closing[2:]) + 2
    edges, verbs = batch.written_sentences, np.flatnonzero(among("said", "says", "told"))
    ends = np.minimum(edges[edges.searchsorted(starts, "right")], starts + _LONGEST_SPEAKER)
    found[starts] = verbs.searchsorted(starts) < verbs.searchsorted(ends)
    return found


def _spelt(strings: Strings) -> np.ndarray:
    if len(strings.values) == 1:  # Text without syntax needs no memory for its blank labels.
        return np.broadcast_to(np.array(strings.values, object), len(strings.codes))
    return np.array(strings.values, object)[strings.codes]
