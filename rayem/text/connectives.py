"""EDU boundaries without syntax: commas and the small words that open a clause."""

from collections.abc import Iterator

from rayem.text import cues

_BEFORE_DEMONSTRATIVE = (cues.PREPOSITIONS | cues.AUXILIARIES | cues.RELATIVES) - {"said", "says"}
_BOUND = cues.COORDINATORS | cues.FILLERS | {"even", "only", "just", "as", "that", "especially"}
_BEFORE_SUBJECT = (
    _BOUND
    | cues.SUBORDINATORS
    | cues.RELATIVES
    | cues.AUXILIARIES
    | {"what", "how", "why", "whether", "before", "after", "since", "than", "n't", "n’t", "once"}
)
_ADJUNCTS = cues.PREPOSITIONS | {
    "so",
    "today",
    "yesterday",
    "earlier",
    "here",
    "last",
    "only",
    "and",
}
_CLAUSE_SIGNS = cues.SUBJECTS | cues.AUXILIARIES
_TRIGGERS = (
    cues.COMMAS
    | cues.SUBORDINATORS
    | cues.RELATIVES
    | cues.COORDINATORS
    | cues.SUBJECTS
    | cues.BEFORE_GERUND
    | cues.REPORTING
    | {"that", "as", "order", "since", "using", "based", "rather", "instead"}
)


def cuts(words: list[str]) -> Iterator[int]:
    """The positions among these lower-cased words at which a clause seems to start."""
    padded = [*words, "", "", ""]
    last = 0
    for k in [k for k, word in enumerate(words) if word in _TRIGGERS]:
        cut = _cut(padded, k, last)
        if cut is not None and cut > last:
            yield (last := cut)


def after_said(words: list[str]) -> Iterator[int]:
    """Where reported speech starts. In news this is surer than a parser."""
    for k, word in enumerate(words[:-3]):
        if word in ("said", "says") and k and words[k + 1].isalpha():
            speaker_follows = not words[k - 1][-1].isalnum() and words[k - 1] != ">"
            subject = words[k + 1] in cues.SUBJECTS or words[k + 1] in cues.DETERMINERS
            if subject or not (speaker_follows or words[k + 1] in _ADJUNCTS):
                yield k + 1


def _cut(w: list[str], k: int, last: int) -> int | None:
    word, before, after = w[k], w[k - 1], w[k + 1]
    if word in cues.COMMAS:
        return k + 1 if _comma_cuts(w, k, last) else None
    if word in cues.REPORTING:
        reports = after in cues.DETERMINERS or after in cues.SUBJECTS or after in ("whether", "how")
        return k + 1 if reports and word in ("say", "think", "thought") else None
    if word in cues.SUBORDINATORS or word in cues.RELATIVES:
        if word == "cause" and after not in cues.SUBJECTS:
            return None
        bound = before in _BOUND or (word in ("which", "whom") and before in cues.PREPOSITIONS)
        if bound:
            return k - 1
        return None if before in ("is", "was", "'s", "’s") else k
    if word in cues.COORDINATORS:
        opens = after in _CLAUSE_SIGNS or after in ("then", "that", "so") or _is_past(after)
        opens = opens or word == "but" or w[k + 2] in cues.DETERMINERS
        return k if opens and before not in _BOUND and k - last > 1 else None
    if word == "that":
        pronoun = before in _BEFORE_DEMONSTRATIVE or before in _BOUND or after in ".,?!"
        return None if pronoun else k
    if word in cues.SUBJECTS:
        subject = word in cues.NOMINATIVES or (word != "there" and after in cues.AUXILIARIES)
        loose = before.isalpha() and before not in _BEFORE_SUBJECT
        return k if subject and loose and k - last > 2 else None
    if word == "order":
        return k - 1 if before == "in" and after == "to" else None
    if word in ("using", "based", "rather", "instead"):
        opens = word == "using" or after in ("on", "than", "of")
        return k if opens and before not in cues.AUXILIARIES | cues.PREPOSITIONS else None
    if after in cues.SUBJECTS and word in ("as", "since", "before", "after", "than"):
        return k if before not in _BOUND else None
    return k if word in cues.BEFORE_GERUND and _is_gerund(after) and w[k + 2].isalpha() else None


def _comma_cuts(w: list[str], k: int, last: int) -> bool:
    """Whether a clause ends at this comma, and not an opening phrase or an item of a list."""
    if w[k] == "，":
        return k - last > 4
    after = w[k + 2] if w[k + 1] in ('"', "”") else w[k + 1]
    if after in cues.RELATIVES or after in cues.SUBORDINATORS or after in ("but", "including"):
        return k - last > 1
    stretch = w[max(last, k - 30) : k]
    opening = w[last + 1] if w[last] in cues.COORDINATORS else w[last]
    if opening in cues.SUBORDINATORS or opening in cues.RELATIVES:
        return k - last > 2
    if k - last < 3 or after in ("uh", "um", "like", "such") or w[k + 1 : k + 3] == ["you", "know"]:
        return False
    if after in ("and", "or"):
        listed = "," in stretch[-4:]
        return not listed or w[k + 2] in _CLAUSE_SIGNS
    if after in ("so", "as", "then", "that", "since") or _is_gerund(after) or _is_past(after):
        return True
    if "." in w[k + 2 : k + 9] and w[w.index(".", k + 2) - 1] in ("said", "says", "added"):
        return "," not in w[k + 1 : k + 8]  # "..., the central bank said."
    clause = k - last > 9 or any(x in _CLAUSE_SIGNS or _is_past(x) for x in stretch)
    if not after.isascii():
        return k - last > 4
    ahead = w[k + 1 : k + 4]
    return clause and any(x in _CLAUSE_SIGNS for x in ahead)


def _is_gerund(word: str) -> bool:
    return word.endswith("ing") and len(word) > 4 and not word.endswith("thing")


def _is_past(word: str) -> bool:
    return word.endswith("ed") and len(word) > 4
