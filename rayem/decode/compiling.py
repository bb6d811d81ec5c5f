"""Saying that numba is compiling, since the first command after an install pauses for it."""

import logging
from functools import cache

from numba.core import event

log = logging.getLogger(__name__)


class Notice(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        """numba sends this only for a function that is not in its cache."""
        if compilation.data["dispatcher"].py_func.__module__.startswith("rayem."):
            _say_once()

    def on_end(self, compilation: event.Event) -> None:
        pass


@cache
def _say_once() -> None:
    log.info("Compiling for this processor. It can take half a minute, and only happens once.")
