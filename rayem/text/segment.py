"""Cuts sentences into EDUs by rule, with no labels to learn from."""

from collections.abc import Iterable, Iterator, Set

from rayem.core.tokens import Tokens
from rayem.text import clause_styles, clauses, connectives, cues

_MARKS = frozenset(cues.BRACKETS) | cues.STOPS | cues.DASHES
_LONGEST_ASIDE = 60  # tokens in brackets


def segment(tokens: Tokens, quotes: Set[int], language: str) -> list[int]:
    """The tokens that open an EDU: by syntax where there is some, else by connectives.

    `quotes` are the straight quotation marks that open a quotation.
    """
    edus, style = [], clause_styles.style_of(language)
    for start, end in tokens.sentence_spans():
        words = list(map(str.lower, tokens.words[start:end]))
        sentence = None
        # A parser is lost in a headline in capitals.
        if tokens.relations[start] and not "".join(tokens.words[start:end]).isupper():
            sentence = clauses.Sentence(tokens, start, end, words)
        if language == "en" or (style.fine and sentence):
            found = list(clauses.cuts(sentence) if sentence else connectives.cuts(words))
            if "said" in words or "says" in words:
                found += connectives.after_said(words)
            if not _MARKS.isdisjoint(words):
                found += _at_marks(words)
        else:
            found = list(clause_styles.by_words(words, style))
            if sentence and style.syntax:
                found += clause_styles.by_syntax(sentence)
        edus.append(start)
        if found:
            edus += [start + cut for cut in _settled(found, words, quotes, start)]
    return edus


def _at_marks(words: list[str]) -> Iterator[int]:
    """Around brackets, and at colons, semicolons and dashes between words."""
    closed = 0  # where the last bracket ends
    for k, word in enumerate(words):
        if word in cues.BRACKETS:
            yield k + 1
            inside = words[k : k + _LONGEST_ASIDE]
            if cues.BRACKETS[word] in inside:
                yield (closed := k + inside.index(cues.BRACKETS[word]) + 1)
        elif word in cues.STOPS or word in cues.DASHES:
            before, after = words[k - 1], "".join(words[k + 1 : k + 2])
            between_figures = before[-1].isdigit() and after[:1].isdigit()
            false_start = word in cues.DASHES and (k < 3 or after in words[max(k - 3, 0) : k])
            if not between_figures and not false_start and not (word == ";" and k < closed):
                yield k + 1


def _settled(found: Iterable[int], words: list[str], quotes: Set[int], base: int) -> list[int]:
    """Each cut moved to where punctuation that closes gives way to punctuation that opens.

    No EDU is only punctuation or only a conjunction.
    """
    cuts: list[int] = []
    reached = content = 0  # `content`: the first word of the EDU that is open
    while content < len(words) and not _is_word(words[content]):
        content += 1
    for cut in sorted(set(found)):
        word = max(cut, reached)
        while word < len(words) and not _is_word(words[word]):
            word += 1
        reached = word
        if word >= len(words) or word <= content:
            continue
        short = word - content <= 2 and words[word] not in cues.SUBORDINATORS
        if short and all(w in cues.LINKS or not _is_word(w) for w in words[content:word]):
            continue
        cut = content = word
        while _opens(words, cut - 1, quotes, base):
            cut -= 1
        cuts.append(cut)
    return cuts


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[-1].isalnum() or token[0] in "$£€%#&№§"


def _opens(words: list[str], k: int, quotes: Set[int], base: int) -> bool:
    if words[k] in cues.QUOTES:
        return base + k in quotes
    if words[k] in cues.DASHES:  # it opens an aside, and closes one or a broken-off clause
        closes = words[k + 1] in cues.SUBJECTS or words[k + 1] in cues.FILLERS
        return not closes and cues.DASHES.isdisjoint(words[max(k - _LONGEST_ASIDE, 0) : k])
    return words[k] in cues.OPENERS
