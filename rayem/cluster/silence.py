"""Telling a node that is cut off from one whose work is long, to say what a job waits for."""

import logging
import socket
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import ray

PATIENCE = 10.0  # seconds without an answer, until the awaited nodes are called
CONNECT_SECONDS = 3
CALLED_AT_ONCE = 64

log = logging.getLogger(__name__)


class Silence:
    def __init__(self) -> None:
        self._since = time.monotonic()
        self._named: set[str] = set()

    def end(self) -> None:
        self._since = time.monotonic()

    def explain(self, addresses: Iterable[str]) -> None:
        """If it has lasted, name those of the awaited nodes that cannot be reached, each once."""
        if time.monotonic() - self._since < PATIENCE:
            return
        awaited = set(addresses)
        ports = {
            (node["NodeManagerAddress"], node["NodeManagerPort"])
            for node in ray.nodes()
            if node["Alive"] and node["NodeManagerAddress"] in awaited
        }
        with ThreadPoolExecutor(CALLED_AT_ONCE) as threads:
            answers = zip(ports, threads.map(_answers, ports), strict=True)
            silent = {address for (address, _), answered in answers if not answered}
        for address in sorted(silent - self._named):
            log.warning(
                "Waiting for the node %s, which does not answer. If it stays away, its work goes "
                "to the others.",
                address,
            )
        self._named = silent
        self.end()


def _answers(place: tuple[str, int]) -> bool:
    try:
        socket.create_connection(place, CONNECT_SECONDS).close()
    except OSError:
        return False
    return True
