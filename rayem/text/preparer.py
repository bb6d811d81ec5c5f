"""From records to documents: layout, sentences, tokens and syntax, many documents at a time."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rayem.core.bisection import culprits
from rayem.core.document import Document, Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.languages import ENGLISH, annotator_language, base_language
from rayem.core.schemes import scheme_of
from rayem.core.table import to_documents, to_table
from rayem.core.text import first_line
from rayem.core.tokens import Tokens
from rayem.inputs.table import format_of
from rayem.options import InputOptions
from rayem.text import align, assemble, conventions, rules, spacy, stanza
from rayem.text.annotator import Annotator, Words, is_machine_fault
from rayem.text.assemble import Annotated
from rayem.text.clean import CleanText
from rayem.text.cutting import cut_by_rules
from rayem.text.language import language_of
from rayem.text.source import Article, Source, read

__all__ = ["Article", "Prepared", "Preparer", "check", "needs_annotator"]


@dataclass(frozen=True)
class Prepared:
    """The outcome for some articles, each under its position among them."""

    documents: dict[int, Document]
    rejected: dict[int, Rejection]
    notes: list[str]
    provenance: dict[str, str | None]  # of the documents' syntax


def needs_annotator(name: str, options: InputOptions) -> bool:
    """Whether this file's documents go through an annotator."""
    return options.annotator is not None or format_of(name, options) != "conllu"


def check(options: InputOptions) -> None:
    """Fail now if the annotator's model cannot be had. Stanza's is downloaded if need be."""
    name, model, lang = _choice(options)
    if name == "stanza":
        stanza.check(model, lang)
    elif name == "spacy":
        spacy.check(model or "")


class Preparer:
    """Loads its annotator once, and only when a record needs it."""

    def __init__(
        self, options: InputOptions, *, gpu: bool = False, keep_syntax: bool = False
    ) -> None:
        """With `keep_syntax`, CoNLL-U is not annotated anew even if the options say how."""
        self._options, self._gpu = options, gpu
        self._keeps_syntax = keep_syntax or options.annotator is None
        self._name, self._model, self._lang = _choice(options)

    def __call__(self, records: Sequence[Record]) -> list[Document | Rejection]:
        """One result for each record, in their order, with the rules' EDUs if none were given."""
        found = self.prepare([Article(each, language_of(each, self._options)) for each in records])
        documents = to_documents(cut_by_rules(to_table(list(found.documents.values()))))
        return [found.rejected.get(k) or next(documents) for k in range(len(records))]

    def prepare(self, articles: Sequence[Article]) -> Prepared:
        options, sources, reasons, documents = self._options, {}, {}, {}
        for k, article in enumerate(articles):
            try:
                sources[k] = read(article, options, article.language or self._lang)
            except BadDocumentError as error:
                reasons[k] = str(error)
        groups = self._by_annotator(sources)
        results: dict[int, Annotated | str] = {k: Annotated(s.tokens) for k, s in sources.items()}
        for language, group in groups.items():
            annotator = rules.Rules(language) if language else self._annotator
            results |= _annotate_each(annotator, group, options)
        for k, result in results.items():
            try:
                if isinstance(result, str):
                    raise BadDocumentError(result)
                documents[k] = assemble.document(sources[k], result, options)
            except BadDocumentError as error:
                reasons[k] = str(error)
        rejected = {
            k: Rejection(articles[k].record.id, articles[k].record.source, reason)
            for k, reason in reasons.items()
        }
        notes = [*map(self._note_on, groups), *(_note_on_gaps(sources[k]) for k in documents)]
        provenance = {
            "annotator": self._name if None in groups else "rules" if groups else "conllu",
            "annotator_model": self._model if None in groups else None,
            "lang": self._lang if None in groups else options.lang,
            "scheme": scheme_of(set().union(*(each.relations for each in documents.values()))),
        }
        return Prepared(documents, rejected, list(filter(None, notes)), provenance)

    def _by_annotator(self, sources: Mapping[int, Source]) -> dict[str | None, dict[int, Source]]:
        """Under the language whose rules annotate them, or under None for Stanza or spaCy."""
        groups: dict[str | None, dict[int, Source]] = {}
        for k, source in sources.items():
            article, language = source.article, source.article.language
            has_syntax = self._keeps_syntax and article.record.kind == "conllu"
            if has_syntax or article.annotated is not None:
                continue
            if self._name == "rules":
                language = language or self._lang
            elif self._options.annotator_model or language == base_language(self._lang):
                language = None
            groups.setdefault(language, {})[k] = source
        return groups

    def _note_on(self, language: str | None) -> str | None:
        """What the user should know of the annotator that such a group gets."""
        if language is None:
            idle = isinstance(self._annotator, spacy.Spacy) and not self._annotator.on_gpu
            return spacy.NO_CUPY if self._gpu and idle else None
        if self._name == "rules":
            return None
        return (
            f"Documents in {language} get no syntax, since {self._name} is loaded for "
            f"{self._lang}. To give them some, run them apart with --lang {language}."
        )

    @cached_property
    def _annotator(self) -> Annotator:
        if self._name == "stanza":
            return stanza.Stanza(self._model, self._lang, self._gpu)
        return spacy.Spacy(self._model or "", self._gpu)


def _choice(options: InputOptions) -> tuple[str, str | None, str]:
    """The annotator, its model and the language, with the defaults filled in."""
    name, lang = options.annotator or "stanza", annotator_language(options.lang or ENGLISH)
    if name == "spacy":
        return name, options.annotator_model or spacy.default_model(lang), lang
    return name, options.annotator_model if name == "stanza" else None, lang


def _annotate_each(
    annotator: Annotator, sources: Mapping[int, Source], options: InputOptions
) -> dict[int, Annotated | str]:
    """A document that the annotator fails on gets the reason, and costs the others nothing."""
    results: dict[int, Annotated | str] = {}

    def fails(group: Sequence[int]) -> bool:
        try:
            found = _annotate(annotator, [sources[k] for k in group], options)
        except Exception as error:  # another library's, and of any type
            if len(group) == 1 and is_machine_fault(error):
                raise
            results[group[0]] = f"annotation failed: {type(error).__name__}: {first_line(error)}"
            return True
        results.update(zip(group, found, strict=True))
        return False

    culprits([list(sources)], lambda groups: filter(fails, groups))
    return results


def _annotate(
    annotator: Annotator, sources: Sequence[Source], options: InputOptions
) -> list[Annotated]:
    texts = [source.raw.clean for source in sources if source.raw]
    lines = [clean.text[p.start : p.end] for clean in texts for p in clean.paragraphs]
    paragraphs, found = iter(annotator.tokenize(lines)), []
    for source in sources:
        tokens, whole = source.tokens, None
        if source.raw:
            tokens = _joined(source.raw.clean, paragraphs)
            if source.given is None:
                tokens, whole = conventions.with_labels(tokens, source.raw.clean.paragraphs)
        tokens = assemble.with_short_sentences(tokens, options.max_sentence_tokens)
        found.append(Annotated(tokens, whole))
    tagged = annotator.tag([each.tokens for each in found])
    return [Annotated(tokens, each.whole) for tokens, each in zip(tagged, found, strict=True)]


def _joined(clean: CleanText, found: Iterator[Words]) -> Tokens:
    """A text's tokens, from the words of as many paragraphs as it has."""
    tokens, counts = Tokens(clean.text), []
    for paragraph, words in zip(clean.paragraphs, found, strict=False):
        base = len(tokens.words)
        tokens.paragraphs[base] = paragraph.rank
        tokens.words += words.words
        tokens.starts.extend(words.starts)
        tokens.sentences += [base + first for first in words.sentences]
        counts.append(len(words.words))
    shifts = np.array([paragraph.start for paragraph in clean.paragraphs], np.int32).repeat(counts)
    return replace(tokens, starts=array("i", (shifts + tokens.starts).tobytes()))


def _note_on_gaps(source: Source) -> str | None:
    if not (gaps := source.given and align.left_out(source.given, source.tokens.text)):
        return None
    size, places = sum(map(len, gaps)), f" in {len(gaps)} places" * (len(gaps) > 1)
    return (
        f"{source.article.record.source}: the given EDUs leave out {size:,} characters{places}: "
        f"{gaps[0][:60]!r}"
    )
