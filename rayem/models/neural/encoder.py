"""What the head asks of an encoder."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Ints, Strings
from rayem.models.trainable import Parameters


class Sentences(NamedTuple):
    """Whole sentences end to end."""

    words: Strings
    edges: Ints  # each sentence's first word, then the number of words
    opens_document: Ints  # for each sentence

    def chunks(self, words: int) -> Iterator[tuple[int, "Sentences"]]:
        """Runs of sentences of about so many words, each with the place of its first word."""
        marks = np.searchsorted(self.edges, np.arange(0, self.edges[-1], words))
        for a, b in pairwise(np.unique(np.append(marks, len(self.edges) - 1)).tolist()):
            first, end = self.edges[a], self.edges[b]
            part = self.words.take(np.arange(first, end))
            yield first, Sentences(part, self.edges[a : b + 1] - first, self.opens_document[a:b])


def half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Products in bfloat16 on a GPU that has it."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported():
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()


class Encoder(nn.Module):
    width: int
    chunk_words: int  # that are best encoded together on a CPU

    @abstractmethod
    def forward(self, sentences: Sentences) -> Tensor:
        """[words, width]"""

    @abstractmethod
    def learned(self, rate: float) -> list[Parameters]: ...

    def describe(self) -> dict[str, Any]:
        """What is needed, beside the settings, to build it again with no download."""
        return {}

    def speed_up(self) -> None:
        """Called when the encoder will only parse from now on."""
