"""Which family of dependency labels a corpus uses."""

from collections.abc import Iterable
from typing import Literal

Scheme = Literal["ud", "spacy", "none", "unknown"]

_SHARED = "acl advcl advmod amod appos aux case cc ccomp compound conj csubj dep det expl mark "
_SHARED += "nmod nsubj nummod parataxis punct root xcomp "
_UD = _SHARED + "clf cop discourse dislocated fixed flat goeswith iobj list obj obl orphan "
_UD += "reparandum vocative"
_SPACY = _SHARED + "acomp agent attr auxpass csubjpass dative dobj intj meta neg npadvmod "
_SPACY += "nsubjpass oprd pcomp pobj poss preconj predet prep prt quantmod relcl"
UD_RELATIONS, SPACY_RELATIONS = frozenset(_UD.split()), frozenset(_SPACY.split())


def scheme_of(relations: Iterable[str]) -> Scheme:
    """Universal Dependencies 2, the scheme of spaCy's English models, no syntax, or another."""
    labels = set(relations) - {""}
    if not labels:
        return "none"
    universal = {label.lower().partition(":")[0] for label in labels} <= UD_RELATIONS
    spacy = {label.lower() for label in labels} <= SPACY_RELATIONS
    if spacy and (not universal or "ROOT" in labels):
        return "spacy"
    return "ud" if universal else "unknown"
