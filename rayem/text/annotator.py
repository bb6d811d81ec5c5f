"""What Stanza, spaCy and the rules have in common."""

import re
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from typing import NamedTuple, Protocol

from rayem.core.tokens import Tokens

OTHERS = {
    "stanza": "--annotator spacy, or --annotator rules, which needs no model",
    "spacy": "--annotator stanza, or --annotator rules, which needs no model",
}
_MACHINE_FAULT = re.compile(
    "OutOfMemory|out of memory|allocate memory|bad_alloc|CUDA error|CUBLAS_|CUDNN_|^cupy"
)


class Words(NamedTuple):
    """One paragraph's words, their offsets in it, and those of them that open a sentence."""

    words: list[str]
    starts: MutableSequence[int]
    sentences: list[int]


class Annotator(Protocol):
    """The two steps are apart so that long sentences can be cut before a parser meets them."""

    def tokenize(self, paragraphs: Sequence[str]) -> Iterable[Words]: ...

    def tag(self, documents: Sequence[Tokens]) -> list[Tokens]:
        """The same words and sentences, with this annotator's tags and syntax."""


def is_machine_fault(error: Exception) -> bool:
    """Whether memory, the GPU or a disk failed, so that the document itself may be sound."""
    # torch and CuPy raise classes of their own, and torch's CPU allocator a plain RuntimeError.
    named = f"{type(error).__module__} {type(error).__name__} {error}"
    return isinstance(error, MemoryError | OSError) or bool(_MACHINE_FAULT.search(named))


def capped(costs: Sequence[int], budget: int) -> Iterator[slice]:
    """Consecutive runs whose costs add up to at most the budget, or that hold a single item."""
    start = spent = 0
    for k, cost in enumerate(costs):
        if k > start and spent + cost > budget:
            yield slice(start, k)
            start, spent = k, 0
        spent += cost
    if costs:
        yield slice(start, len(costs))
