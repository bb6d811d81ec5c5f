"""How long to go on asking a server that does not answer.

A server that has never answered gets a few seconds, since a wrong address is the likely cause.
One that has answered before is waited for through an outage.
"""

import threading
from collections.abc import Callable

from tenacity import Retrying, retry_if_exception, wait_exponential, wait_random

FIRST_CONTACT, OUTAGE = 2.0, 600.0  # seconds
LONGEST_PAUSE = 10.0

# A worker sets this, because its driver has already reached every server that the job needs.
driver_made_contact = threading.Event()


def retrying(transient: Callable[[BaseException], bool], answered: Callable[[], bool]) -> Retrying:
    """Calls a function until it succeeds. The pauses grow, and vary so that workers spread out."""
    return Retrying(
        retry=retry_if_exception(transient),
        stop=lambda state: (
            (state.seconds_since_start or 0) > (OUTAGE if answered() else FIRST_CONTACT)
        ),
        wait=wait_exponential(multiplier=0.125, max=LONGEST_PAUSE) + wait_random(0, 0.125),
        reraise=True,
    )
