"""Cuts sentences into EDUs by rule."""

from rayem.core.tokens import Tokens


def segment(tokens: Tokens) -> list[int]:
    """The tokens that open an EDU."""
    clauses = {"advcl", "acl", "relcl", "parataxis", "ccomp"}
    left = list(range(len(tokens.words)))
    for k, head in enumerate(tokens.heads):
        while head >= 0 and left[head] > k:
            left[head], head = k, tokens.heads[head]
    cuts = {left[k] for k, name in enumerate(tokens.relations) if name.split(":")[0] in clauses}
    return sorted(cuts | set(tokens.sentences))
