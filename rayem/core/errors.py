"""What can go wrong that is the user's to mend, and how it is reported."""

from dataclasses import dataclass


class RayemError(Exception):
    """A failure whose message, in a line or two, names the cause and the cure."""


class UsageError(RayemError):
    """Options or settings that cannot work, whatever the data."""


class BadDocumentError(RayemError):
    """One document cannot be processed. A job lists it and goes on."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """One line of `_rejected.jsonl`."""

    id: str
    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class FailedFile(Rejection):
    """A reader's last item when it cannot finish a file that holds many documents.

    Nobody knows how many documents are missing, so the job fails until the file is repaired.
    """


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record that is no article, such as an image in a web crawl. Jobs count them by kind."""

    kind: str
