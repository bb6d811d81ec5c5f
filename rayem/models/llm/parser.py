"""A language model as a parser. Each reply is stored as it comes, and never asked for again."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from itertools import pairwise
from threading import Event
from typing import Any, Literal, NamedTuple

import numpy as np

from rayem.core.batch import ALWAYS, EDU, PARAGRAPH, SENTENCE, Batch, Strings
from rayem.core.errors import BadDocumentError, RayemError, UsageError
from rayem.core.forest import Forest, unsplit
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.models.baseline import Baseline
from rayem.models.llm import answer, request
from rayem.models.llm.request import HEADING, Piece, tokens_for
from rayem.models.parser import CONFIDENCE, Parser
from rayem.options.running import LanguageModelOptions
from rayem.storage.location import Location
from rayem.storage.output import fingerprint

Mode = Literal["ask", "count", "replay"]  # An estimate only counts, and a worker only replays.
CORRECTIONS = 3  # times that an answer's faults go back to the model
log = logging.getLogger(__name__)


class Document(NamedTuple):
    tokens: Sequence[str]
    pieces: list[Piece]
    given: bool  # Its EDUs came with the input.
    file: Location
    replies: dict[str, list[dict[str, str]]]  # by the span of tokens that was asked about


class MissingAnswerError(RayemError):
    def __init__(self, answers: Location, first: int) -> None:
        """`first` is the first token that no answer covers yet."""
        super().__init__(answers, first)
        self.first = first

    def __str__(self) -> str:
        return f"An answer is missing from {self.args[0]}. Add --overwrite."


@dataclass
class LanguageModelParser(Parser):
    name: str
    options: LanguageModelOptions
    answers: Location
    mode: Mode
    used: Counter[str] = field(default_factory=Counter)  # tokens, "in" and "out"
    needed: dict[Location, tuple[int, int]] = field(default_factory=dict)  # the same, as counted
    _stopped: Event = field(default_factory=Event)
    _server: Any = None
    labels = tuple(request.LABELS.values())
    cuts_edus = reads_text = True

    def connect(self) -> Any:
        """The first call finds a wrong address, key or name."""
        from rayem.models.llm.server import Server  # The client is an extra, and slow to import.

        self._server = self._server or Server(self.name, self.options.request_timeout, self.used)
        return self._server

    def check_budget(self, tokens: float) -> None:
        if (total := round(self.used.total() + tokens)) > self.options.max_tokens:
            raise RayemError(
                f"llm:{self.name} would take about {total:,} tokens or more, and --max-tokens is "
                f"{self.options.max_tokens:,}. Raise it. No stored answer is paid for again."
            )

    def refusals(self, batch: Batch) -> dict[int, str]:
        """Asks about the documents, several at once. Equal ones are asked about once."""
        documents = list(self._documents(batch))
        distinct = {each.file: each for each in documents}
        needed = {file: more for file, x in distinct.items() if (more := self._still_needed(x))}
        if self.mode != "ask":
            self.needed |= needed
            return {}
        if needed:
            self.check_budget(sum(map(sum, needed.values())))
            self.connect()
        reasons = {}
        self._stopped.clear()
        with ThreadPoolExecutor(self.options.concurrency) as threads:
            asked = {threads.submit(self._tree, each): file for file, each in distinct.items()}
            try:
                for count, done in enumerate(as_completed(asked), 1):
                    try:
                        done.result()
                    except BadDocumentError as error:
                        reasons[asked[done]] = str(error)
                    if needed and count % 25 == 0:
                        log.info("llm:%s: %d of %d documents", self.name, count, len(asked))
            finally:  # The replies that are under way are paid for, so they are still stored.
                self._stopped.set()
        return {k: reasons[each.file] for k, each in enumerate(documents) if each.file in reasons}

    def cut_and_parse(self, batch: Batch) -> Parsed:
        if self.mode == "count":
            return Baseline().cut_and_parse(replace(batch, cuts=None))
        firsts = batch.edu_tokens[batch.document_edus[:-1]]
        labels, rows = dict.fromkeys(firsts.tolist(), ""), []
        for first, document in zip(firsts.tolist(), self._documents(batch), strict=True):
            for (start, end), (split, label) in self._tree(document).items():
                rows.append((first + start, first + split, first + end))
                labels[first + split] = label
        batch = replace(batch.with_only_edus(np.array(sorted(labels))), cuts=None)
        forest = unsplit(batch.opens)
        starts, splits, ends = np.searchsorted(batch.edu_tokens, np.reshape(rows, (-1, 3))).T
        forest[splits] = np.stack([splits - starts, ends - splits], 1)
        names = Strings.of(labels[token] or self.labels[0] for token in sorted(labels))
        return Parsed(batch, LabelledTrees(forest, names))

    def spans(self, batch: Batch) -> Forest:
        raise UsageError(f"llm:{self.name} gives whole trees, and no scores for spans.")

    def with_confidence(self, parsed: Parsed, language: str | None) -> Parsed:
        usual = np.full(len(parsed.trees.forest), CONFIDENCE, np.float32)
        return Parsed(parsed.batch, replace(parsed.trees, confidence=usual))

    def _documents(self, batch: Batch) -> Iterator[Document]:
        """A stored document keeps its pieces, since another CPU or release may cut otherwise."""
        ranks = batch.opens.clip(np.isin(batch.edu_tokens[:-1], batch.written_sentences), PARAGRAPH)
        ranks[(ranks == PARAGRAPH) & (batch.headings > 0)] = HEADING
        for first, end in pairwise(batch.document_edus):
            edges = batch.edu_tokens[first : end + 1]
            tokens, starts = batch.texts[edges[0] : edges[-1]], (edges - edges[0]).tolist()
            opens = dict(zip(starts, ranks[first:end].tolist(), strict=False))
            given = bool(batch.cuts is None or batch.cuts[edges[0]] == ALWAYS)
            layout = [each for each in opens.items() if each[1] >= SENTENCE]
            file = self.answers / f"{fingerprint([self.name, tokens, layout, given])}.json"
            stored = file.read_json() if file.exists() else {"starts": starts, "replies": {}}
            spans = pairwise(stored["starts"])
            pieces = [Piece(i, j, "".join(tokens[i:j]), opens.get(i, EDU)) for i, j in spans]
            yield Document(tokens, pieces, given, file, stored["replies"])

    def _still_needed(self, document: Document) -> tuple[int, int] | None:
        """The tokens from its first missing answer on, or None if its stored answers settle it."""
        try:
            replace(self, mode="replay")._tree(document)
        except BadDocumentError:
            pass
        except MissingAnswerError as missing:
            rest = [each.text for each in document.pieces if each.start >= missing.first]
            return tokens_for(len(rest), len("".join(rest).encode()))
        return None

    def _tree(self, document: Document) -> answer.Nodes:
        """A long document's sections get their trees, and are then the pieces of a next round."""
        pieces, parts = document.pieces, list(request.sections(document.pieces))
        if len(parts) == 1:
            return self._answer(document, pieces, request.FINAL * document.given)
        if pieces[0].opens == HEADING and pieces[1].opens >= PARAGRAPH:  # A title heads them all.
            parts[:1] = [parts[0][:1], parts[0][1:]]
        nodes, note = answer.Nodes(), f"{request.SECTION} {request.FINAL * document.given}"
        while len(pieces) > 1:
            for part in (part for part in parts if len(part) > 1):
                nodes |= self._answer(document, part, note)
            pieces = [_in_short(part, nodes, document.tokens) for part in parts]
            parts, note = list(request.sections(pieces)), request.JOIN
        return nodes

    def _answer(self, document: Document, pieces: Sequence[Piece], note: str) -> answer.Nodes:
        final = document.given or note == request.JOIN
        if final and len(pieces) == 1:
            return {}
        replies = document.replies.setdefault(f"{pieces[0].start}-{pieces[-1].end}", [])
        turns = [("system", request.instructions()), ("user", request.message(pieces, note))]
        for attempt in range(1 + CORRECTIONS):
            if attempt == len(replies):
                if self.mode != "ask":
                    first = len(document.tokens) if note == request.JOIN else pieces[0].start
                    raise MissingAnswerError(self.answers, first)
                replies.append(self._ask(turns))
                starts = [*(each.start for each in document.pieces), len(document.tokens)]
                document.file.write_json({"starts": starts, "replies": document.replies})
            text, end = replies[attempt]["text"].rpartition("</think>")[2], replies[attempt]["end"]
            if end == "content_filter":
                raise BadDocumentError(f"llm:{self.name} refused to answer.")
            if len(pieces) == len(document.pieces) and answer.is_skip(text):
                raise BadDocumentError(f"llm:{self.name} skipped it, as no coherent text.")
            try:
                if end == "length":
                    raise answer.FaultyAnswerError("the reply was cut off, so leave out all else")
                return answer.read(text, pieces, None if final else document.tokens)
            except answer.FaultyAnswerError as error:
                faults = str(error)
            again = f"That is no whole tree: {faults}. Write the whole answer again."
            # A reply that ran on would fill the model's context, and be paid for again.
            turns += [("assistant", text[: 60 * len(pieces) + 500] or "-"), ("user", again)]
        raise BadDocumentError(f"llm:{self.name} gave no whole tree in 4 answers: {faults[:300]}.")

    def _ask(self, turns: list[tuple[str, str]]) -> dict[str, str]:
        self.check_budget(0)
        messages = [{"role": role, "content": text} for role, text in turns]
        return self.connect().reply(messages, self._stopped)


def _in_short(section: Sequence[Piece], nodes: answer.Nodes, tokens: Sequence[str]) -> Piece:
    """The section as one piece: its opening, and the EDU to which its nuclei lead."""
    first, last = start, end = section[0].start, section[-1].end
    while (start, end) in nodes:
        split, label = nodes[start, end]
        start, end = (split, end) if label.startswith("SN") else (start, split)
    shown = ("".join(part)[:300] for part in (tokens[first:start], tokens[start:end]))
    return Piece(first, last, " […] ".join(filter(None, shown)), max(section[0].opens, PARAGRAPH))
