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
