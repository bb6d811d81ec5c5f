"""How many workers a job has had work for lately, which is how many it keeps."""

import time
from collections import deque

LINGER = 60.0  # seconds. It takes about as long to get a worker back.


class Demand:
    def __init__(self) -> None:
        self._peaks: deque[tuple[float, int]] = deque()  # Each is later and lower than the last.

    def note(self, workers: int) -> None:
        while self._peaks and self._peaks[-1][1] <= workers:
            self._peaks.pop()
        self._peaks.append((time.monotonic(), workers))

    def lately(self) -> int:
        """The most that was noted in the last LINGER seconds."""
        while self._peaks and self._peaks[0][0] < time.monotonic() - LINGER:
            self._peaks.popleft()
        return self._peaks[0][1] if self._peaks else 0
