"""How long to go on asking a server that does not answer.

A server that has never answered gets a few seconds, since a wrong address is the likely cause.
One that has answered before is waited for through an outage.
"""

import random
import threading
import time
from collections.abc import Iterator

FIRST_CONTACT, OUTAGE = 2.0, 600.0  # seconds
LONGEST_PAUSE = 10.0

# A worker sets this, because its driver has already reached every server that the job needs.
driver_made_contact = threading.Event()


def pauses(answered_before: bool) -> Iterator[float]:
    """Seconds to sleep before each new try. They grow, and vary so that workers spread out."""
    deadline = time.monotonic() + (OUTAGE if answered_before else FIRST_CONTACT)

    def growing(pause: float) -> Iterator[float]:
        while time.monotonic() < deadline:
            yield pause * random.uniform(0.5, 1)
            pause = min(2 * pause, LONGEST_PAUSE)

    return growing(0.25)
