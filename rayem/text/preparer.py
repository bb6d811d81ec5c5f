"""From records to documents: layout, annotation and EDUs, many documents at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rayem.core.bisection import culprits
from rayem.core.document import Document, Edu, Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.languages import ENGLISH, base_language
from rayem.core.schemes import scheme_of
from rayem.core.text import first_line
from rayem.core.tokens import Tokens
from rayem.inputs import conllu
from rayem.inputs.table import format_of
from rayem.options import InputOptions
from rayem.text import align, assemble, conventions, quotations, rules, spacy, stanza
from rayem.text.annotator import Annotator, Words, is_machine_fault
from rayem.text.assemble import RawText
from rayem.text.clean import CleanText, plain
from rayem.text.draft import Draft
from rayem.text.language import language_of
from rayem.text.objects import tokens_of
from rayem.text.segment import segment
from rayem.text.sentences import sentence_starts, sentences


@dataclass(frozen=True, slots=True)
class Article:
    """A record that is ready to be prepared."""

    record: Record
    language: str | None
    annotated: Any = None  # the user's own Stanza or spaCy document of the text


@dataclass
class Prepared:
    """The outcome for some articles, each under its position among them."""

    documents: dict[int, Document] = field(default_factory=dict)
    drafts: dict[int, Draft] = field(default_factory=dict)
    rejected: dict[int, Rejection] = field(default_factory=dict)
    provenance: dict[str, str | None] = field(default_factory=dict)  # of the documents' syntax

    def reject(self, position: int, record: Record | Document, reason: object) -> None:
        self.rejected[position] = Rejection(record.id, record.source, str(reason))
        self.documents.pop(position, None)
        self.drafts.pop(position, None)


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
        self,
        options: InputOptions,
        *,
        gpu: bool = False,
        keep_syntax: bool = False,
        cut: bool = True,
    ) -> None:
        """With `keep_syntax`, CoNLL-U is not annotated anew even if the options name an annotator.

        Without `cut`, the EDUs are left to a model, and each sentence is one until then.
        """
        self._options, self._gpu, self._cut = options, gpu, cut
        self._keeps_syntax = keep_syntax or options.annotator is None
        self._name, self._model, self._lang = _choice(options)
        self._notes: list[str] = []

    def __call__(self, records: Sequence[Record]) -> list[Document | Rejection]:
        """One result for each record, in their order."""
        found = self.prepare([Article(each, language_of(each, self._options)) for each in records])
        return [found.documents.get(k) or found.rejected[k] for k in range(len(records))]

    def prepare(self, articles: Sequence[Article]) -> Prepared:
        found = Prepared()
        groups: dict[str | None, list[int]] = {}
        for k, article in enumerate(articles):
            try:
                found.drafts[k] = self._read(article)
            except BadDocumentError as error:
                found.reject(k, article.record, error)
                continue
            has_syntax = self._keeps_syntax and article.record.kind == "conllu"
            if article.annotated is None and not has_syntax:
                groups.setdefault(self._rules_for(article.language), []).append(k)
        for language, positions in groups.items():
            self._annotate_each(
                rules.Rules(language) if language else self._annotator, positions, found
            )
        for k, draft in list(found.drafts.items()):
            try:
                found.documents[k] = self._finish(draft)
            except BadDocumentError as error:
                found.reject(k, draft.record, error)
        name = self._name if None in groups else "rules" if groups else "conllu"
        found.provenance = {
            "annotator": name,
            "annotator_model": self._model if None in groups else None,
            "lang": self._lang if None in groups else self._options.lang,
            "scheme": scheme_of(set().union(*(d.relations for d in found.documents.values()))),
        }
        return found

    def take_notes(self) -> list[str]:
        """The warnings since the last call."""
        notes, self._notes = list(dict.fromkeys(self._notes)), []
        return notes

    def _rules_for(self, language: str | None) -> str | None:
        """The language whose rules annotate such a document, or None if Stanza or spaCy does."""
        if self._name == "rules":
            return language or self._lang
        if self._options.annotator_model or language in (None, base_language(self._lang)):
            return None
        self._notes.append(
            f"Documents in {language} get no syntax, since {self._name} is loaded for "
            f"{self._lang}. To give them some, run them apart with --lang {language}."
        )
        return language

    @cached_property
    def _annotator(self) -> Annotator:
        if self._name == "stanza":
            return stanza.Stanza(self._model, self._lang, self._gpu)
        annotator = spacy.Spacy(self._model or "", self._gpu)
        if self._gpu and not annotator.on_gpu:
            self._notes.append(spacy.NO_CUPY)
        return annotator

    def _read(self, article: Article) -> Draft:
        """All that needs no annotator, so that a document past a limit is refused at once."""
        options, record, raw = self._options, article.record, None
        lang = article.language or self._lang
        if article.annotated is not None:
            tokens = tokens_of(article.annotated, options)
            raw = RawText(tokens.text, 0, CleanText.verbatim(tokens.text))
        elif record.kind in ("conllu", "tok"):
            tokens = conllu.parse(record)
            if record.kind == "tok":
                found = sentences(tokens.text, tokens.starts, lang)
                tokens.sentences = sorted({*tokens.sentences, *found})
            if options.resegment:
                tokens.edus = []
            assemble.check_size(len(tokens.edus), len(tokens.paragraphs), options)
        else:
            raw = RawText.of(record, options)
            tokens = Tokens(raw.clean.text)
            if not tokens.text:
                raise BadDocumentError("the document is empty.")
            assemble.check_size(0, len(raw.clean.paragraphs), options)
            if len(tokens.text) > 10 * options.max_edus and not record.edus:
                assemble.check_size(len(sentence_starts(tokens.text, lang)), 0, options)
        draft = Draft(record, article.language, tokens, raw)
        if record.edus and not options.resegment:
            assemble.check_size(len(record.edus), 0, options)
            edus = list(map(plain, record.edus)) if raw else record.edus
            draft.given = align.locate(edus, tokens.text)
        return draft

    def _annotate_each(self, annotator: Annotator, positions: list[int], found: Prepared) -> None:
        """A document that the annotator fails on is rejected, and costs the others nothing."""
        causes = {}

        def fails(group: Sequence[int]) -> bool:
            try:
                self._annotate(annotator, [found.drafts[k] for k in group])
            except Exception as error:  # another library's, and of any type
                if len(group) == 1 and is_machine_fault(error):
                    raise
                cause = first_line(error)
                causes[group[0]] = f"annotation failed: {type(error).__name__}: {cause}"
                return True
            return False

        for k in culprits([positions], lambda groups: filter(fails, groups)):
            found.reject(k, found.drafts[k].record, causes[k])

    def _annotate(self, annotator: Annotator, drafts: list[Draft]) -> None:
        texts = [(draft, draft.raw.clean) for draft in drafts if draft.raw]
        lines = [clean.text[p.start : p.end] for _, clean in texts for p in clean.paragraphs]
        found = iter(annotator.tokenize(lines))
        for draft, clean in texts:
            draft.tokens = Tokens(clean.text)
            for paragraph in clean.paragraphs:
                _append(draft.tokens, next(found), paragraph.start, paragraph.rank)
            if draft.given is None:
                draft.whole = conventions.settle_sentences(draft.tokens, clean.paragraphs)
        for draft in drafts:
            assemble.split_long_sentences(draft.tokens, self._options.max_sentence_tokens)
            draft.tokens.clear_syntax()
        annotator.tag([draft.tokens for draft in drafts])

    def _finish(self, draft: Draft) -> Document:
        def note(message: str) -> None:
            self._notes.append(f"{draft.record.source}: {message}")

        if draft.given is not None:
            if gaps := align.left_out(draft.given, draft.tokens.text):
                size, places = sum(map(len, gaps)), f" in {len(gaps)} places" * (len(gaps) > 1)
                note(f"the given EDUs leave out {size:,} characters{places}: {gaps[0][:60]!r}")
            draft.tokens = align.impose(draft.tokens, draft.given)
        tokens = draft.tokens
        given = bool(tokens.edus)
        never_cut, quoted = ([], []) if given else self._segment(draft)
        assemble.check_size(len(tokens.edus), 0, self._options)
        edus = draft.edus(tokens.edus) if self._cut else [Edu("")] * len(tokens.edus)
        document = assemble.document(draft.record, tokens, edus, self._options, note)
        document.given_edus, document.language = given, draft.language
        document.never_cut, document.quoted = never_cut, quoted
        document.gaps = draft.gaps(edus, document.paragraphs) if self._cut else None
        return document

    def _segment(self, draft: Draft) -> tuple[list[int], list[int]]:
        """Sets the EDUs. Returns the tokens that may open none, and the quoted sentences."""
        tokens, never_cut = draft.tokens, draft.never_cut()
        language, written = draft.language or base_language(self._lang), tokens.sentences
        cuts = segment(tokens, language) if self._cut else written
        tokens.edus = [k for k in cuts if k not in never_cut]
        if draft.whole is not None:
            quotations.group(tokens)
        return sorted(never_cut), sorted({*written} - {*tokens.sentences} - never_cut)


def _choice(options: InputOptions) -> tuple[str, str | None, str]:
    """The annotator, its model and the language, with the defaults filled in."""
    name, lang = options.annotator or "stanza", options.lang or ENGLISH
    if name == "spacy":
        return name, options.annotator_model or spacy.default_model(lang), lang
    return name, options.annotator_model if name == "stanza" else None, lang


def _append(tokens: Tokens, found: Words, offset: int, rank: int) -> None:
    base = len(tokens.words)
    tokens.paragraphs[base] = rank
    tokens.words += found.words
    tokens.starts.extend(map(offset.__add__, found.starts))
    tokens.sentences += [base + first for first in found.sentences]
