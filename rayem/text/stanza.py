"""Stanza's tokens, sentences, tags and syntax."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from rayem.core.text import first_line
from rayem.core.tokens import Tokens
from rayem.text.annotator import Words, capped, is_machine_fault
from rayem.text.stanza_models import check, unavailable

__all__ = ["Stanza", "add_words", "check", "copy_syntax"]

_PROCESSORS = "tokenize,pos,lemma,depparse"  # Stanza adds mwt for the languages that have it
# On a CPU and on a GPU: words in a network's batch, and paragraphs in the tokenizer's.
_WORDS = {False: 2_000, True: 10_000}
_PARAGRAPHS = {False: 32, True: 256}
_CALL = 10  # batches in one call, which Stanza holds as Python objects
_CHARACTERS_A_WORD = 6
_LONGEST_WORD = 200  # its character models pad every word of a batch to the longest
_LONG_RUN = re.compile(rf"([!-~]{{{_LONGEST_WORD}}})[!-~]")


class Stanza:
    def __init__(self, model: str | None, lang: str, gpu: bool) -> None:
        where = check(model, lang)
        import stanza

        self._words = _WORDS[gpu]
        try:
            self._pipeline = stanza.Pipeline(
                lang,
                processors=_PROCESSORS,
                download_method=None,
                use_gpu=gpu,
                logging_level="ERROR",
                tokenize_batch_size=_PARAGRAPHS[gpu],
                pos_batch_size=self._words,
                pos_batch_maximum_tokens=self._words,
                depparse_batch_size=self._words,
                **where,
            )
        except Exception as error:  # of torch or Stanza
            if is_machine_fault(error) and not isinstance(error, OSError):
                raise
            raise unavailable(lang, first_line(error)) from None

    def tokenize(self, paragraphs: Sequence[str]) -> list[Words]:
        found = [Words([], [], []) for _ in paragraphs]
        budget = self._words * _CALL * _CHARACTERS_A_WORD
        for part in capped(list(map(len, paragraphs)), budget):
            # Stanza ends a sentence at a blank line. Its search for addresses is quadratic in
            # the length of a run without spaces.
            text = _LONG_RUN.sub(r"\1 ", "\n\n".join(paragraphs[part]))
            edges = list(accumulate((len(line) + 2 for line in paragraphs[part]), initial=0))
            for sentence in self._pipeline(text, processors="tokenize").sentences:
                k = bisect_right(edges, sentence.tokens[0].start_char) - 1
                add_words(found[part.start + k], sentence, edges[k])
        # A paragraph of nothing but control characters is blank to Stanza.
        return [
            words if words.words else Words([line.strip()], [len(line) - len(line.lstrip())], [0])
            for words, line in zip(found, paragraphs, strict=True)
        ]

    def tag(self, documents: Sequence[Tokens]) -> list[Tokens]:
        from stanza import Document

        tagged = [tokens.without_syntax() for tokens in documents]
        spans = [(tokens, *span) for tokens in tagged for span in tokens.sentence_spans()]
        # Batches are padded, so a long sentence must not share one with short ones.
        spans.sort(key=lambda span: span[1] - span[2])
        for part in capped([end - start for _, start, end in spans], self._words * _CALL):
            sentences = [
                [
                    {"id": (k,), "text": word[:_LONGEST_WORD]}
                    for k, word in enumerate(tokens.words[start:end], 1)
                ]
                for tokens, start, end in spans[part]
            ]
            doc = self._pipeline(Document(sentences), processors="pos,lemma,depparse")
            for (tokens, start, _), sentence in zip(spans[part], doc.sentences, strict=True):
                copy_syntax(sentence, tokens, start)
        return tagged


def add_words(found: Words, sentence: Any, offset: int) -> None:
    """Append a Stanza sentence's words, with their offsets counted from `offset`."""
    found.sentences.append(len(found.words))
    for token in sentence.tokens:
        start = token.start_char - offset
        words = [word.text for word in token.words]
        spelt_out = "".join(words) == token.text
        for word in words:
            found.words.append(word)
            found.starts.append(start)
            start += len(word) * spelt_out


def copy_syntax(sentence: Any, tokens: Tokens, first: int) -> None:
    """Write a Stanza sentence's analysis into `tokens`, from `first` on."""
    for k, word in enumerate(sentence.words, first):
        tokens.upos[k] = word.upos or ""
        tokens.tags[k] = word.xpos if word.xpos not in (None, "_") else tokens.upos[k]
        tokens.relations[k] = word.deprel or ""
        tokens.heads[k] = first + word.head - 1 if word.head else -1
