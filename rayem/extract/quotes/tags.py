"""Finding the tags: in the tree, and where it has none, by their wording or by quotation marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rayem.core.tree import Tree
from rayem.extract.clauses import ATTRIBUTION, Clauses, class_of
from rayem.extract.quotes import dialogue, english, german
from rayem.extract.quotes.marks import quoted
from rayem.extract.quotes.openings import OPENINGS
from rayem.extract.sentences import count_words
from rayem.extract.stretches import Stretch, Text, overlapping, without

WORDINGS = {"en": english.WORDING, "de": german.WORDING}
# The confidence of a row that the tree did not give: the share of such rows that are right in
# benchmarks/quotations.py.
BY_RULE = 0.75
UTTERANCE_WORDS = 5  # Fewer words in marks, with no pause at their end, are a name or a term.
LONGEST_TAG = 40  # words
LONGEST_SENTENCE = 2000  # characters. The time for matching the wording grows with their square.

_PAUSE = re.compile(r"[,.!?…，。！？،؟।]\s?\W?$")
_TAG_FOLLOWS = re.compile(r"\s?[,，،]|\s?[-–—] |と|이?라고|고 ")
_VERB_LAST = re.compile(r"(?:dedi|diye \w+|ifadelerini kullandı|şeklinde konuştu)\.")  # Turkish
_AMID = re.compile(r"\s?[,–—] [^.!?:]{5,80}[,–—]\s")  # a tag between two halves of a sentence
_STOP = re.compile("[.。।]")
_COLONS = (":", "：")
_BETWEEN_DASHES = re.compile(
    r"(?:[,!?…] [–—]| –) (?=[a-záéíóöőúüűа-яіїє])"
    r"(?P<tag>(?:[^\s–—]+ ){0,9}?[^\s–—]+[.,])(?: [–—] |$)"
    r"|(?: [–-] )(?P<italian>(?:ha|hanno) \w+t?o\b[^–-]{0,80}|(?:dice|spiega|afferma|aggiunge|"
    r"racconta|sottolinea|continua|conclude)\b[^–-]{0,80}) [–-]"
    r"|, (?P<french>(?:(?:a|ont)(?:-t)?(?:-\w+)? )?(?:expliqu|déclar|affirm|ajout|soulign|précis|"
    r"estim|assur|racont|confi|indiqu)(?:é|e|ent)\b[^,]{0,80},)"
)
_ADDING = re.compile(r"(?<=, )[a-z]+ing\b")
CONJUNCTION = "(?:and|but|though|although|while|und|aber|doch) "
_JOINT = re.compile(rf"; |, (?={CONJUNCTION})| (?=(?:and|but|und|aber) \S*$)")
_NEGATIVE = ("attribution-negative", "attribution-n")


@dataclass(eq=False)
class Report:
    """Something that is said, with its tag."""

    tag: Stretch
    parts: list[Stretch]
    confidence: float | None
    denied: bool = False  # The tree has the tag say who did not say it.

    @property
    def tag_follows(self) -> bool:
        """Whether the tag stands after or amid what is said."""
        return bool(self.parts) and self.parts[0].start < self.tag.start


class Tags:
    def __init__(self, tree: Tree, text: Text, clauses: Clauses) -> None:
        self.text, self._clauses = text, clauses
        self.wording = WORDINGS.get(tree.language or "en")
        self.openings = OPENINGS.get(tree.language or "en")
        self.causal = {text.of_edus((s.start, s.end)).start for s in clauses.causal_satellites()}
        self.quoted = quoted(text)
        self.utterances = [
            each
            for earlier, each in pairwise([Stretch(0, 0), *self.quoted])
            if self._is_utterance(each) or (earlier.size and self._is_interrupted(earlier, each))
        ]
        # The words inside a quotation are its speaker's, and none of them is the writer's tag.
        pieces, end = [], 0
        for a, b in (each for each in self.utterances if each.size > 3):
            pieces += [text[end, a + 1], "x" * (b - a - 3)]
            end = b - 2
        self._blanked = re.sub(r"\s", " ", "".join(pieces) + text.string[end:])

    def plain(self, stretch: tuple[int, int]) -> str:
        """Its text on one line, with the inside of each utterance blanked out."""
        return self._blanked[stretch[0] : stretch[1]]

    def in_tree(self) -> Iterator[Report]:
        """Every attribution, also one inside a quotation, with the whole of its clause."""
        text, clauses = self.text, self._clauses
        for node, nucleus, satellite in clauses.satellites():
            if class_of(satellite) == ATTRIBUTION:
                tag = text.of_edus((satellite.start, satellite.end))
                parts = list(map(text.of_edus, clauses.whole(nucleus)))
                if nucleus.start == satellite.end:
                    tag, parts = self._with_subject(tag, parts)
                denied = (satellite.fine_relation or satellite.relation or "").lower() in _NEGATIVE
                yield Report(tag, parts, node.confidence, denied)

    def by_wording(self, sentence: Stretch) -> Iterator[Report]:
        plain = self.plain(sentence)
        if not self.wording and len(plain) <= LONGEST_SENTENCE:
            yield from self._by_opening(sentence, plain)
        if not (
            self.wording and len(plain) <= LONGEST_SENTENCE and self.wording.verb.search(plain)
        ):
            return
        if (
            sentence.start
            and self.wording.back.match(plain)
            and not self.wording.before.search(plain)
        ):
            yield Report(sentence, [self.text.sentence(sentence.start - 1)], BY_RULE)
            return
        first, taken = sentence.start, []
        for found in self.wording.beside.finditer(plain):
            taken.append(tag := Stretch(first + found.start(), first + found.end()))
            yield Report(tag, without(sentence, [tag]), BY_RULE)
        start = first
        for found in self.wording.before.finditer(plain):
            cue = Stretch(first + found.start(), first + found.end())
            if not any(overlapping(taken, cue)):
                tag = Stretch(self._tag_start(start, cue.start), cue.end)
                yield Report(tag, [Stretch(cue.end, sentence.end)], BY_RULE)
            start = cue.end

    def _by_opening(self, sentence: Stretch, plain: str) -> Iterator[Report]:
        paragraph = self.text.paragraph(sentence.start)
        if tag := dialogue.tag_in(self.text, paragraph):
            if sentence.start <= tag.start < sentence.end:
                yield Report(tag, without(paragraph, [tag]), BY_RULE)
        elif self.openings and (found := self.openings.beside.search(plain)):
            tag = Stretch(sentence.start + found.start(), sentence.start + found.end())
            yield Report(tag, without(sentence, [tag]), BY_RULE)

    def by_marks(self, utterance: Stretch) -> Report | None:
        """The words that lead up to a quotation, or that follow it in its sentence."""
        text = self.text
        first, last = text.sentence(utterance.start), text.sentence(utterance.end - 1)
        if _TAG_FOLLOWS.match(text.string, utterance.end) and last.end <= utterance.end:
            last = text.sentence(utterance.end + 1)  # The sentence was cut before its tag.
        before = self._outside(Stretch(first.start, utterance.start))[-1:]
        after = self._outside(Stretch(utterance.end, last.end))[:1]
        if before:
            tags = before if self._introduces(text[before[0]], utterance) else []
            if not self.wording and after and _VERB_LAST.fullmatch(text[after[0]]):
                tags = before
        elif after:
            short = not self.wording and count_words(text[after[0]]) <= UTTERANCE_WORDS
            tags = after if short or self._is_paused(utterance) else []
        else:
            earlier = text.sentence(first.start - 1)
            leads = first.start > 0 and text[earlier].endswith(_COLONS)
            tags = self._outside(earlier)[-1:] if leads else self._inside(utterance)
        if tags and count_words(text[tags[0]]) <= LONGEST_TAG:
            return Report(tags[0], [utterance], BY_RULE)
        return None

    def _introduces(self, words: str, utterance: Stretch) -> bool:
        if words.endswith(_COLONS):
            return True
        if words.endswith("("):
            return False
        if self.wording:
            return words.endswith(",") and bool(self.wording.verb.search(words))
        opening = next((letter for letter in self.text[utterance] if letter.isalpha()), "")
        ends = _STOP.match(self.text.string, utterance.end)
        return not opening.islower() and (bool(ends) or self._is_paused(utterance))

    def _inside(self, utterance: Stretch) -> list[Stretch]:
        """French, Russian and Hungarian do not close the marks around a tag."""
        if self.wording:
            return []
        if dashed := _BETWEEN_DASHES.search(self.text.string, *utterance):
            return [Stretch(*dashed.span(dashed.lastgroup or 0))]
        return list(overlapping(self._after_their_words, utterance))[:1]

    @cached_property
    def _after_their_words(self) -> list[Stretch]:
        return self.text.joined(report.tag for report in self.in_tree() if report.tag_follows)

    def _is_paused(self, stretch: Stretch) -> bool:
        inside = _PAUSE.search(self.text.string, stretch.end - 3, stretch.end)
        return bool(inside or _TAG_FOLLOWS.match(self.text.string, stretch.end))

    def _outside(self, stretch: Stretch) -> list[Stretch]:
        return self.text.joined(without(stretch, overlapping(self.utterances, stretch)))

    def _with_subject(self, tag: Stretch, parts: list[Stretch]) -> tuple[Stretch, list[Stretch]]:
        """A clause that is interrupted before its verb of saying begins with the speaker."""
        earlier, words = [part for part in parts if part.end <= tag.start], self.text[tag]
        start = earlier[0].start if earlier else self.text.sentence(tag.start).start
        bare = words[:1].islower() and " " not in words and not self.wording  # as in "dijo"
        spoken = any(overlapping(self.quoted, Stretch(start, tag.start)))
        if not spoken and (bare or (earlier and not words.endswith((",", "，")))):
            return Stretch(start, tag.end), parts[len(earlier) :]
        return tag, parts

    def _tag_start(self, start: int, verb: int) -> int:
        """After the last joint of two clauses, or else at `start`."""
        before = self.plain((start, verb))
        if _ADDING.match(self.text.string, verb) and self.text.sentence(start).start < start:
            return verb
        return start + max((found.end() for found in _JOINT.finditer(before)), default=0)

    def _is_interrupted(self, first: Stretch, second: Stretch) -> bool:
        """Whether a sentence opens with these two quotations, and only a tag parts them."""
        opens = first.start == self.text.sentence(first.start).start
        between = _AMID.fullmatch(self.text.string, first.end, second.start)
        return opens and bool(between) and self._is_paused(first)

    def _is_utterance(self, stretch: Stretch) -> bool:
        text, start = self.text, stretch.start
        opens = start == text.sentence(start).start or text[start - 2, start].strip().endswith(
            _COLONS
        )
        return count_words(text[stretch]) >= UTTERANCE_WORDS or (opens and self._is_paused(stretch))
