"""One job at a time writes an output.

The holder rewrites `_claim.json` every few seconds with a conditional write. A newcomer on the same
machine asks whether the holder's process is still running. Elsewhere it watches whether the file
still changes, so the machines' clocks need not agree.
"""

import json
import logging
import os
import socket
import threading
import time
import uuid
from contextlib import suppress
from typing import Any, Self

import psutil

from rayem.core.errors import RayemError
from rayem.storage.location import Location

NAME = "_claim.json"
BEAT, SILENCE = 5.0, 45.0  # seconds between renewals, and without one until a claim has lapsed

log = logging.getLogger(__name__)


class Claim:
    def __init__(self, folder: Location) -> None:
        self._folder, self._file = folder, folder / NAME
        self._holder = {
            "host": socket.gethostname(),
            "machine": _machine(),
            "pid": os.getpid(),
            "started": _started(os.getpid()),
        }
        self._written = b""
        self._lost, self._ended = threading.Event(), threading.Event()
        self._beats = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        while not self._renew(self._abandoned()):
            pass
        self._beats.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._ended.set()
        # In an outage the claim is left to expire, so that the job can still stop at once.
        self._beats.join(BEAT)

    def check(self) -> None:
        if self._lost.is_set():
            raise RayemError(f"Another job took over {self._folder} while this one was cut off.")

    def _renew(self, expected: bytes | None) -> bool:
        data = json.dumps(self._holder | {"time": time.time(), "beat": uuid.uuid4().hex}).encode()
        if renewed := self._file.swap(expected, data):
            self._written = data
        return renewed

    def _beat(self) -> None:
        while not self._ended.wait(BEAT):
            with suppress(OSError, RayemError):  # the job itself will meet the trouble, and say so
                if not self._renew(self._written):
                    self._lost.set()
                    return
        with suppress(OSError, RayemError):
            if _read(self._file) == self._written:
                self._file.delete()

    def _abandoned(self) -> bytes | None:
        """The claim to replace, if there is one. A live one is an error."""
        found = _read(self._file)
        if found is None or (holder := _holder(found)) is None:
            return found
        live = _lives(holder)
        if live is None:
            log.info("Waiting up to %d s for a sign of the job on %s.", SILENCE, holder["host"])
            deadline = time.monotonic() + SILENCE
            while (latest := _read(self._file)) == found and time.monotonic() < deadline:
                time.sleep(BEAT / 10)
            if latest is None:
                return None
            live = latest != found
        if live:
            raise RayemError(
                f"{self._folder} is being written by process {holder['pid']} on {holder['host']}. "
                "Wait for it, stop it, or choose another --out."
            )
        return found


def is_held(folder: Location) -> bool:
    """Whether a job seems to be at work there. It trusts the clocks, so it is only for display."""
    holder = _holder(_read(folder / NAME) or b"")
    if holder is None:
        return False
    live = _lives(holder)
    return bool(time.time() - holder["time"] < SILENCE) if live is None else live


def _read(file: Location) -> bytes | None:
    try:
        return file.read()
    except FileNotFoundError:
        return None


def _holder(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return None


def _lives(holder: dict[str, Any]) -> bool | None:
    """Whether the holder's process is running, or None if it is on another machine."""
    return _started(holder["pid"]) == holder["started"] if holder["machine"] == _machine() else None


def _machine() -> str:
    """A name shared by processes that can see each other. A host name may span containers."""
    namespace = "/proc/self/ns/pid"
    return f"{socket.gethostname()} {os.stat(namespace).st_ino if os.path.exists(namespace) else 0}"


def _started(pid: int) -> float | None:
    """Seconds from boot to the process's start, which a change of the clock leaves alone."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return round(float(process.create_time() - psutil.boot_time()), 2)
    return None
