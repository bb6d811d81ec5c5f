"""Where each EDU hangs in its sentence's dependency tree."""

import numpy as np

from rayem.core.batch import Batch, Ints
from rayem.decode.compiling import compiled


def edu_heads(batch: Batch) -> Ints:
    """Each EDU's head token: the root if it holds one, else the leftmost with an outside parent.

    Without syntax every token is a root, so the head is the first.
    """
    return _edu_heads(batch.heads.astype(np.int64, copy=False), batch.edu_tokens.astype(np.int64))


@compiled
def _edu_heads(heads: Ints, edu_tokens: Ints) -> Ints:
    found = edu_tokens[:-1].copy()
    for edu in range(len(found)):
        first, end = edu_tokens[edu], edu_tokens[edu + 1]
        rooted = False
        for token in range(end - 1, first - 1, -1):
            if heads[token] < 0:
                found[edu], rooted = token, True
            elif not rooted and not first <= heads[token] < end:
                found[edu] = token
    return found
