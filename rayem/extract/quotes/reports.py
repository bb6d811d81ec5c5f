"""From tags to whole quotations, each with the words that name its source."""

import re
from collections import defaultdict
from dataclasses import replace

from rayem.extract.quotes.dialogue import DASHES
from rayem.extract.quotes.tags import BY_RULE, CONJUNCTION, LONGEST_SENTENCE, Report, Tags
from rayem.extract.stretches import Stretch, overlapping, without

# The least confidence of an attribution that neither a verb of saying nor quotation marks confirm.
UNCONFIRMED = 0.6
_OVERRUN = 40  # characters. A tag that goes on so far after its verb holds some of what is said.
_COMMA_OUTSIDE = tuple(f"{mark}," for mark in "\"”“»«’'")


def reports(tags: Tags) -> list[Report]:
    """In the order of the text. A tag inside quotation marks is a part of that quotation."""
    text, in_tree = tags.text, defaultdict(list)
    for report in filter(None, (_outside_marks(tags, each) for each in tags.in_tree())):
        in_tree[text.sentence(report.tag.end - 1)].append(report)
    found: list[Report] = []
    for sentence in text.sentences:
        earlier = len(found)
        own = _settled(tags, sentence, _completed(tags, sentence, in_tree[sentence]))
        found += own
        for utterance in overlapping(tags.utterances, sentence):
            if utterance.start >= sentence.start:
                _place(tags, utterance, found, len(found) - earlier)
        if (
            not own
            and found
            and _is_subjunctive(tags, sentence)
            and _follows(tags, found[-1], sentence)
        ):
            _go_on(found, sentence, joined=not is_direct(tags, found[-1]))
    for report in found:
        report.tag = text.trimmed(*report.tag)
        parts = text.joined(p for part in report.parts for p in without(part, [report.tag]))
        report.parts = [Stretch(a, b - text[a, b].endswith(_COMMA_OUTSIDE)) for a, b in parts]
    return [report for report in found if report.parts]


def is_direct(tags: Tags, report: Report) -> bool:
    """Whether most of it stands in quotation marks, or in a paragraph that a dash opens."""
    if report.parts and _is_dashed(tags, report):
        return True
    inside = sum(
        min(part.end, each.end) - max(part.start, each.start)
        for part in report.parts
        for each in overlapping(tags.quoted, part)
    )
    return 2 * inside > sum(part.size for part in report.parts)


def names_source(tags: Tags, report: Report) -> bool:
    """Not so the writer's own "I think", nor "to see" and "Imagine"."""
    words = " ".join(tags.text[report.tag].split())
    if tags.wording:
        return not tags.wording.writer.search(words)
    return not (tags.openings and tags.openings.no_source.match(words))


def _outside_marks(tags: Tags, report: Report) -> Report | None:
    """The tree may have drawn a quotation into its tag."""
    inside = list(overlapping(tags.utterances, report.tag))
    if not (outside := tags.text.joined(without(report.tag, inside))):
        return None
    tag = outside[0 if report.parts[0].start < report.tag.start else -1]
    return replace(report, tag=tag, parts=report.parts + inside)


def _completed(tags: Tags, sentence: Stretch, in_tree: list[Report]) -> list[Report]:
    """The tree's reports, mended and completed by the wording, without what nobody states."""
    found = [each for each in in_tree if not each.denied]
    for worded in tags.by_wording(sentence):
        verb = _last_words(tags, worded)
        same = [each for each in found if any(overlapping([each.tag], verb))]
        if not same:
            found.append(worded)
        elif worded.tag_follows:
            # The tree's tag may hold the first words of the clause, or lack the speaker's title.
            same[0].parts += without(same[0].tag, [worded.tag])
            if len(worded.parts) > 1:
                same[0].parts += worded.parts
            same[0].tag = worded.tag
        elif verb.start > worded.tag.start and same[0].tag.end > verb.end + _OVERRUN:
            same[0].tag, same[0].parts = Stretch(same[0].tag.start, worded.tag.end), worded.parts
    return sorted((each for each in found if _is_statement(tags, each)), key=lambda each: each.tag)


def _last_words(tags: Tags, report: Report) -> Stretch:
    """The part of a worded tag that surely holds its verb."""
    if not tags.wording:
        return report.tag
    verbs = list(tags.wording.verb.finditer(tags.plain((report.tag.start, report.tag.end + 1))))
    if report.tag_follows or not verbs:
        return report.tag
    return Stretch(report.tag.start + verbs[-1].start(), report.tag.end)


def _is_statement(tags: Tags, report: Report) -> bool:
    plain = tags.plain(tags.text.trimmed(*report.tag))
    if not names_source(tags, report):
        return False
    if tags.wording:
        if tags.wording.unsaid.search(plain):
            return False
        if tags.wording.verb.search(f"{plain} that"):
            return True
    marked = is_direct(tags, report)
    least = UNCONFIRMED if tags.wording else UNCONFIRMED / 2
    return marked or report.confidence is None or report.confidence >= least


def _settled(tags: Tags, sentence: Stretch, candidates: list[Report]) -> list[Report]:
    """The reports of one sentence, each with its speaker and its whole quotations."""
    found: list[Report] = []
    for report in candidates:
        plain = tags.plain(tag := tags.text.trimmed(*report.tag))
        outer = next((e for e in found if any(part.holds(tag) for part in e.parts)), None)
        second = tags.wording and not report.tag_follows and tags.wording.second.match(plain)
        if outer and (second or re.match(CONJUNCTION, plain)):
            # "…, and added that" ends what was said before.
            later = [Stretch(tag.start, sentence.end)]
            outer.parts = [piece for part in outer.parts for piece in without(part, later)]
        elif outer and (not tags.wording or tags.wording.pronoun.match(plain)):
            continue
        if second:
            report.tag = found[-1].tag if found else Stretch(sentence.start, tag.end)
        elif not found and tags.wording and tags.wording.relative.match(plain):
            report.tag = Stretch(sentence.start, tag.end)
        elif found and any(overlapping([found[-1].tag], tag)):
            continue
        found.append(report)
    for report in found:
        report.parts += [each for part in report.parts for each in overlapping(tags.quoted, part)]
        if _is_dashed(tags, report):
            report.parts.append(tags.text.paragraph(report.tag.start))
        # "X, she said, because Y": the reason is hers too, wherever the tree has attached it.
        end = max(each.end for each in (report.tag, *report.parts))
        rest = tags.text.trimmed(min(end, sentence.end), sentence.end)
        goes_on = report.tag_follows and report is found[-1] and rest.size > 0
        if goes_on and rest.start in tags.causal and not is_direct(tags, report):
            report.parts.append(rest)
    return found


def _place(tags: Tags, utterance: Stretch, found: list[Report], in_sentence: int) -> None:
    """Gives an utterance that no report holds to the tag beside it, or to the speaker before it."""
    text, recent = tags.text, found[-in_sentence - 2 :]
    if any(part.holds(utterance) for each in recent for part in (each.tag, *each.parts)):
        return
    for report in recent[len(recent) - in_sentence :]:
        between = min(report.tag.end, utterance.end), max(report.tag.start, utterance.start)
        if not text.has_words(*between):
            report.parts.append(utterance)
            return
    if marked := tags.by_marks(utterance):
        if same := [each for each in recent if any(overlapping([each.tag], marked.tag))]:
            same[-1].parts.append(utterance)
        elif names_source(tags, marked):
            found.append(marked)
    elif found and _stands_alone(tags, utterance) and _follows(tags, found[-1], utterance):
        # A new paragraph after a closing mark is the custom for a change of speaker.
        last = max(found[-1].parts, key=lambda part: part.end)
        closed = last.end > found[-1].tag.end and text.string[last.end - 1] in "\"”»'’“«」"
        direct = is_direct(tags, found[-1])
        if not (direct and closed and text.paragraph(utterance.start).start == utterance.start):
            _go_on(found, utterance, joined=direct)


def _is_subjunctive(tags: Tags, sentence: Stretch) -> bool:
    """German goes on reporting without a tag, as in "Die Brücke sei sicher"."""
    pattern = tags.wording and tags.wording.subjunctive
    return bool(
        pattern and sentence.size <= LONGEST_SENTENCE and pattern.match(tags.plain(sentence))
    )


def _stands_alone(tags: Tags, utterance: Stretch) -> bool:
    sentences = tags.text.whole_sentences([utterance])
    return not any(tags.text.has_words(*piece) for piece in without(sentences, [utterance]))


def _follows(tags: Tags, report: Report, stretch: Stretch) -> bool:
    end = tags.text.whole_sentences([report.tag, *report.parts[-3:]]).end
    return not tags.text.has_words(end, stretch.start)


def _go_on(found: list[Report], more: Stretch, *, joined: bool) -> None:
    """A change between direct and reported speech begins a new row, with the same tag."""
    if joined:
        found[-1].parts.append(more)
    else:
        found.append(Report(found[-1].tag, [more], min(found[-1].confidence or 1, BY_RULE)))


def _is_dashed(tags: Tags, report: Report) -> bool:
    paragraph = tags.text.paragraph(report.tag.start)
    return report.tag_follows and tags.text.string.startswith(DASHES, paragraph.start)
