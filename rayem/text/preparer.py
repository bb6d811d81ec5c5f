"""From records to documents: layout, annotation and EDUs, many documents at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from rayem.core.bisection import culprits
from rayem.core.document import Document, Edu, Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.languages import base_language
from rayem.core.tokens import Tokens
from rayem.inputs import conllu
from rayem.inputs.table import format_of
from rayem.options import InputOptions
from rayem.text import align, assemble, conventions, quotations, rules, spacy, stanza
from rayem.text.annotator import Annotator, Words, is_machine_fault
from rayem.text.assemble import RawText
from rayem.text.clean import CleanText, plain
from rayem.text.objects import tokens_of
from rayem.text.segment import segment as segment_by_rule

# Given many sentences' words, the positions in each that open an EDU.
Segmenter = Callable[[Sequence[Sequence[str]]], list[list[int]]]
SEGMENTED_AT_ONCE = 20_000  # sentences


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


def from_object(doc: Any, options: InputOptions, segment: Segmenter | None = None) -> Document:
    """A document from the tokens, sentences and syntax of the user's own Stanza or spaCy one."""
    tokens = tokens_of(doc, options)
    record = Record("document", type(doc).__module__.partition(".")[0], tokens.text)
    draft = _Draft(record, tokens, RawText(tokens.text, 0, CleanText.verbatim(tokens.text)))
    preparer = Preparer(options, segment=segment)
    preparer._segment([draft])
    return preparer._finish(draft)


@dataclass(slots=True)
class _Draft:
    record: Record
    tokens: Tokens
    raw: RawText | None = None
    given: list[align.Span] | None = None  # the user's own EDUs, in `tokens.text`
    segmented_here: bool = False  # its EDUs are by rule or by a model, and not from the input
    whole: list[align.Span] | None = None  # see `conventions`. None where they do not apply


class Preparer:
    """Loads its annotator once, and only when a record needs it."""

    def __init__(
        self, options: InputOptions, *, gpu: bool = False, segment: Segmenter | None = None
    ) -> None:
        self._options, self._gpu, self._segmenter = options, gpu, segment
        self._notes: list[str] = []

    def __call__(self, records: Sequence[Record]) -> list[Document | Rejection]:
        """One result for each record, in their order."""
        results: dict[int, Document | Rejection] = {}
        drafts = {}
        for k, record in enumerate(records):
            try:
                drafts[k] = self._read(record)
            except BadDocumentError as error:
                results[k] = Rejection(record.id, record.source, str(error))
        for k, reason in self._annotate_each(drafts).items():
            results[k] = Rejection(records[k].id, records[k].source, reason)
            del drafts[k]
        self._segment(list(drafts.values()))
        for k, draft in drafts.items():
            try:
                results[k] = self._finish(draft)
            except BadDocumentError as error:
                results[k] = Rejection(records[k].id, records[k].source, str(error))
        return [results[k] for k in range(len(records))]

    def take_notes(self) -> list[str]:
        """The warnings since the last call."""
        notes, self._notes = self._notes, []
        return notes

    @property
    def provenance(self) -> dict[str, str | None]:
        """What the documents so far got their syntax from."""
        if self._options.annotator is None and "_annotator" not in vars(self):
            return {"annotator": "conllu", "annotator_model": None, "lang": self._options.lang}
        name, model, lang = _choice(self._options)
        return {"annotator": name, "annotator_model": model, "lang": lang}

    @cached_property
    def _annotator(self) -> Annotator:
        name, model, lang = _choice(self._options)
        if name == "stanza":
            return stanza.Stanza(model, lang, self._gpu)
        if name == "rules":
            return rules.Rules(lang)
        annotator = spacy.Spacy(model or "", self._gpu)
        if self._gpu and not annotator.on_gpu:
            self._notes.append(spacy.NO_CUPY)
        return annotator

    def _read(self, record: Record) -> _Draft:
        """All that needs no annotator, so that a document past a limit is refused at once."""
        options, raw = self._options, None
        lang = _choice(options)[2]
        if record.kind in ("conllu", "tok"):
            tokens = conllu.parse(record)
            if record.kind == "tok":
                found = rules.sentences(tokens.text, tokens.starts, lang)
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
                assemble.check_size(len(rules.sentence_starts(tokens.text, lang)), 0, options)
        if not record.edus or options.resegment:
            return _Draft(record, tokens, raw)
        assemble.check_size(len(record.edus), 0, options)
        edus = list(map(plain, record.edus)) if raw else record.edus
        return _Draft(record, tokens, raw, align.locate(edus, tokens.text))

    def _annotate_each(self, drafts: dict[int, _Draft]) -> dict[int, str]:
        """Annotates the drafts that need it, and says why any of them failed."""
        chosen = self._options.annotator
        keys = [k for k, draft in drafts.items() if chosen or draft.record.kind != "conllu"]
        if not keys:
            return {}
        annotator = self._annotator
        causes = {}

        def fails(group: Sequence[int]) -> bool:
            try:
                self._annotate(annotator, [drafts[k] for k in group])
            except Exception as error:  # another library's, and of any type
                if len(group) == 1 and is_machine_fault(error):
                    raise
                cause = str(error).strip().partition("\n")[0]
                causes[group[0]] = f"annotation failed: {type(error).__name__}: {cause}"
                return True
            return False

        return {k: causes[k] for k in culprits([keys], lambda groups: filter(fails, groups))}

    def _annotate(self, annotator: Annotator, drafts: list[_Draft]) -> None:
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

    def _segment(self, drafts: list[_Draft]) -> None:
        for draft in drafts:
            draft.segmented_here = draft.given is None and not draft.tokens.edus
        uncut = [draft.tokens for draft in drafts if draft.segmented_here]
        every = ((tokens, *span) for tokens in uncut for span in tokens.sentence_spans())
        while self._segmenter and (spans := list(islice(every, SEGMENTED_AT_ONCE))):
            found = self._segmenter([tokens.words[start:end] for tokens, start, end in spans])
            for (tokens, start, _), cuts in zip(spans, found, strict=True):
                tokens.edus += [start + cut for cut in cuts]
        language = base_language(_choice(self._options)[2])
        for draft in (draft for draft in drafts if draft.segmented_here):
            tokens = draft.tokens
            cuts, starts = tokens.edus or segment_by_rule(tokens, language), tokens.starts
            tokens.edus = [k for k in cuts if k == 0 or starts[k] > starts[k - 1]]
            if draft.whole is not None:
                conventions.settle_edus(tokens, draft.whole)
                quotations.group(tokens)

    def _finish(self, draft: _Draft) -> Document:
        record, tokens, raw = draft.record, draft.tokens, draft.raw

        def note(message: str) -> None:
            self._notes.append(f"{record.source}: {message}")

        if draft.given is not None:
            if gaps := align.left_out(draft.given, tokens.text):
                size, places = sum(map(len, gaps)), f" in {len(gaps)} places" * (len(gaps) > 1)
                note(f"the given EDUs leave out {size:,} characters{places}: {gaps[0][:60]!r}")
            tokens = align.impose(tokens, draft.given)
        assemble.check_size(len(tokens.edus), 0, self._options)
        if raw and record.kind != "edus":
            starts = [tokens.starts[k] for k in tokens.edus]
            edus = raw.tiled(starts) if draft.given is None else raw.at(draft.given)
        elif draft.given is not None:
            edus = [Edu(text.strip()) for text in record.edus or []]
        else:
            edus = list(map(Edu, conllu.edu_texts(tokens)))
        document = assemble.document(record, tokens, edus, self._options, note)
        document.given_edus = not draft.segmented_here
        return document


def _choice(options: InputOptions) -> tuple[str, str | None, str]:
    """The annotator, its model and the language, with the defaults filled in."""
    name, lang = options.annotator or "stanza", options.lang or "en"
    if name == "spacy":
        return name, options.annotator_model or spacy.default_model(lang), lang
    return name, options.annotator_model if name == "stanza" else None, lang


def _append(tokens: Tokens, found: Words, offset: int, rank: int) -> None:
    base = len(tokens.words)
    tokens.paragraphs[base] = rank
    tokens.words += found.words
    tokens.starts.extend(map(offset.__add__, found.starts))
    tokens.sentences += [base + first for first in found.sentences]
