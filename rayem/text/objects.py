"""Tokens from a document that the user has run Stanza or spaCy over."""

from bisect import bisect_left
from typing import Any

from rayem.core.errors import BadDocumentError, UsageError
from rayem.core.tokens import Tokens
from rayem.options import InputOptions
from rayem.text import layout, spacy, stanza
from rayem.text.annotator import Words
from rayem.text.sentences import sentences


def tokens_of(doc: Any, options: InputOptions) -> Tokens:
    """Its own tokens, sentences and syntax, with the paragraphs that its text shows."""
    if hasattr(doc, "sentences"):
        tokens = _from_stanza(doc)
    elif hasattr(doc, "has_annotation"):
        tokens = _from_spacy(doc)
    else:
        raise UsageError(f"Expected a Stanza or spaCy document, not {type(doc).__name__}.")
    if not tokens.words:
        raise BadDocumentError("the document is empty.")
    found = layout.paragraphs(tokens.text, options.paragraphs)
    tokens.paragraphs = {0: 0} | {bisect_left(tokens.starts, p.start): p.rank for p in found}
    tokens.paragraphs.pop(len(tokens.words), None)
    # A parser that knows nothing of layout runs a title on into the first sentence.
    tokens.sentences = sorted({*tokens.sentences, *tokens.paragraphs})
    for start, end in tokens.sentence_spans():
        tokens.heads[start:end] = [h if start <= h < end else -1 for h in tokens.heads[start:end]]
    return tokens


def _from_stanza(doc: Any) -> Tokens:
    if doc.text is None or any(token.start_char is None for token in doc.iter_tokens()):
        raise UsageError("This Stanza document has no text. Save it as CoNLL-U and parse that.")
    found = Words([], [], [])
    for sentence in doc.sentences:
        stanza.add_words(found, sentence, 0)
    tokens = Tokens(doc.text, found.words, found.starts, sentences=found.sentences).without_syntax()
    for sentence, first in zip(doc.sentences, found.sentences, strict=True):
        stanza.copy_syntax(sentence, tokens, first)
    return tokens


def _from_spacy(doc: Any) -> Tokens:
    words = [token for token in doc if not token.is_space]
    tokens = Tokens(doc.text, [word.text for word in words], [word.idx for word in words])
    tokens = tokens.without_syntax()
    spacy.copy_syntax(words, tokens, 0)
    if doc.has_annotation("SENT_START"):
        opening = {bisect_left(tokens.starts, sentence.start_char) for sentence in doc.sents}
        tokens.sentences = sorted(opening - {len(words)})
    else:
        tokens.sentences = sentences(doc.text, tokens.starts, doc.lang_)
    return tokens
