"""Simulated time, in which only the driver's own computing takes real time."""

import heapq
import threading
from collections import deque
from contextlib import contextmanager
from itertools import count
from queue import Empty


class Clock:
    """Stands for the module `time`. `cpu` gives the seconds that the driver has really computed."""

    def __init__(self, cpu=lambda: 0.0):
        self._cpu, self._thread = cpu, threading.current_thread()
        self._waited, self._charged = 0.0, -cpu()
        self._events, self._order = [], count()

    @property
    def computed(self):
        return self._charged + self._cpu()

    def monotonic(self):
        return self._waited + self.computed

    def sleep(self, seconds):
        if threading.current_thread() is self._thread:  # The claim's thread holds nobody up.
            self._waited += max(seconds, 0)

    def charge(self, seconds):
        """Counts computing that the simulation leaves out, such as Ray's and boto3's."""
        if threading.current_thread() is self._thread:
            self._charged += seconds

    @contextmanager
    def elsewhere(self):
        """What is computed inside is not the driver's."""
        started = self._cpu()
        yield
        self.charge(started - self._cpu())

    def beside(self, work, *, in_driver):
        """The result of work that runs beside the driver's main thread, and how long it took.

        Python computes on one thread at a time, so the computing of another thread still counts.
        """
        started, waited, computed = self.monotonic(), self._waited, self.computed
        try:
            return work(), self.monotonic() - started
        finally:
            self._waited = waited
            self._charged -= 0 if in_driver else self.computed - computed

    def at(self, moment, action):
        heapq.heappush(self._events, (moment, next(self._order), action))

    def wait(self, condition, timeout):
        """Lets things happen until the condition holds, and says whether that was in time."""
        deadline = self.monotonic() + timeout
        while not condition():
            if not self._events or self._events[0][0] > deadline:
                self.sleep(deadline - self.monotonic())
                return False
            moment, _, action = heapq.heappop(self._events)
            self.sleep(moment - self.monotonic())
            action()
        return True


class Queue:
    """Stands for `queue.SimpleQueue`."""

    def __init__(self, clock):
        self._clock, self._items = clock, deque()
        self.put = self._items.append

    def empty(self):
        return not self._clock.wait(self._items.__len__, 0)

    def get(self, timeout):
        if not self._clock.wait(self._items.__len__, timeout):
            raise Empty
        return self._items.popleft()


class Threads:
    """Stands for `ThreadPoolExecutor`. Work is done at once, and its result is due later."""

    def __init__(self, clock, size):
        self._clock, self._free = clock, [0.0] * size

    def submit(self, function, *arguments):
        start = max(self._clock.monotonic(), heapq.heappop(self._free))
        value, seconds = self._clock.beside(lambda: function(*arguments), in_driver=True)
        heapq.heappush(self._free, start + seconds)
        return _Due(self._clock, start + seconds, value)

    def shutdown(self, cancel_futures):
        pass


class _Due:
    def __init__(self, clock, moment, value):
        self._clock, self._moment, self._value = clock, moment, value

    def done(self):
        return self._clock.monotonic() >= self._moment

    def result(self):
        self._clock.sleep(self._moment - self._clock.monotonic())
        return self._value
