"""How long to go on asking a store that does not answer."""

import random
import threading
import time
from collections.abc import Iterator

FIRST_CONTACT, OUTAGE = 2.0, 600.0  # seconds
LONGEST_PAUSE = 10.0

_assured = threading.Event()
assure = _assured.set  # for a worker, whose driver has reached the store already
assured = _assured.is_set


def pauses(patient: bool) -> Iterator[float]:
    """Seconds to sleep before each new try: growing, and uneven so that workers spread out."""
    deadline = time.monotonic() + (OUTAGE if patient else FIRST_CONTACT)

    def growing(pause: float) -> Iterator[float]:
        while time.monotonic() < deadline:
            yield pause * random.uniform(0.5, 1)
            pause = min(2 * pause, LONGEST_PAUSE)

    return growing(0.25)
