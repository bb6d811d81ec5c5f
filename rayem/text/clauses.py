"""EDU boundaries from a dependency tree, in the UD scheme or spaCy's.

The rules follow the RST treebanks: a clause is an EDU unless it is a subject or the complement of
a verb other than one of saying or thinking, and what an embedded clause interrupts resumes as
another.
"""

from collections.abc import Iterator

from rayem.core.tokens import Tokens
from rayem.text import cues

_VERBS = frozenset({"VERB", "AUX", "VV", "VC", "VE", "VA"})  # with the Chinese Treebank's
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
_AUXILIARIES = frozenset({"aux", "auxpass", "cop"})


class Sentence:
    """One sentence's tree. The reach of a subtree leaves punctuation out."""

    def __init__(self, tokens: Tokens, start: int, end: int, words: list[str]) -> None:
        self.words = words
        self.upos, self.tags = tokens.upos[start:end], tokens.tags[start:end]
        self.heads = [max(head - start, -1) for head in tokens.heads[start:end]]
        self.relations = [
            "relcl" if name in ("acl:relcl", "advcl:relcl") else name.lower().partition(":")[0]
            for name in tokens.relations[start:end]
        ]
        self.children: list[list[int]] = [[] for _ in words]
        order: list[int] = []
        for k, head in enumerate(self.heads):
            (self.children[head] if head >= 0 else order).append(k)
        for k in order:  # grows as it goes: parents come before their children
            order += self.children[k]
        self.first, self.last = list(range(len(words))), list(range(len(words)))
        for k in reversed(order):
            if (head := self.heads[k]) >= 0 and self.relations[k] != "punct":
                self.first[head] = min(self.first[head], self.first[k])
                self.last[head] = max(self.last[head], self.last[k])

    def child(self, k: int, *relations: str) -> int | None:
        return next((c for c in self.children[k] if self.relations[c] in relations), None)

    def has(self, k: int, relations: frozenset[str]) -> bool:
        return any(self.relations[c] in relations for c in self.children[k])

    def is_clause(self, k: int) -> bool:
        return self.upos[k] in _VERBS or self.has(k, SUBJECTS) or self.has(k, _AUXILIARIES)

    def size(self, k: int) -> int:
        return self.last[k] - self.first[k] + 1


def cuts(sentence: Sentence) -> Iterator[int]:
    """The first word of each unit, and the token after its last."""
    for k, relation in enumerate(sentence.relations):
        rule = _RULES.get(relation)
        if rule and sentence.heads[k] >= 0 and rule(sentence, k, sentence.heads[k]):
            first = sentence.first[k]
            # spaCy hangs a conjunction on the conjunct before it.
            while first and sentence.relations[first - 1] == "cc":
                first -= 1
            yield first
            yield sentence.last[k] + 1


def _adverbial(s: Sentence, k: int, head: int) -> bool:
    if not s.is_clause(k):
        return s.child(k, "mark") is not None and s.words[s.first[k]] not in ("as", "than")
    if s.size(k) == 1 or s.words[head : head + 2] in (
        ["long", "as"],
        ["far", "as"],
        ["soon", "as"],
    ):
        return False
    opening = s.words[s.first[k]]
    if s.upos[head] in ("ADJ", "ADV") and not s.has(k, SUBJECTS):
        return opening not in cues.PREPOSITIONS and opening not in ("as", "than")
    return opening not in ("on", "about", "from", "into", "at", "of", "like")


def _adnominal(s: Sentence, k: int, head: int) -> bool:
    return s.size(k) > 1 and s.is_clause(k) and s.words[head] not in cues.WH_WORDS


def _relative(s: Sentence, k: int, head: int) -> bool:
    return s.words[head] not in cues.WH_WORDS and s.upos[head] != "ADV"


def _complement(s: Sentence, k: int, head: int) -> bool:
    if s.words[head] in cues.REPORTING:
        return s.is_clause(k) or k < head or s.words[s.first[k] - 1] in ('"', "“")
    if k > head and s.words[s.first[k]] == "that" and s.relations[s.first[k]] == "mark":
        return s.words[head] not in cues.LINKING
    # In spaCy's scheme, the first of two clauses side by side is the second's complement.
    return k < head and s.is_clause(k)


def _conjunct(s: Sentence, k: int, head: int) -> bool:
    if not s.is_clause(k):
        return False
    if s.has(k, SUBJECTS):
        return True
    shares_object = s.last[k] > k and s.first[k] - head <= 2 and k - head <= 2
    if shares_object and s.upos[head] == "VERB":
        return False
    return s.relations[head] not in ("xcomp", "amod", "csubj") and s.is_clause(head)


def _side_by_side(s: Sentence, k: int, head: int) -> bool:
    return " ".join(s.words[s.first[k] : k + 1][:3]) not in ("you know", "i mean")


def _phrase(s: Sentence, k: int, head: int) -> bool:
    opening = s.words[s.first[k]]
    if opening == "including":
        return s.words[s.first[k] - 1] == ","
    if s.words[s.first[k] : s.first[k] + 3] == ["in", "order", "to"]:
        return True
    if opening in cues.PHRASES:
        return s.size(k) > 2
    gerund = s.child(k, "pcomp")
    if gerund is None or not s.is_clause(gerund):
        return False
    return opening in cues.BEFORE_GERUND or opening == "with" or s.upos[head] == "NOUN"


def _false_start(s: Sentence, k: int, head: int) -> bool:
    return s.is_clause(k) and s.words[min(s.last[k] + 1, len(s.words) - 1)] in cues.DASHES


_RULES = {
    "advcl": _adverbial,
    "acl": _adnominal,
    "relcl": _relative,
    "ccomp": _complement,
    "conj": _conjunct,
    "parataxis": _side_by_side,
    "obl": _phrase,
    "nmod": _phrase,
    "prep": _phrase,
    "reparandum": _false_start,
    "appos": lambda s, k, head: s.has(k, SUBJECTS),
}
