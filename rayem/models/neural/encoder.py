"""What training asks of an encoder."""

from abc import abstractmethod
from typing import Any

from torch import Tensor, nn

from rayem.models.neural.sentences import Sentences
from rayem.models.trainable import Parameters
from rayem.storage.location import Location


class Encoder(nn.Module):
    width: int
    by_sentence = False  # Its words see nothing beyond their own sentence.
    chunk_words: int  # that are best encoded together on a CPU

    @abstractmethod
    def forward(self, sentences: Sentences) -> Tensor:
        """[words, width]"""

    @abstractmethod
    def learned(self, rate: float) -> list[Parameters]: ...

    def describe(self) -> dict[str, Any]:
        """What is needed, beside the settings, to build it again with no download."""
        return {}

    def keep_vectors_in(self, folder: Location) -> None:
        """An encoder that is not being trained stores its vectors there."""

    def read_ahead(self, sentences: Sentences) -> None:
        """Such an encoder stores those vectors of these sentences that it has not stored yet."""

    def speed_up(self) -> None:
        """Called when the encoder will only parse from now on."""
