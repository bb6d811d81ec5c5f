"""What a family's settings say of a model, before it is built and without importing torch."""

from typing import Any

from rayem.options.base import Settings

ENCODER_MEMORY = 3_000_000_000  # bytes, for a process that parses with a pretrained encoder


class ModelSettings(Settings):
    """Each family extends this. Code outside `models` asks these, and reads no setting by name."""

    @property
    def cuts_edus(self) -> bool:
        """Whether the model finds EDUs itself. For the others, rules do."""
        return False

    @property
    def names_relations(self) -> bool:
        return False

    @property
    def is_slow(self) -> bool:
        """Whether it runs a pretrained encoder."""
        return False

    @property
    def memory(self) -> int:
        """The bytes that a worker needs in order to parse with it, or 0 if they are few."""
        return ENCODER_MEMORY * self.is_slow

    @property
    def training_memory(self) -> int:
        return 2 * self.memory

    @property
    def download(self) -> str | None:
        """The encoder that the model's folder names but does not hold.

        Such a model is taken to know all of that encoder's languages.
        """
        return None

    @property
    def shape(self) -> dict[str, Any] | None:
        """The settings that further training must keep, or None if there can be none."""
        return None

    @property
    def table(self) -> dict[str, Any]:
        """The part of the shape that describes its table of words. A translation may change it."""
        return {}

    @property
    def further(self) -> dict[str, Any]:
        """The settings that further training takes over, unless the user gives others."""
        return self.shape or {}

    @property
    def takes_word_vectors(self) -> bool:
        """Whether its word table starts from a pretrained model's vectors."""
        return False

    def translation(self, revision: str | None) -> dict[str, Any]:
        """The settings that carry a student's English words over to this teacher's languages."""
        return {}
